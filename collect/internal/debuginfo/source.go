// Package debuginfo tells what an object's DWARF, BTF line info and .stack_sizes say about a function.
package debuginfo

import (
	"cmp"
	std "debug/dwarf"
	"errors"
	"strings"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/collect/internal/typeinfo"
	"github.com/bpfstack/bpfstack/model"
)

// Level is how much an object says about its source.
type Level int

// The levels, from least to most.
const (
	// Nothing is an object built without -g.
	Nothing Level = iota
	// Stripped has BTF line info but no DWARF.
	Stripped
	// Split has its variables in another file.
	Split
	// LinesOnly has DWARF without variables or types.
	LinesOnly
	// Variables is full DWARF.
	Variables
)

// Source is the debug info of one object. It is safe for concurrent use.
type Source struct {
	Level Level

	dwarf       *dwarf.Data
	subprograms map[dwarf.Address]dwarf.Offset
	frameSizes  map[dwarf.Address]model.Bytes
	btf         *btfinfo.Info
	btfLines    *btfinfo.Lines
	dwarfRows   func() ([]dwarfRow, error)
	types       *typeTable
	btfTypes    func() *typeTable
	// parts is a graph of its own, so that damage behind a pointer costs no variable its type.
	parts     *typeinfo.Graph
	partsLock sync.Mutex
	// origins holds the declarations that others are instances of.
	origins     map[dwarf.Offset]*Declaration
	originsLock sync.RWMutex
}

// Open indexes a file's debug info. With an error, the source still has what was not damaged.
func Open(file *elffile.File, types *btfinfo.Info) (*Source, error) {
	s := &Source{btf: types, subprograms: map[dwarf.Address]dwarf.Offset{}, origins: map[dwarf.Offset]*Declaration{}}
	s.btfTypes = sync.OnceValue(func() *typeTable { return newBTFTable(types) })
	s.dwarfRows = sync.OnceValues(s.readRows)
	var linesErr, sizesErr error
	s.btfLines, linesErr = types.LoadLines()
	dwarfErr := s.indexDWARF(file)
	if linesErr == nil {
		s.Level = max(s.Level, Stripped)
	}
	if errors.Is(dwarfErr, dwarf.ErrAbsent) {
		dwarfErr = nil
	}
	// gcc 12 writes line info that nothing can read, and DWARF has the same lines.
	if errors.Is(linesErr, btfinfo.ErrAbsent) || s.dwarf != nil {
		linesErr = nil
	}
	s.frameSizes, sizesErr = readFrameSizes(file)
	return s, errors.Join(linesErr, dwarfErr, sizesErr)
}

func (s *Source) indexDWARF(file *elffile.File) error {
	data, err := dwarf.Load(file)
	if data == nil || len(data.Units) == 0 {
		return err
	}
	s.dwarf, s.types, s.parts = data, newDWARFTable(data), typeinfo.OfVariables(data)
	for _, unit := range data.Units {
		level := LinesOnly
		if unit.Split {
			level = Split
		} else if unit.DescribesTypes() {
			level = Variables
		}
		s.Level = max(s.Level, level)
		_, filesErr := unit.FileNames()
		err = cmp.Or(err, s.indexSubprograms(unit), filesErr)
	}
	return err
}

// Compiler returns the name and version of what made the object, or "" if neither DWARF nor .comment has them.
func (s *Source) Compiler(file *elffile.File) string {
	const maxLength = 200
	var name string
	if s.dwarf != nil {
		name = s.dwarf.Units[0].Producer
	}
	if section := file.Section(".comment"); name == "" && section != nil && section.Size < 1<<16 {
		comments, _ := file.Data(section)
		name, _, _ = strings.Cut(strings.TrimLeft(string(comments), "\x00"), "\x00")
	}
	// gcc goes on with its flags.
	name, _, _ = strings.Cut(name, " -")
	return strings.ToValidUTF8(name[:min(len(name), maxLength)], "")
}

func (s *Source) indexSubprograms(unit *dwarf.Unit) error {
	r := unit.Reader()
	for entry := r.Find(std.TagSubprogram); entry != nil; entry = r.Find(std.TagSubprogram) {
		// BPF functions are never split into hot and cold parts, so each has one range.
		if start, ok := entry.Address(std.AttrLowpc); ok && s.subprograms[start] == 0 {
			s.subprograms[start] = entry.Offset
		}
	}
	return r.Err()
}

// Function describes a function of the source's object. It matches by address, since the static
// functions of linked units can share a name. With an error it still returns the function's lines.
func (s *Source) Function(function *code.Function) (*Function, error) {
	start := dwarf.CodeAddress(function.SectionIndex, function.Offset)
	whole := Scope{End: 1, Span: model.Interval{0, function.Len()}}
	f := &Function{Scopes: []Scope{whole}, start: function.Offset, section: function.SectionIndex, source: s}
	f.FrameSize, f.HasFrameSize = s.frameSizes[start]
	var linesErr, scopesErr error
	f.rows, linesErr = s.rows(function)
	if offset, ok := s.subprograms[start]; ok {
		reader := scopeReader{Function: *f, address: start, length: function.Len()}
		scopesErr = reader.read(offset)
		if scopesErr == nil {
			f = &reader.Function
		}
	}
	f.marks, f.inLibrary = make([]mark, 0, len(f.rows)), make([]bool, len(f.rows))
	for i, row := range f.rows {
		if i > 0 && row.File == f.rows[i-1].File {
			f.inLibrary[i] = f.inLibrary[i-1]
		} else {
			f.inLibrary[i] = row.InLibrary()
		}
		if row.Line != 0 {
			f.marks = append(f.marks, mark{f.instructionOf(i), uint32(i), uint32(row.Line)})
		}
	}
	if f.Position.Line == 0 && len(f.marks) > 0 {
		f.Position = f.rows[f.marks[0].row].Position
	}
	return f, errors.Join(linesErr, scopesErr)
}
