package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// Past these limits lifetimes are not followed. A frame that a kernel allows has at most 2048 cells.
const (
	maxCells = 4096
	maxWork  = 1 << 26
)

// cellEdges returns, in order, the offsets at which touches start or end. It stops once they are too many.
func cellEdges(touches []touch) (edges []model.Offset) {
	for i := 0; i < len(touches) && len(edges) <= maxCells; i++ {
		edges = insertOnce(insertOnce(edges, touches[i].start), touches[i].end)
	}
	return edges
}

// insertOnce adds an offset to some that are in order, unless it is among them.
func insertOnce(sorted []model.Offset, offset model.Offset) []model.Offset {
	if at, found := slices.BinarySearch(sorted, offset); !found {
		return slices.Insert(sorted, at, offset)
	}
	return sorted
}

// cellRange is the cells from first up to end.
type cellRange struct{ first, end int }

// liveness knows which cells hold a value that is still needed where each block starts.
type liveness struct {
	graph   *code.Graph
	touches []touch
	cells   int
	// ranges holds the cells of each touch.
	ranges []cellRange
	// escaped holds the cells that anything may read at any time.
	escaped dataflow.Set
	// held is for the start of each block, and writes for what it writes.
	held, writes dataflow.Sets
}

// findLiveness returns nil for a function that is past the limits.
func findLiveness(graph *code.Graph, touches []touch) *liveness {
	edges := cellEdges(touches)
	if len(edges) > maxCells {
		return nil
	}
	l := &liveness{
		graph: graph, touches: touches, cells: len(edges),
		ranges: make([]cellRange, len(touches)), escaped: dataflow.NewSet(len(edges)),
	}
	work := len(graph.Blocks) * l.cells * (1 + len(graph.TableTargets))
	for i := range touches {
		first, _ := slices.BinarySearch(edges, touches[i].start)
		end, _ := slices.BinarySearch(edges, touches[i].end)
		l.ranges[i], work = cellRange{first, end}, work+end-first
		if touches[i].Use == flow.Escape {
			l.escaped.Add(first, end)
		}
	}
	if work > maxWork || !l.solve() {
		return nil
	}
	return l
}

// solve finds the cells that may both have been written before a block and be read from it on.
func (l *liveness) solve() bool {
	empty := func() dataflow.Sets { return dataflow.NewSets(l.graph, l.cells) }
	reads, replaces := empty(), empty()
	l.writes = empty()
	id := code.BlockID(len(l.graph.Blocks)) - 1
	for i, cells := range slices.Backward(l.ranges) {
		for l.touches[i].At < l.graph.Blocks[id].Start {
			id--
		}
		use := l.touches[i].use
		if use == flow.Write {
			replaces.Of(id).Add(cells.first, cells.end)
			reads.Of(id).Remove(cells.first, cells.end)
		}
		if use.Reads() {
			reads.Of(id).Add(cells.first, cells.end)
		}
		if use.Writes() {
			l.writes.Of(id).Add(cells.first, cells.end)
		}
	}
	past := dataflow.Problem{Graph: l.graph, Direction: dataflow.Forward, Facts: l.cells, Gen: l.writes}
	future := dataflow.Problem{Graph: l.graph, Direction: dataflow.Backward, Facts: l.cells, Gen: reads, Kill: replaces}
	written, pastKnown := past.Solve()
	needed, futureKnown := future.Solve()
	for id := range code.BlockID(len(l.graph.Blocks)) {
		needed.Of(id).Unite(l.escaped)
		needed.Of(id).Intersect(written.Of(id))
	}
	l.held = needed
	return pastKnown && futureKnown
}
