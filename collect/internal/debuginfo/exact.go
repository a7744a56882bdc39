package debuginfo

import (
	"slices"
	"sort"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/model"
)

// LocateExactly is like [Function.LocateOwn], but gives only the file for an instruction that has no line of its own,
// as when the compiler has made one of two calls. The line before it would hold other code.
func (f *Function) LocateExactly(at code.Index) model.Position {
	position, _ := f.LocateOwn(at)
	if !f.hasOwnLine(at) {
		return model.Position{File: position.File}
	}
	return position
}

func (f *Function) hasOwnLine(at code.Index) bool {
	row, ok := f.rowAt(at)
	if !ok {
		return false
	}
	// BTF may leave out the rows of line 0, so DWARF is asked if there is any. Its damage is told of elsewhere.
	all, _ := f.source.dwarfRows()
	address := dwarf.CodeAddress(f.section, f.start+uint64(at)*code.InstructionSize)
	last := sort.Search(len(all), func(i int) bool { return all[i].Address > address }) - 1
	if last >= 0 && all[last].Address >= dwarf.CodeAddress(f.section, f.start) {
		return all[last].Line != 0
	}
	if !f.covers(row, at) {
		return false
	}
	// Code that another line jumps into is shared.
	return f.graph == nil || !slices.ContainsFunc(f.graph.Blocks, func(b code.Block) bool {
		if b.Taken == code.NoBlock {
			return false
		}
		landing := f.graph.Blocks[b.Taken].Start
		return f.instructionOf(row) < landing && landing <= at && int(markAt(f.marks, b.End-1).line) != f.rows[row].Line
	})
}
