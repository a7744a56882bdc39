package debuginfo

import (
	"cmp"
	"slices"
	"sort"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/model"
)

type dwarfRow struct {
	dwarf.Row
	unit *dwarf.Unit
}

// rows returns the line records of a function, ordered by offset. It prefers BTF, which survives stripping.
func (s *Source) rows(function *code.Function) ([]btfinfo.Line, error) {
	size := uint64(function.Len()) * code.InstructionSize
	if s.btfLines != nil {
		if found := s.btfLines.Between(function.Section, function.Offset, function.Offset+size); len(found) > 0 {
			return found, nil
		}
	}
	all, err := s.dwarfRows()
	search := func(offset uint64) int {
		address := dwarf.CodeAddress(function.SectionIndex, offset)
		return sort.Search(len(all), func(i int) bool { return all[i].Address >= address })
	}
	var rows []btfinfo.Line
	for _, r := range all[search(function.Offset):search(function.Offset+size)] {
		position := model.Position{File: r.unit.FileName(uint64(r.File)), Line: int(r.Line), Column: int(r.Column)}
		rows = append(rows, btfinfo.Line{Offset: uint64(uint32(r.Address)), Position: position})
	}
	return rows, err
}

func (s *Source) readRows() ([]dwarfRow, error) {
	if s.dwarf == nil {
		return nil, nil
	}
	var all []dwarfRow
	for _, unit := range s.dwarf.Units {
		if err := unit.Rows(func(row dwarf.Row) { all = append(all, dwarfRow{row, unit}) }); err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(all, func(a, b dwarfRow) int { return cmp.Compare(a.Address, b.Address) })
	return all, nil
}

func (f *Function) textOf(row int) string { return f.source.btfLines.Text(f.rows[row]) }

// Locate returns the source of an instruction, and the inlined calls that lead there.
func (f *Function) Locate(at code.Index) (model.Position, []model.InlinedCall) {
	row, ok := f.rowAt(at)
	if !ok {
		return f.Position, nil
	}
	return f.rows[row].Position, f.Inlined(f.ScopeAt(f.instructionOf(row)))
}

// Quote returns the text of the line that [Function.Locate] gives, or "" if the object does not hold it.
func (f *Function) Quote(at code.Index) string {
	row, ok := f.rowAt(at)
	if !ok {
		return ""
	}
	return f.textOf(row)
}

// QuoteExactly is like [Function.Quote], but gives nothing for an instruction that has no line of its own.
func (f *Function) QuoteExactly(at code.Index) string {
	row, ok := f.rowAt(at)
	if !ok || !f.covers(row, at) {
		return ""
	}
	return f.textOf(row)
}

// LocateOwn is like [Function.Locate], but leaves a library's inlined code for the user's own line.
func (f *Function) LocateOwn(at code.Index) (model.Position, []model.InlinedCall) {
	row, ok := f.rowAt(at)
	if !ok {
		return f.Position, nil
	}
	row = f.ownRow(row)
	return model.OwnLine(f.rows[row].Position, f.Inlined(f.ScopeAt(f.instructionOf(row))))
}

// OwnLine returns the file and line that [Function.LocateOwn] gives.
func (f *Function) OwnLine(at code.Index) model.Position {
	if row, ok := f.rowAt(at); ok && !f.inLibrary[row] {
		return f.rows[row].WithoutColumn()
	}
	position, _ := f.LocateOwn(at)
	return position.WithoutColumn()
}

// ownRow stands in for the inlined calls that a stripped object lacks: for a row in a library,
// it returns the last one before it that is not.
func (f *Function) ownRow(row int) int {
	if f.scopeAt != nil {
		return row
	}
	const reach = 64
	for before := row; before >= max(0, row-reach); before-- {
		if f.rows[before].Line != 0 && !f.inLibrary[before] {
			return before
		}
	}
	return row
}

// Contradicts reports whether two descriptions of the same code differ in a line's number,
// or in its text where both quote it.
func (f *Function) Contradicts(other *Function) bool {
	if len(other.rows) == 0 {
		return false
	}
	for i := range f.rows {
		at := f.instructionOf(i)
		ours, _ := f.Locate(at)
		if theirs, _ := other.Locate(at); ours.Line != theirs.Line {
			return true
		}
		if i < len(other.rows) && other.instructionOf(i) == at {
			if ours, theirs := f.textOf(i), other.textOf(i); ours != "" && theirs != "" && ours != theirs {
				return true
			}
		}
	}
	return false
}

// FirstFile returns the source file of the function's first instruction, or "".
func (f *Function) FirstFile() string {
	position, _ := f.Locate(0)
	return position.File
}
