package loadings

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/parallel"
	"github.com/bpfstack/bpfstack/model"
)

// unwrittenRead is an access that reads a piece of its owner's frame which some path leaves unwritten.
type unwrittenRead struct {
	flow.Access
	piece flow.Extent
	// speculative says that the path mispredicts a branch.
	speculative bool
}

// watchWork bounds the runs that settle the reads of one function.
const watchWork = 1 << 24

// watch runs a root, and returns the reads of some pieces of a frame that it finds unwritten.
func (e *explorer) watch(root int, w flow.Watch, pieces []flow.Extent) ([]unwrittenRead, int) {
	var reads []unwrittenRead
	work := 0
	// The newer era sees through more conditions, and a read that no real path makes is no bug.
	request := flow.Request{Mode: flow.Pruned, Era: flow.Newer, Values: e.Values}
	for some := range slices.Chunk(pieces, flow.MaxWatched) {
		request.Watch = w
		for _, piece := range some {
			request.Watch.Bytes = append(request.Watch.Bytes, piece.Start)
		}
		request.Watch.Awaited = e.Results[w.Owner.Number].Awaited(request.Watch.Bytes)
		outcome := e.Interpreter.Run(e.Code.Functions[root], request)
		work += outcome.Work
		for _, hit := range outcome.Hits {
			for left := hit.Bytes; left != 0; left &= left - 1 {
				reads = append(reads, unwrittenRead{hit.Access, some[bits.TrailingZeros64(left)], w.Mispredicts})
			}
		}
	}
	return reads, work
}

func piecesOf(reads []unwrittenRead) []flow.Extent {
	var pieces []flow.Extent
	for _, read := range reads {
		pieces = append(pieces, read.piece)
	}
	slices.SortFunc(pieces, func(a, b flow.Extent) int { return cmp.Compare(a.Start, b.Start) })
	return slices.Compact(pieces)
}

// findUnwrittenReads settles, for each function by itself, the reads that its quick run could not.
func (e *explorer) findUnwrittenReads() {
	e.reads = make([][]unwrittenRead, len(e.Results))
	var owners []int
	for i := range e.Results {
		if e.Results[i].Unwritten != nil {
			owners = append(owners, i)
		}
	}
	parallel.Each(len(owners), func(i int) {
		e.reads[owners[i]] = e.unwrittenReadsIn(owners[i])
	})
}

// unwrittenReadsIn takes up to three steps. One run of all the pieces takes in what callees write. One that drops the
// paths which have written them sees through most conditions, and a run for each piece that is left through the rest.
func (e *explorer) unwrittenReadsIn(owner int) []unwrittenRead {
	exact := flow.Watch{Owner: e.Code.Functions[owner]}
	pieces := e.Results[owner].Unwritten
	var merged []unwrittenRead
	if e.Results[owner].PassesUnwritten {
		merged, _ = e.watch(owner, flow.Watch{Owner: exact.Owner, Mispredicts: true}, pieces)
		pieces = piecesOf(merged)
	}
	reads, spent := e.watch(owner, exact, pieces)
	if len(pieces) > 1 {
		reads = e.confirmApart(exact, reads, spent)
	}
	// Without CAP_PERFMON the verifier also walks the edges that it can rule out, for fear of speculation, and
	// refuses a read there. Only a buffer is worth saying so of: the source has no hold on the compiler's reloads.
	merged = slices.DeleteFunc(merged, func(read unwrittenRead) bool {
		return !read.IsOneBuffer() ||
			slices.ContainsFunc(reads, func(other unwrittenRead) bool { return other.Origin == read.Origin })
	})
	return append(reads, merged...)
}

// confirmApart watches the pieces of some reads again, together only where the same blocks decide their fate.
func (e *explorer) confirmApart(w flow.Watch, reads []unwrittenRead, spent int) []unwrittenRead {
	owner, groups := w.Owner.Number, map[string][]flow.Extent{}
	for _, piece := range piecesOf(reads) {
		fate := e.Results[owner].Fate(owner, piece)
		groups[fate] = append(groups[fate], piece)
	}
	var confirmed []unwrittenRead
	for _, fate := range slices.Sorted(maps.Keys(groups)) {
		if spent < watchWork {
			found, work := e.watch(owner, w, groups[fate])
			confirmed, spent = append(confirmed, found...), spent+work
		}
	}
	return confirmed
}

// unwrittenReadsOf returns a fault for each such read that a program makes, with the arguments that it passes.
func (e *explorer) unwrittenReadsOf(entry *entry) []model.Fault {
	var faults []model.Fault
	for _, owner := range entry.reached {
		if len(e.reads[owner]) == 0 || entry.program == nil {
			continue
		}
		var reads []unwrittenRead
		for _, root := range entry.roots() {
			if root == owner {
				reads = append(reads, e.reads[owner]...)
			} else if slices.Contains(e.calls.Reached(root), owner) {
				w := flow.Watch{Owner: e.Code.Functions[owner], Mispredicts: true}
				found, _ := e.watch(root, w, piecesOf(e.reads[owner]))
				reads = append(reads, slices.DeleteFunc(slices.Clone(e.reads[owner]), func(read unwrittenRead) bool {
					return !slices.ContainsFunc(found, read.isLike)
				})...)
			}
		}
		faults = append(faults, e.faultsOfReads(owner, reads)...)
	}
	return faults
}

func (r unwrittenRead) isLike(other unwrittenRead) bool {
	return r.Origin == other.Origin && r.piece == other.piece
}

func (entry *entry) roots() []int {
	var roots []int
	for _, leaf := range entry.leaves {
		roots = append(roots, leaf.roots...)
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

// faultsOfReads gives each reading instruction one fault, for its lowest run of bytes.
func (e *explorer) faultsOfReads(owner int, reads []unwrittenRead) []model.Fault {
	slices.SortFunc(reads, func(a, b unwrittenRead) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Origin.Function, b.Origin.Function),
			cmp.Compare(a.Origin.At, b.Origin.At), cmp.Compare(a.Origin.Argument, b.Origin.Argument),
			cmp.Compare(a.piece.Start, b.piece.Start))
	})
	var faults []model.Fault
	mayBeWritten := e.Results[owner].MayBeWritten()
	for i, read := range reads {
		size := model.Bytes(min(read.piece.End, read.End) - read.piece.Start)
		if i > 0 && read.At == reads[i-1].At && read.Origin == reads[i-1].Origin {
			last := &faults[len(faults)-1]
			follows := last.Unwritten.Offset.Add(last.Unwritten.Size) == read.piece.Start
			if follows && last.Sometimes == mayBeWritten(read.At, read.piece.Start) {
				last.Unwritten.Size += size
			}
			continue
		}
		fault := e.faultOf(owner, &read.Access)
		fault.Rule, fault.Unwritten = model.RuleUninitializedRead, model.Extent{Offset: read.piece.Start, Size: size}
		fault.Older, fault.Newer, fault.Latest = model.Possible, model.Possible, model.Possible
		fault.Sometimes = mayBeWritten(read.At, read.piece.Start)
		fault.Speculative, fault.Writes = read.speculative, !read.Use.Reads()
		faults = append(faults, fault)
	}
	return faults
}
