package code

import (
	"debug/elf"
	"fmt"
	"math"
	"slices"
	"strings"
)

// findSymbols gives each section its functions as their symbols have them. They may overlap.
func (o *Object) findSymbols() error {
	for i := range o.file.Symbols {
		symbol := &o.file.Symbols[i]
		kind, global := elf.ST_TYPE(symbol.Info), elf.ST_BIND(symbol.Info) != elf.STB_LOCAL
		s := o.sections[symbol.Section]
		switch {
		case s == nil && kind == elf.STT_FUNC && symbol.Size > 0 && symbol.Section != elf.SHN_UNDEF:
			return fmt.Errorf("damaged symbol table: function %q lies in no section of code", symbol.Name)
		// Assembly and old compilers give a global function no type.
		case s == nil, kind != elf.STT_FUNC && (kind != elf.STT_NOTYPE || !global):
			continue
		case symbol.Value%InstructionSize != 0 || symbol.Value > s.size() || symbol.Size > s.size()-symbol.Value:
			return fmt.Errorf("damaged symbol table: function %q does not lie on the instructions of section %q",
				symbol.Name, s.name)
		}
		f, visibility := s.function(symbol.Value, symbol.Value+symbol.Size), elf.ST_VISIBILITY(symbol.Other)
		f.Name, f.named, f.Global, f.Untyped = symbol.Name, true, global, kind == elf.STT_NOTYPE
		f.Hidden = visibility == elf.STV_HIDDEN || visibility == elf.STV_INTERNAL
		s.functions = append(s.functions, f)
	}
	return nil
}

// dropLabels takes out the untyped symbols that only mark a place within some other function.
func (s *section) dropLabels() {
	typed := map[uint64]bool{}
	for _, f := range s.functions {
		typed[f.Offset] = typed[f.Offset] || !f.Untyped
	}
	var covered uint64
	s.functions = slices.DeleteFunc(s.functions, func(f *Function) bool {
		runInto := f.Len() == 0 && f.Offset > covered && !s.stopsBefore(f.Offset)
		if f.Untyped && (typed[f.Offset] || f.Offset < covered || f.Offset == s.size() || runInto) {
			return true
		}
		covered = max(covered, f.end())
		return false
	})
}

// extendUnsized lets each function whose symbol has no size run to the next one.
func (s *section) extendUnsized() {
	next, following := s.size(), s.size()
	for _, f := range slices.Backward(s.functions) {
		if f.Offset < next {
			next, following = f.Offset, next
		}
		if f.Len() == 0 {
			f.code = s.code[f.Offset:following]
		}
	}
}

// variables yields the symbols of data, each with its section.
func (o *Object) variables(yield func(*elf.Section, *elf.Symbol) bool) {
	for i := range o.file.Symbols {
		symbol := &o.file.Symbols[i]
		home := o.file.SectionOf(symbol)
		if home != nil && elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT && !yield(home, symbol) {
			return
		}
	}
}

// NameOf returns the name of an extern, or of a variable whose start a reference points to, or else "".
func (o *Object) NameOf(r *Reference) string {
	if r.Kind == ToData {
		return o.dataNames()[place{r.Section, r.Offset}]
	}
	return r.Name
}

func (o *Object) findDataNames() map[place]string {
	names := map[place]string{}
	for _, symbol := range o.variables {
		names[place{symbol.Section, symbol.Value}] = symbol.Name
	}
	return names
}

// findHelperPointers notes the static variables that bpf_helper_defs.h defines as (void *) NUMBER.
func (o *Object) findHelperPointers() {
	o.helperPointers = map[place]int{}
	for home, symbol := range o.variables {
		if home.Name == ".data" && elf.ST_BIND(symbol.Info) == elf.STB_LOCAL && strings.HasPrefix(symbol.Name, "bpf_") {
			o.readHelperPointer(home, symbol)
		}
	}
}

func (o *Object) readHelperPointer(home *elf.Section, symbol *elf.Symbol) {
	var pointer [8]byte
	_, err := o.file.Reader(home).ReadAt(pointer[:], int64(symbol.Value))
	if id := o.file.ByteOrder.Uint64(pointer[:]); err == nil && symbol.Size == uint64(len(pointer)) &&
		id <= math.MaxUint8 {
		o.helperPointers[place{symbol.Section, symbol.Value}] = int(id)
	}
}
