package flow

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
)

// shape is what the instructions of a function tell before any run.
type shape struct {
	graph *code.Graph
	// order has each block after all that lead to it, loops aside, and the blocks of a loop together.
	order []code.BlockID
	// blocks is by ID, and so is live.
	blocks []blockShape
	// live has a bit for each register that may yet be read, and from decisiveBits on, for each that may yet be a
	// helper's length or a tail call's index.
	live []dataflow.Effect

	mayGoto, stackArguments bool
}

const decisiveBits = 16

type blockShape struct {
	// position is the place in order. For the head of a loop, loopEnd is the position after its last block.
	position, loopEnd int32
	// joins says that several edges lead here.
	joins bool
}

func shapeOf(function *code.Function) *shape {
	graph := function.Graph()
	s := &shape{graph: graph, order: graph.Order, blocks: make([]blockShape, len(graph.Blocks))}
	s.findLive(function)
	if slices.ContainsFunc(graph.Blocks, func(b code.Block) bool { return b.LoopHead }) {
		s.gatherLoops()
	}
	entered := make([]bool, len(graph.Blocks))
	for position, id := range s.order {
		s.blocks[id].position = int32(position)
		for next := range graph.Successors(id) {
			s.blocks[next].joins, entered[next] = entered[next] || graph.Blocks[next].LoopHead, true
		}
	}
	return s
}

func (s *shape) findLive(function *code.Function) {
	s.live = make([]dataflow.Effect, len(s.graph.Blocks))
	for id := range s.graph.Blocks {
		s.live[id] = s.effectOf(function, &s.graph.Blocks[id])
	}
	dataflow.Live(s.graph, s.live)
}

func (s *shape) effectOf(function *code.Function, block *code.Block) (effect dataflow.Effect) {
	// copied holds the registers that are copies, and sources of which at the block's start, if of any.
	var copied insn.Registers
	var sources [insn.StackArguments + 1]insn.Registers
	sourceOf := func(r insn.Register) insn.Registers {
		if copied.Has(r) {
			return sources[r]
		}
		return 1 << r &^ insn.Registers(effect.Replaces)
	}
	for at := block.Start; at < block.End; at++ {
		i := function.Insn(at)
		kind := i.Kind()
		reads, writes := i.Effect()
		var copies insn.Registers
		switch kind {
		case insn.Arithmetic:
			if i.IsCopy() && i.UsesSrc() {
				sources[i.Dst()], copies = sourceOf(i.Src()), writes
			}
		case insn.Call:
			for r, decisive := insn.R1, decisiveArguments(i); decisive>>r != 0; r++ {
				if decisive.Has(r) {
					effect.Reads |= uint64(sourceOf(r)) << decisiveBits
				}
			}
		case insn.Load, insn.Store:
			s.stackArguments = s.stackArguments || reads.Has(insn.StackArguments)
		case insn.LoadWide:
			at++
		case insn.MayGoto:
			s.mayGoto = true
		default:
		}
		copied = copied&^writes | copies
		effect.Add(uint64(reads), uint64(writes)|uint64(writes)<<decisiveBits)
	}
	return effect
}

// decisiveArguments returns those in which compilers make two calls differ that they have merged into one.
func decisiveArguments(call insn.Instruction) (arguments insn.Registers) {
	if id := helper.ID(call.Immediate()); id == helper.TailCall && call.IsHelperCall() {
		return 1 << insn.R3
	} else if h := helper.ByID(id); h != nil && call.IsHelperCall() {
		for i := range h.Buffers {
			arguments |= 1 << h.Buffers[i].Size.In & insn.Arguments
		}
	}
	return arguments
}

// gatherLoops reorders the blocks so that a loop can be repeated without what follows it.
func (s *shape) gatherLoops() {
	heads := enclosingHeads(s.graph)
	// sizes counts the blocks of a head's loop, and 1 for any other block.
	sizes := make([]int32, len(heads))
	for _, id := range slices.Backward(s.graph.Order) {
		sizes[id]++
		if heads[id] != code.NoBlock {
			sizes[heads[id]] += sizes[id]
		}
	}
	// free is the next position outside all loops, and in a head's loop.
	var outside int32
	free := make([]int32, len(heads))
	s.order = make([]code.BlockID, len(heads))
	for _, id := range s.graph.Order {
		next := &outside
		if heads[id] != code.NoBlock {
			next = &free[heads[id]]
		}
		s.order[*next], free[id] = id, *next+1
		*next += sizes[id]
		if s.graph.Blocks[id].LoopHead {
			s.blocks[id].loopEnd = *next
		}
	}
}

// enclosingHeads returns, by block, the head of the innermost other loop that holds it.
// A loop is the blocks that reach its head again and come no earlier than that.
func enclosingHeads(graph *code.Graph) []code.BlockID {
	sources := make([][]code.BlockID, len(graph.Blocks))
	heads, outermost := make([]code.BlockID, len(graph.Blocks)), make([]code.BlockID, len(graph.Blocks))
	for id := range code.BlockID(len(graph.Blocks)) {
		heads[id], outermost[id] = code.NoBlock, id
		for next := range graph.Successors(id) {
			if graph.Blocks[next].InLoop {
				sources[next] = append(sources[next], id)
			}
		}
	}
	for _, head := range slices.Backward(graph.Order) {
		if !graph.Blocks[head].LoopHead {
			continue
		}
		var entrances []code.BlockID
		for pending := sources[head]; len(pending) > 0; {
			id := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			for outermost[id] != id {
				id, outermost[id] = outermost[id], outermost[outermost[id]]
			}
			if rank := graph.Blocks[id].Rank; rank > graph.Blocks[head].Rank {
				heads[id], outermost[id], pending = head, head, append(pending, sources[id]...)
			} else if id != head {
				entrances = append(entrances, id)
			}
		}
		// A loop may be entered in its middle too, which an outer one must know.
		sources[head] = entrances
	}
	return heads
}
