package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model/insn"
)

func writtenBy(i insn.Instruction) insn.Registers {
	_, writes := i.Effect()
	return writes
}

// isCopy takes in a move that extends a sign, after which a register still stands for the same variable.
func isCopy(i insn.Instruction) bool { return i.Computes(insn.Move) && i.UsesSrc() }

// storesRegister reports whether an instruction writes to memory what its source holds, or something made of that.
func storesRegister(i insn.Instruction) bool {
	return i.Kind() == insn.Atomic || i.Kind() == insn.Store && i.UsesSrc()
}

// onEntry stands for the definition of a register that nothing has written since the function began.
const onEntry code.Index = -1

// maxDefinitions is how many of a register's definitions are looked for.
const maxDefinitions = 16

// definitions are the instructions whose result a register may hold.
type definitions struct {
	found []code.Index
	// partial says that there may be others.
	partial bool
}

func (d *definitions) add(at code.Index) {
	switch {
	case slices.Contains(d.found, at):
	case len(d.found) == maxDefinitions:
		d.partial = true
	default:
		d.found = append(d.found, at)
	}
}

// blockFacts serve to walk the graph against control. Few registers are ever asked about, and most of them were
// written in the same block, so this is far less work than solving for all.
type blockFacts struct {
	predecessors []code.BlockID
	writes       insn.Registers
	// visited is the number of the last walk that came by.
	visited int
}

// blockFacts returns those of each block, which it works out on first use.
func (f *frame) blockFacts() []blockFacts {
	if f.blocks != nil {
		return f.blocks
	}
	graph := f.Flow.Graph
	f.blocks = make([]blockFacts, len(graph.Blocks))
	for id, block := range slices.Backward(graph.Blocks) {
		for at := block.Start; at < block.End; at++ {
			f.blocks[id].writes |= writtenBy(f.Function.Insn(at))
		}
		for next := range graph.Successors(code.BlockID(id)) {
			f.blocks[next].predecessors = append(f.blocks[next].predecessors, code.BlockID(id))
		}
	}
	return f.blocks
}

// lastWrite returns the last instruction from start up to end that writes a register.
func (f *frame) lastWrite(register insn.Register, start, end code.Index) (code.Index, bool) {
	for at := end - 1; at >= start; at-- {
		f.traced++
		if writtenBy(f.Function.Insn(at)).Has(register) {
			return at, true
		}
	}
	return 0, false
}

// maxTraced bounds the steps that finding out what registers hold may take in one function.
const maxTraced = 1 << 25

// definitionsOf finds where the value comes from that a register has when an instruction starts.
func (f *frame) definitionsOf(register insn.Register, at code.Index) (d definitions) {
	if f.traced > maxTraced {
		return definitions{partial: true}
	}
	graph := f.Flow.Graph
	home := graph.BlockAt(at)
	if write, ok := f.lastWrite(register, graph.Blocks[home].Start, at); ok {
		d.add(write)
		return d
	}
	blocks, pending := f.blockFacts(), append(make([]code.BlockID, 0, maxDefinitions), home)
	f.walks++
	for next := 0; next < len(pending) && !d.partial; next++ {
		if pending[next] == 0 {
			d.add(onEntry)
		}
		for _, from := range blocks[pending[next]].predecessors {
			f.traced++
			if blocks[from].visited == f.walks {
				continue
			}
			blocks[from].visited = f.walks
			if !blocks[from].writes.Has(register) {
				pending = append(pending, from)
				continue
			}
			write, _ := f.lastWrite(register, graph.Blocks[from].Start, graph.Blocks[from].End)
			d.add(write)
		}
	}
	slices.Sort(d.found)
	return d
}

// isLeftOver reports whether a call may have wiped an argument register, which shows that the compiler
// does not pass it. A print helper has no other way to tell how many arguments it is given.
func (f *frame) isLeftOver(register insn.Register, at code.Index) bool {
	d := f.definitionsOf(register, at)
	return slices.ContainsFunc(d.found, func(write code.Index) bool {
		return write != onEntry && f.Function.Insn(write).IsCall()
	})
}
