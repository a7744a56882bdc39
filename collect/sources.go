package collect

import (
	"debug/elf"
	"io"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/model"
)

// SourceVisitor is told of each source file that an input names, as the compiler recorded its path.
// It is called for several inputs at once, and may be told of a file many times. If nil, it costs nothing.
type SourceVisitor func(file string)

// ofELF visits the files in the symbols, DWARF and BTF, as far as those can be read. Their readers report damage.
func (visit SourceVisitor) ofELF(contents *io.SectionReader) {
	if visit == nil {
		return
	}
	file, err := elffile.Open(contents, contents.Size())
	if err != nil {
		return
	}
	for i := range file.Symbols {
		if symbol := &file.Symbols[i]; elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			visit(symbol.Name)
		}
	}
	if data, _ := dwarf.Load(file); data != nil {
		for _, unit := range data.Units {
			names, _ := unit.FileNames()
			for _, name := range names {
				visit(name)
			}
		}
	}
	types, _ := btfinfo.Load(file)
	if lines, err := types.LoadLines(); err == nil {
		for _, name := range lines.Files() {
			visit(name)
		}
	}
}

// ofReport visits the files of a saved report's functions, calls and occupants.
func (visit SourceVisitor) ofReport(report *model.Report) {
	if visit == nil || report == nil {
		return
	}
	for i := range report.Objects {
		for j := range report.Objects[i].Functions {
			visit.ofFunction(&report.Objects[i].Functions[j])
		}
	}
}

func (visit SourceVisitor) ofFunction(f *model.Function) {
	visit(f.File)
	for _, source := range f.Source {
		visit(source.File)
	}
	for _, call := range f.Calls {
		visit(call.File)
	}
	for _, slot := range f.Slots {
		for i := range slot.Occupants {
			visit(slot.Occupants[i].File)
			for _, call := range slot.Occupants[i].Inlined {
				visit(call.File)
			}
		}
	}
}
