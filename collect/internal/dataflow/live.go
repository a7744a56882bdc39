package dataflow

import (
	"math"
	"slices"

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

// Live returns, by block, the places that may be read from its start on before they are replaced. It is a [Backward]
// [May] problem in one word, which is several times as quick. If that takes too much work, all places are live.
func Live(graph *code.Graph, effects []Effect) []uint64 {
	live := make([]uint64, len(graph.Blocks))
	var successors []code.BlockID
	for work := len(live); work <= maxWork; work += len(live) {
		again := false
		for _, id := range slices.Backward(graph.Order) {
			block, after := &graph.Blocks[id], uint64(0)
			successors = graph.AppendSuccessors(successors[:0], block)
			for _, next := range successors {
				after |= live[next]
			}
			before := effects[id].Reads | after&^effects[id].Replaces
			live[id], again = before, again || block.LoopHead && before != live[id]
		}
		if !again {
			return live
		}
	}
	return slices.Repeat([]uint64{math.MaxUint64}, len(live))
}
