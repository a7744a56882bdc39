package flow

import (
	"slices"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
)

// needed says which registers and spills may still be read where each block starts. The others are not merged,
// which halves the cost of that, and keeps paths together that differ only in what nothing looks at.
type needed struct {
	// starts is by block.
	starts []uint64
	// top is the lowest address that the function forms. Compilers put the spills below it.
	top int64
}

// The facts are the registers below R10 and then the highest spills, in one word.
const (
	firstSpillFact = int(asm.R10)
	registerFacts  = uint64(allRegisters)
)

func findNeeded(function *code.Function, graph *code.Graph) *needed {
	n := &needed{top: lowestAddress(function) &^ (cellSize - 1)}
	effects := make([]dataflow.Effect, len(graph.Blocks))
	for id := range graph.Blocks {
		var effect dataflow.Effect
		for at, end := graph.Blocks[id].Start, graph.Blocks[id].End; at < end; at++ {
			insn := function.At(at)
			effect.Add(n.effect(insn))
			if insn.IsWide() {
				at++
			}
		}
		effects[id] = effect
	}
	n.starts = dataflow.Live(graph, effects)
	return n
}

// lowestAddress looks for "rX = r10; rX += -N". Where an address is formed in another way, it finds no spills.
func lowestAddress(function *code.Function) (lowest int64) {
	for at := range function.Len() {
		insn := function.At(at)
		if insn.Src() != asm.R10 || insn.Class() == asm.LdXClass {
			continue
		}
		if at+1 == function.Len() || insn.OpCode() != asm.Mov.Op(asm.RegSource) {
			return -farOffset
		}
		next := function.At(at + 1)
		if next.OpCode() != asm.Add.Op(asm.ImmSource) || next.Dst() != insn.Dst() {
			return -farOffset
		}
		lowest = min(lowest, next.Immediate())
	}
	return lowest
}

func registerFact(register asm.Register) uint64 { return 1 << register & registerFacts }

// spillFact returns 0 for an offset that is not among the spills that are followed.
func (n *needed) spillFact(offset int64) uint64 {
	if offset >= n.top {
		return 0
	}
	return 1 << firstSpillFact << ((n.top - 1 - offset) / cellSize)
}

// effect returns the facts that an instruction may read, and those that it replaces.
func (n *needed) effect(insn code.Instruction) (reads, replaces uint64) {
	const arguments, clobbered = 0b111110, 0b111111
	dst, src := registerFact(insn.Dst()), registerFact(insn.Src())
	switch class := insn.Class(); {
	case class.IsALU() && !insn.UsesSrc() && insn.ALUOp() == asm.Mov, insn.IsWide():
		return 0, dst
	case class.IsALU() && insn.ALUOp() == asm.Mov, class == asm.LdXClass && insn.Src() != asm.R10:
		return src, dst
	case class == asm.LdXClass:
		return n.spillFact(insn.Offset()), dst
	case class == asm.StXClass && insn.Mode() == asm.AtomicMode:
		return dst | src | registerFact(asm.R0) | n.spillFact(insn.Offset()), 0
	case class.IsStore() && insn.Dst() == asm.R10 && insn.Width() == cellSize:
		return src, n.spillFact(insn.Offset())
	case insn.IsCall() && !insn.UsesSrc():
		return arguments, clobbered
	case insn.IsCall() || class == asm.LdClass:
		return registerFacts, 0
	case class == asm.JumpClass && insn.JumpOp() == asm.Exit:
		return registerFact(asm.R0), 0
	case class.IsStore() || insn.UsesSrc():
		return dst | src, 0
	}
	return dst, 0
}

func (n *needed) registers(block code.BlockID) registerSet {
	return registerSet(n.starts[block] & registerFacts)
}

// dropSpills drops from a state the spills that a block and all after it leave unread. It keeps every reference.
func (n *needed) dropSpills(sets *sets, s *state, block code.BlockID) {
	facts := n.starts[block]
	// Spills lie lowest, so they come first.
	for i := 0; i < len(s.cells) && s.cells[i].region == ownFrame && int64(s.cells[i].offset) < n.top; {
		if c := &s.cells[i]; n.spillFact(int64(c.offset))&^facts != 0 && !sets.isReference(c.value) {
			s.cells = slices.Delete(s.cells, i, i+1)
		} else {
			i++
		}
	}
}
