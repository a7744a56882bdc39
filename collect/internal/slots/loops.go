package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/model"
)

// loop is the blocks from which control can come back to a head.
type loop struct {
	blocks dataflow.Set
	// repeat is the last instruction of a block that goes back, which has the line of the loop's statement.
	repeat code.Index
}

// maxLoops bounds the loops that are looked for in one function.
const maxLoops = 256

// findLoops lists each loop before those inside it.
func (f *frame) findLoops() {
	graph, blocks := f.Flow.Graph, f.blockFacts()
	f.loops = []loop{}
	for _, head := range graph.Order {
		if !graph.Blocks[head].LoopHead || len(f.loops) == maxLoops || f.searched > maxSearch {
			continue
		}
		l := loop{blocks: dataflow.NewSet(len(graph.Blocks))}
		l.blocks.Add(int(head), int(head)+1)
		pending := []code.BlockID{head}
		for next := 0; next < len(pending); next++ {
			for _, from := range blocks[pending[next]].predecessors {
				if graph.Blocks[from].Rank < graph.Blocks[head].Rank {
					continue
				}
				if next == 0 {
					l.repeat = graph.Blocks[from].End - 1
				}
				if !l.blocks.Has(int(from)) {
					l.blocks.Add(int(from), int(from)+1)
					pending = append(pending, from)
				}
			}
		}
		f.searched += len(pending)
		f.loops = append(f.loops, l)
	}
}

// hoistedFrom returns the line of the outermost loop that reloads a spill and never stores it.
func (f *frame) hoistedFrom(t *tenant) model.Position {
	graph := f.Flow.Graph
	if !slices.ContainsFunc(t.reloads, func(r *touch) bool { return graph.Blocks[graph.BlockAt(r.At)].InLoop }) {
		return model.Position{}
	}
	if f.loops == nil {
		f.findLoops()
	}
	for _, l := range f.loops {
		isInside := func(t *touch) bool {
			block := graph.BlockAt(t.At)
			return graph.Blocks[block].InLoop && l.blocks.Has(int(block))
		}
		if slices.ContainsFunc(t.reloads, isInside) && !slices.ContainsFunc(t.stores, isInside) {
			return f.Debug.OwnLine(l.repeat)
		}
	}
	return model.Position{}
}
