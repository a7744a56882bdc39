// Package dataflow solves problems of the kind "which facts may hold where each block starts".
//
// The caller numbers its facts, and says for each block which of them it generates and which it kills.
// The solver carries them along the edges of a [code.Graph] until nothing changes: forward for what may have been
// written, and backward for what may still be read.
package dataflow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// Direction says which way facts travel.
type Direction uint8

// The directions.
const (
	// Forward carries facts from the function's entry, along with control.
	Forward Direction = iota
	// Backward carries them from its exits, against control.
	Backward
)

// maxWork bounds the words of a set times the visits to blocks.
const maxWork = 1 << 26

// Problem is one question about one function.
type Problem struct {
	Graph     *code.Graph
	Direction Direction
	// Facts is how many facts there are.
	Facts int
	// A fact that travels through a block is lost if it is in Kill, and those in Gen are added after that.
	// Kill may be left zero.
	Gen, Kill Sets
}

// Solve returns the facts that hold where each block starts, in either direction.
// It reports false if that takes more than a fixed amount of work.
func (p *Problem) Solve() (Sets, bool) {
	starts, carried, blocks := NewSets(p.Graph, p.Facts), NewSet(p.Facts), p.Graph.Blocks
	transfer := func(id code.BlockID) {
		carried.Subtract(p.Kill.Of(id))
		carried.Unite(p.Gen.Of(id))
	}
	return starts, Settle(p.Graph, p.Direction, maxWork/max(len(carried), 1), func(id code.BlockID) (changedHead bool) {
		if p.Direction == Backward {
			clear(carried)
			for next := range p.Graph.Successors(id) {
				carried.Unite(starts.Of(next))
			}
			transfer(id)
			return starts.Of(id).Unite(carried) && blocks[id].LoopHead
		}
		copy(carried, starts.Of(id))
		transfer(id)
		for next := range p.Graph.Successors(id) {
			changedHead = starts.Of(next).Unite(carried) && blocks[next].Rank <= blocks[id].Rank || changedHead
		}
		return changedHead
	})
}

// Settle visits each block outside loops once, and each stretch of loops until no visit reports that it has changed
// a loop's head. It reports false if that takes more than so many visits.
func Settle(graph *code.Graph, direction Direction, visits int, visit func(code.BlockID) (changedHead bool)) bool {
	first, step := 0, 1
	if direction == Backward {
		first, step = len(graph.Order)-1, -1
	}
	order, blocks := graph.Order, graph.Blocks
	inLoop := func(rank int) bool { return uint(rank) < uint(len(order)) && blocks[order[rank]].InLoop }
	stretch, again := first, false
	for rank := first; rank >= 0 && rank < len(order); rank += step {
		visits--
		again = visit(order[rank]) || again
		switch {
		case visits < 0:
			return false
		case inLoop(rank) && inLoop(rank+step):
		case again:
			rank, again = stretch-step, false
		default:
			stretch = rank + step
		}
	}
	return true
}
