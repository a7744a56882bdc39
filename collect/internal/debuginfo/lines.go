package debuginfo

import (
	"cmp"
	"slices"
	"sort"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/model"
)

// rows are the line records of one function, ordered by offset within its section.
type rows interface {
	Len() int
	Offset(i int) uint64
	Line(i int) int
	Position(i int) model.Position
	Text(i int) string
}

type dwarfRow struct {
	dwarf.Row
	unit *dwarf.Unit
}

type dwarfRows []dwarfRow

func (r dwarfRows) Len() int            { return len(r) }
func (r dwarfRows) Line(i int) int      { return int(r[i].Line) }
func (r dwarfRows) Text(int) string     { return "" }
func (r dwarfRows) Offset(i int) uint64 { return uint64(uint32(r[i].Address)) }

func (r dwarfRows) Position(i int) model.Position {
	return model.Position{File: r[i].unit.FileName(uint64(r[i].File)), Line: int(r[i].Line), Column: int(r[i].Column)}
}

// rows prefers BTF, which survives stripping and can be searched without decoding it.
func (s *Source) rows(function *code.Function) (rows, error) {
	size := uint64(function.Len()) * code.InstructionSize
	if s.btfLines != nil {
		if found := s.btfLines.Between(function.Section, function.Offset, function.Offset+size); found.Len() > 0 {
			return found, nil
		}
	}
	all, err := s.dwarfRows()
	search := func(offset uint64) int {
		address := dwarf.CodeAddress(function.SectionIndex, offset)
		return sort.Search(len(all), func(i int) bool { return all[i].Address >= address })
	}
	return dwarfRows(all[search(function.Offset):search(function.Offset+size)]), err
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

// Locate returns the source of an instruction, and the inlined calls that lead there.
func (f *Function) Locate(at code.Index) (model.Position, []model.InlinedCall) {
	row, ok := f.rowAt(at)
	if !ok {
		return f.Position, nil
	}
	return f.rows.Position(row), f.Inlined(f.ScopeAt(f.instructionOf(row)))
}

// Quote returns the text of the line that [Function.Locate] gives, or "" if the object does not hold it.
func (f *Function) Quote(at code.Index) string {
	row, ok := f.rowAt(at)
	if !ok {
		return ""
	}
	return f.rows.Text(row)
}

// QuoteExactly is like [Function.Quote], but gives nothing for an instruction that has no line of its own.
func (f *Function) QuoteExactly(at code.Index) string {
	row, ok := f.rowAt(at)
	if !ok || f.instructionOf(row) > at || row+1 < f.rows.Len() && f.instructionOf(row+1) <= at {
		return ""
	}
	return f.rows.Text(row)
}

// LocateOwn is like [Function.Locate], but leaves a library's inlined code for the user's own line.
func (f *Function) LocateOwn(at code.Index) (model.Position, []model.InlinedCall) {
	row, ok := f.rowAt(at)
	if !ok {
		return f.Position, nil
	}
	row = f.ownRow(row)
	return model.OwnLine(f.rows.Position(row), f.Inlined(f.ScopeAt(f.instructionOf(row))))
}

// OwnLine returns the file and line that [Function.LocateOwn] gives, and is quicker.
func (f *Function) OwnLine(at code.Index) model.Position {
	var position model.Position
	if row, ok := f.rowAt(at); ok {
		position = f.rows.Position(row)
	}
	if position.Line == 0 || f.InLibrary(position) {
		position, _ = f.LocateOwn(at)
	}
	position.Column = 0
	return position
}

// InLibrary is [model.Position.InLibrary], which it spares for the files that it was lately asked about.
func (f *Function) InLibrary(position model.Position) bool {
	own := &f.ownFiles[len(position.File)%len(f.ownFiles)]
	if position.File != *own && position.InLibrary() {
		return true
	}
	*own = position.File
	return false
}

// ownRow stands in for the inlined calls that a stripped object lacks: for a row in a library,
// it returns the last one before it that is not.
func (f *Function) ownRow(row int) int {
	if f.scopeAt != nil {
		return row
	}
	const reach = 64
	for before := row; before >= max(0, row-reach); before-- {
		if position := f.rows.Position(before); position.Line != 0 && !position.InLibrary() {
			return before
		}
	}
	return row
}

// Contradicts reports whether two descriptions of the same code differ in a line's number,
// or in its text where both quote it.
func (f *Function) Contradicts(other *Function) bool {
	if other.rows.Len() == 0 {
		return false
	}
	for i := range f.rows.Len() {
		at := f.instructionOf(i)
		ours, _ := f.Locate(at)
		if theirs, _ := other.Locate(at); ours.Line != theirs.Line {
			return true
		}
		if i < other.rows.Len() && other.instructionOf(i) == at {
			if ours, theirs := f.rows.Text(i), other.rows.Text(i); ours != "" && theirs != "" && ours != theirs {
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
