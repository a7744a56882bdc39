package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/model"
)

// Record sums up all the times that a run went through one function.
type Record struct {
	// Blocks is by block.
	Blocks []BlockRecord
	// Notable holds the accesses to the function's frame whose address varies or that look wrong.
	Notable []Access
	// Tests holds what the blocks' branches test.
	Tests []constants.Test

	noted map[Access]bool
}

// BlockRecord says what became of one block.
type BlockRecord struct {
	// Depth is how far below R10 the block reaches at a fixed address.
	Depth int32
	// Next and Taken say which edges were followed.
	Reached, Next, Taken bool
	// Jumps says that the block makes a tail call, and Schedules that it hands a function to a timer or the like.
	Jumps, Schedules bool
	// Lent is the lowest offset at which it accesses a caller's frame, if UsesCallers.
	UsesCallers bool
	Lent        int32
	// Test is one more than a place in [Record.Tests], if the branch went both ways only because constants are open.
	Test int32
}

func (a *analysis) recordOf(function *code.Function, graph *code.Graph) *Record {
	record := a.Records[function.Number]
	if record == nil {
		record = &Record{Blocks: a.slabs.records.Take(len(graph.Blocks)), noted: map[Access]bool{}}
		a.Records[function.Number] = record
	}
	return record
}

// fixedDepth is what an access to the function's own frame adds to [BlockRecord.Depth].
func (a *Access) fixedDepth() int32 {
	if !a.Counted || a.Indexed || a.IsUnbounded() {
		return 0
	}
	return int32(-a.Start)
}

func (r *run) isRanged(at code.Index) bool {
	return r.Ranged != nil && r.Ranged[r.function.Number] != nil && r.Ranged[r.function.Number].Has(int(at))
}

// foldPlainAccesses takes those out of the end of the log of which the record keeps only the depth, and returns that.
// Where a loop's rounds are kept apart, they would be most of a run's memory.
func (r *run) foldPlainAccesses(start int) (depth int32) {
	kept := start
	for i := start; i < len(r.log); i++ {
		if a := &r.log[i]; a.region != ownFrame || a.Indexed || a.IsSuspect() || r.isRanged(a.At) {
			r.log[kept] = *a
			kept++
		} else {
			depth = max(depth, a.fixedDepth())
		}
	}
	r.log = r.log[:kept]
	return depth
}

// recordAccesses adds the latest visits to the function's record.
func (r *run) recordAccesses() {
	for _, v := range r.visits {
		block := &r.record.Blocks[v.block]
		block.Reached, block.Depth = true, max(block.Depth, v.depth)
		for i := v.start; i < v.end; i++ {
			a := &r.log[i]
			if a.region != ownFrame {
				if !block.UsesCallers || int32(a.Start) < block.Lent {
					block.UsesCallers, block.Lent = true, int32(a.Start)
				}
				continue
			}
			block.Depth = max(block.Depth, a.fixedDepth())
			if (a.Counted && a.Indexed || a.IsSuspect()) && !r.record.noted[*a] {
				r.record.noted[*a], r.record.Notable = true, append(r.record.Notable, *a)
			}
			if r.isRanged(a.At) && a.Use != Address {
				Extend(r.Ranges, Site{r.function.Number, a.At}, Extent{a.Start, a.End})
			}
		}
	}
}

// Site is an instruction of the function with some number.
type Site struct {
	Function int
	At       code.Index
}

// Extent is the bytes from Start up to End.
type Extent struct{ Start, End model.Offset }

// Extend makes the range of a site cover an extent too.
func Extend(ranges map[Site]Extent, where Site, by Extent) {
	if known, ok := ranges[where]; ok {
		by = Extent{min(known.Start, by.Start), max(known.End, by.End)}
	}
	ranges[where] = by
}
