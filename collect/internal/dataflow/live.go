package dataflow

import (
	"math"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// Places is how many things [Live] can follow at once. Each has a bit.
const Places = wordBits

// Span returns the places from first up to end, as far as there are any.
func Span(first, end int) uint64 { return (1<<max(end, 0) - 1) &^ (1<<max(first, 0) - 1) }

// Effect is what a block does to the places.
type Effect struct {
	// Reads holds those that it may read before it replaces them.
	Reads, Replaces uint64
}

// Add takes in the block's next instruction.
func (e *Effect) Add(reads, replaces uint64) {
	e.Reads, e.Replaces = e.Reads|reads&^e.Replaces, e.Replaces|replaces
}

// Live adds to each block's Reads what may be read after it, and that it does not replace. It is a [Backward] problem
// in one word, which is several times as quick. If it takes too much work, every block reads all places.
func Live(graph *code.Graph, effects []Effect) {
	solved := Settle(graph, Backward, maxWork, func(id code.BlockID) bool {
		effect, before := &effects[id], effects[id].Reads
		for next := range graph.Successors(id) {
			effect.Reads |= effects[next].Reads &^ effect.Replaces
		}
		return graph.Blocks[id].LoopHead && effect.Reads != before
	})
	if !solved {
		for i := range effects {
			effects[i].Reads = math.MaxUint64
		}
	}
}
