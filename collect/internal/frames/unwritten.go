package frames

import (
	"encoding/binary"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// maxFollowed is how far below R10 it is known which bytes are written. No kernel allows more.
const maxFollowed = 2048

// pieces cuts a frame wherever an access starts or ends, so that each piece is written as a whole or not at all.
type pieces struct {
	edges []model.Offset
	// before holds, for each distance below R10, how many edges lie below it.
	before []int16
}

func matters(a *flow.Access) bool { return a.Counted && a.Start < 0 && a.Start >= -maxFollowed }

func cutAt(accesses []flow.Access) pieces {
	var lowest model.Offset
	for i := range accesses {
		if matters(&accesses[i]) {
			lowest = min(lowest, accesses[i].Start)
		}
	}
	p := pieces{before: make([]int16, 1-lowest)}
	for i := range accesses {
		if a := &accesses[i]; matters(a) {
			p.before[-a.Start], p.before[-min(max(a.End, a.Start), 0)] = 1, 1
		}
	}
	for offset := lowest; offset <= 0; offset++ {
		isEdge := p.before[-offset] != 0
		p.before[-offset] = int16(len(p.edges))
		if isEdge {
			p.edges = append(p.edges, offset)
		}
	}
	return p
}

func (p pieces) of(a *flow.Access) (first, end int) {
	return int(p.before[-a.Start]), int(p.before[-min(max(a.End, a.Start), 0)])
}

// written solves which pieces have been written where each block starts. Only a Must problem leaves out
// the writes of callees, whose order is not known.
func (r *Result) written(p pieces, function int, meet dataflow.Meet) (dataflow.Sets, bool) {
	gen, block := dataflow.NewSets(r.Graph, len(p.edges)), code.BlockID(0)
	for i := range r.Accesses {
		a := &r.Accesses[i]
		for a.At >= r.Graph.Blocks[block].End {
			block++
		}
		if matters(a) && writes(a, function, meet) {
			gen.Of(block).Add(p.of(a))
		}
	}
	problem := dataflow.Problem{Graph: r.Graph, Meet: meet, Facts: len(p.edges), Gen: gen}
	return problem.Solve()
}

func writes(a *flow.Access, function int, meet dataflow.Meet) bool {
	if meet == dataflow.May {
		return a.Use.Writes() && !a.Demands
	}
	return a.Use.Writes() && int(a.Origin.Function) == function
}

// findUnwritten finds the pieces that some path reads before the function writes them. It takes no notice of
// conditions or of what callees write, so it finds all that a closer look must settle, and more.
func (r *Result) findUnwritten(function *code.Function) {
	p := cutAt(r.Accesses)
	if len(p.edges) == 0 {
		return
	}
	starts, solved := r.written(p, function.Number, dataflow.Must)
	if !solved {
		return
	}
	suspects, block := dataflow.NewSet(len(p.edges)), code.BlockID(0)
	for i := range r.Accesses {
		a := &r.Accesses[i]
		for a.At >= r.Graph.Blocks[block].End {
			block++
		}
		if !matters(a) {
			continue
		}
		written := starts.Of(block)
		first, end := p.of(a)
		_, last := a.Demanded()
		for piece := first; piece < end && a.Demands && p.edges[piece] < last; piece++ {
			if !written.Has(piece) {
				suspects.Add(piece, piece+1)
				r.PassesUnwritten = r.PassesUnwritten || a.IsOneBuffer()
			}
		}
		if writes(a, function.Number, dataflow.Must) {
			written.Add(first, end)
		}
	}
	for piece := range suspects.All() {
		r.Unwritten = append(r.Unwritten, flow.Extent{Start: p.edges[piece], End: p.edges[piece+1]})
	}
}

// Awaited returns, by block, which of some bytes may be read from its start on before the function replaces them.
// There are at most 64, in order, and each has the bit of its place.
func (r *Result) Awaited(bytes []model.Offset) []uint64 {
	effects := make([]dataflow.Effect, len(r.Graph.Blocks))
	for i := range r.Accesses {
		a := &r.Accesses[i]
		first, _ := slices.BinarySearch(bytes, a.Start)
		end, _ := slices.BinarySearch(bytes, a.End)
		touched, effect := uint64(1<<end-1)&^(1<<first-1), &effects[r.Graph.BlockAt(a.At)]
		if a.Use == flow.Write {
			effect.Add(0, touched)
		} else {
			effect.Add(touched, 0)
		}
	}
	return dataflow.Live(r.Graph, effects)
}

// MayBeWritten returns a test of whether any path to an instruction, or a callee that it calls, may write a byte.
func (r *Result) MayBeWritten(function int) func(at code.Index, offset model.Offset) bool {
	p := cutAt(r.Accesses)
	starts, solved := r.written(p, function, dataflow.May)
	return func(at code.Index, offset model.Offset) bool {
		block := r.Graph.BlockAt(at)
		next, _ := slices.BinarySearch(p.edges, offset+1)
		return !solved || next > 0 && starts.Of(block).Has(next-1) ||
			slices.ContainsFunc(r.Accesses, func(a flow.Access) bool {
				return r.Graph.Blocks[block].Start <= a.At && a.At <= at && a.Counted &&
					writes(&a, function, dataflow.May) && a.Start <= offset && offset < a.End
			})
	}
}

// Fate returns a key that is the same for two pieces if the same blocks write them and the same blocks read them.
// It is unique for one that a callee touches.
func (r *Result) Fate(function int, piece flow.Extent) string {
	var key []byte
	last := int64(-1)
	for i := range r.Accesses {
		a := &r.Accesses[i]
		if !a.Counted || a.End <= piece.Start || a.Start >= piece.End {
			continue
		}
		event := 2 * int64(r.Graph.BlockAt(a.At))
		if a.Demands {
			event++
		}
		if int(a.Origin.Function) != function || a.Open {
			event = int64(piece.Start)
		}
		if event != last {
			key, last = binary.AppendVarint(key, event), event
		}
	}
	return string(key)
}
