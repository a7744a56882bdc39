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
	starts []dataflow.Effect
	// top is the lowest address that the function forms. Compilers put the spills below it.
	top int64
}

// The facts are the registers below R10 and then the highest spills, in one word.
const firstSpillFact = int(asm.R10)

func (in *Interpreter) findNeeded(function *code.Function) *needed {
	graph := in.Graph(function)
	n := &needed{starts: in.NewEffects(function), top: lowestAddress(function) &^ (cellSize - 1)}
	for id := range graph.Blocks {
		var effect dataflow.Effect
		for at, end := graph.Blocks[id].Start, graph.Blocks[id].End; at < end; at++ {
			insn := function.At(at)
			effect.Add(n.effect(insn))
			if insn.IsWide() {
				at++
			}
		}
		n.starts[id] = effect
	}
	dataflow.Live(graph, n.starts)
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

// spillFact returns 0 for an offset that is not among the spills that are followed.
func (n *needed) spillFact(offset int64) uint64 {
	if offset >= n.top {
		return 0
	}
	return 1 << firstSpillFact << ((n.top - 1 - offset) / cellSize)
}

// usage is what the instructions of one opcode do to registers and spills.
type usage struct {
	// The first three hold all registers or none.
	readsDst, readsSrc, replacesDst registerSet
	reads, replaces                 registerSet
	loads, updates, spills          bool
}

// usages is by opcode. To decide for each instruction would take twice as long, in mispredicted branches.
var usages = func() (all [256]usage) {
	for opcode := range all {
		all[opcode] = usageOf(code.Instruction(opcode))
	}
	return all
}()

func usageOf(insn code.Instruction) usage {
	const arguments, clobbered, result, all = 0b111110, 0b111111, 1 << asm.R0, allRegisters
	switch class := insn.Class(); {
	case class.IsALU() && !insn.UsesSrc() && insn.ALUOp() == asm.Mov, insn.IsWide():
		return usage{replacesDst: all}
	case class.IsALU() && insn.ALUOp() == asm.Mov, class == asm.LdXClass:
		return usage{readsSrc: all, replacesDst: all, loads: class == asm.LdXClass}
	case class == asm.StXClass && insn.Mode() == asm.AtomicMode:
		return usage{readsDst: all, readsSrc: all, reads: result, updates: true}
	case insn.IsCall() && !insn.UsesSrc():
		return usage{reads: arguments, replaces: clobbered}
	case insn.IsCall() || class == asm.LdClass:
		return usage{reads: all}
	case class == asm.JumpClass && insn.JumpOp() == asm.Exit:
		return usage{reads: result}
	case class.IsStore() || insn.UsesSrc():
		return usage{readsDst: all, readsSrc: all, spills: class.IsStore() && insn.Width() == cellSize}
	}
	return usage{readsDst: all}
}

// effect returns the facts that an instruction may read, and those that it replaces.
func (n *needed) effect(insn code.Instruction) (reads, replaces uint64) {
	u, dst, src := &usages[uint8(insn)], registerSet(1)<<insn.Dst(), registerSet(1)<<insn.Src()
	reads, replaces = uint64(dst&u.readsDst|src&u.readsSrc|u.reads), uint64(dst&u.replacesDst|u.replaces)
	switch {
	case insn.Offset() >= n.top:
	case u.updates || u.loads && insn.Src() == asm.R10:
		reads |= n.spillFact(insn.Offset())
	case u.spills && insn.Dst() == asm.R10:
		replaces |= n.spillFact(insn.Offset())
	}
	return reads, replaces
}

func (n *needed) registers(block code.BlockID) registerSet {
	return registerSet(n.starts[block].Reads) & allRegisters
}

// dropSpills drops from a state the spills that a block and all after it leave unread. It keeps every reference.
func (n *needed) dropSpills(sets *sets, s *state, block code.BlockID) {
	facts := n.starts[block].Reads
	// Spills lie lowest, so they come first.
	for i := 0; i < len(s.cells) && s.cells[i].region == ownFrame && int64(s.cells[i].offset) < n.top; {
		if c := &s.cells[i]; n.spillFact(int64(c.offset))&^facts != 0 && !sets.isReference(c.value) {
			s.cells = slices.Delete(s.cells, i, i+1)
		} else {
			i++
		}
	}
}
