package frames

import (
	"encoding/binary"
	"math/bits"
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

// below counts the edges below an offset.
func (p pieces) below(offset model.Offset) int {
	return int(p.before[min(max(int(-offset), 0), len(p.before)-1)])
}

func (p pieces) of(a *flow.Access) (first, end int) {
	return p.below(a.Start), p.below(max(a.End, a.Start))
}

// findUnwritten finds the pieces that some path reads before the function writes them. It takes no notice of
// conditions or of what callees write, so it finds all that a closer look must settle, and more.
func (r *Result) findUnwritten(function int, effects []dataflow.Effect) {
	p := cutAt(r.Accesses)
	for first := 0; first+1 < len(p.edges); first += dataflow.Places {
		found := r.readUnwritten(function, p, first, false, effects)
		r.PassesUnwritten = r.PassesUnwritten || found != 0 && r.readUnwritten(function, p, first, true, effects) != 0
		for ; found != 0; found &= found - 1 {
			if piece := first + bits.TrailingZeros64(found); piece+1 < len(p.edges) {
				r.Unwritten = append(r.Unwritten, flow.Extent{Start: p.edges[piece], End: p.edges[piece+1]})
			}
		}
	}
}

// readUnwritten returns which of the pieces from one on may be unwritten when they are demanded.
func (r *Result) readUnwritten(function int, p pieces, first int, onlyBuffers bool, effects []dataflow.Effect) uint64 {
	clear(effects)
	for i := range r.Accesses {
		a := &r.Accesses[i]
		if !matters(a) {
			continue
		}
		var reads, replaces uint64
		start, end := p.of(a)
		if a.Demands && (!onlyBuffers || a.IsOneBuffer()) {
			_, last := a.Demanded()
			reads = dataflow.Span(start-first, min(p.below(last), end)-first)
		}
		if a.Use.Writes() && int(a.Origin.Function) == function {
			replaces = dataflow.Span(start-first, end-first)
		}
		effects[r.Graph.BlockAt(a.At)].Add(reads, replaces)
	}
	dataflow.Live(r.Graph, effects)
	return effects[0].Reads
}

// Awaited returns, by block, which of some bytes may be read from its start on before the function replaces them.
// There are at most 64, in order, and each has the bit of its place.
func (r *Result) Awaited(bytes []model.Offset) []dataflow.Effect {
	effects := make([]dataflow.Effect, len(r.Graph.Blocks))
	for i := range r.Accesses {
		a := &r.Accesses[i]
		first, _ := slices.BinarySearch(bytes, a.Start)
		end, _ := slices.BinarySearch(bytes, a.End)
		touched, effect := dataflow.Span(first, end), &effects[r.Graph.BlockAt(a.At)]
		if a.Use == flow.Write {
			effect.Add(0, touched)
		} else {
			effect.Add(touched, 0)
		}
	}
	dataflow.Live(r.Graph, effects)
	return effects
}

func mayFill(a *flow.Access) bool { return a.Counted && a.Use.Writes() && !a.Demands }

// MayBeWritten returns a test of whether any path to an instruction, or a callee that it calls, may write a byte.
func (r *Result) MayBeWritten() func(at code.Index, offset model.Offset) bool {
	p := cutAt(r.Accesses)
	problem := dataflow.Problem{Graph: r.Graph, Facts: len(p.edges), Gen: dataflow.NewSets(r.Graph, len(p.edges))}
	for i := range r.Accesses {
		if a := &r.Accesses[i]; matters(a) && mayFill(a) {
			problem.Gen.Of(r.Graph.BlockAt(a.At)).Add(p.of(a))
		}
	}
	starts, solved := problem.Solve()
	return func(at code.Index, offset model.Offset) bool {
		block := r.Graph.BlockAt(at)
		next, _ := slices.BinarySearch(p.edges, offset+1)
		return !solved || next > 0 && starts.Of(block).Has(next-1) ||
			slices.ContainsFunc(r.Accesses, func(a flow.Access) bool {
				return r.Graph.Blocks[block].Start <= a.At && a.At <= at && mayFill(&a) &&
					a.Start <= offset && offset < a.End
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
