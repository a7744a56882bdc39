package stackmap

import (
	"cmp"
	"debug/elf"
	"fmt"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// place is where code starts: an offset in a section of a relocatable file, or else an address.
type place struct {
	section elf.SectionIndex
	value   uint64
}

// identity is what the symbols say of an entry's function.
type identity struct {
	// name is the symbol, or the place in figures if there is none.
	name     string
	nameless bool
	section  string
	unit     string // the source file, which is only known for a local symbol
	start    place
}

// resolver turns the function addresses of a file's tables into symbols.
type resolver struct {
	file      *elffile.File
	functions map[place]definition
	// loaded holds the loader's relocations that lie in stack maps, by address.
	loaded map[uint64]elffile.Relocation
}

type definition struct {
	*elf.Symbol
	unit string
}

func newResolver(file *elffile.File, sections []*elf.Section) (*resolver, error) {
	r := &resolver{file: file, functions: map[place]definition{}, loaded: map[uint64]elffile.Relocation{}}
	r.define(file.Symbols)
	if file.Type == elf.ET_REL {
		return r, nil
	}
	low, high := sections[0].Addr, sections[0].Addr
	for _, s := range sections {
		low, high = min(low, s.Addr), max(high, s.Addr+s.Size)
	}
	exported, err := file.Dynamic(func(relocation elffile.Relocation) {
		if relocation.Type != noRelocation && low <= relocation.Offset && relocation.Offset < high {
			r.loaded[relocation.Offset] = relocation
		}
	})
	r.define(exported)
	return r, err
}

// noRelocation is R_*_NONE, which a linker leaves in place of a relocation that it dropped.
const noRelocation = 0

func (r *resolver) define(symbols []elf.Symbol) {
	unit := ""
	for i := range symbols {
		symbol := &symbols[i]
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			unit = symbol.Name
		}
		start, defined := r.placeOf(symbol)
		if !defined || elf.ST_TYPE(symbol.Info) != elf.STT_FUNC || symbol.Name == "" {
			continue
		}
		if rival, taken := r.functions[start]; taken && compareAliases(rival.Symbol, symbol) <= 0 {
			continue
		}
		found := definition{Symbol: symbol}
		// A linker makes hidden symbols local too, and lists them under the wrong file.
		if isLocal(symbol) && elf.ST_VISIBILITY(symbol.Other) == elf.STV_DEFAULT {
			found.unit = unit
		}
		r.functions[start] = found
	}
}

func isLocal(symbol *elf.Symbol) bool { return elf.ST_BIND(symbol.Info) == elf.STB_LOCAL }

var bindingRank = map[elf.SymBind]int{elf.STB_GLOBAL: 2, elf.STB_WEAK: 1}

// compareAliases orders the names of one address, best first, in a way that the link order cannot
// change. Size leads, because an empty function has the address of the next one.
func compareAliases(a, b *elf.Symbol) int {
	return cmp.Or(cmp.Compare(b.Size, a.Size),
		cmp.Compare(bindingRank[elf.ST_BIND(b.Info)], bindingRank[elf.ST_BIND(a.Info)]),
		cmp.Compare(a.Name, b.Name))
}

func (r *resolver) placeOf(symbol *elf.Symbol) (start place, defined bool) {
	start = place{value: symbol.Value}
	if r.file.Type == elf.ET_REL {
		start.section = symbol.Section
		// Past this index a symbol's section is in another table, and sections cannot be told apart.
		if symbol.Section >= elf.SHN_LORESERVE {
			return start, false
		}
	}
	return start, symbol.Section != elf.SHN_UNDEF
}

// relocations returns those of the section, keyed by its address plus their offset in it.
func (r *resolver) relocations(section *elf.Section) (map[uint64]elffile.Relocation, error) {
	if r.file.Type != elf.ET_REL {
		return r.loaded, nil
	}
	found := map[uint64]elffile.Relocation{}
	err := r.file.Relocate(r.file.Index(section), func(relocation elffile.Relocation) {
		if relocation.Type != noRelocation {
			found[section.Addr+relocation.Offset] = relocation
		}
	})
	return found, err
}

// identify names the function whose address is stored, or given by the relocation if that has a Symbol.
func (r *resolver) identify(stored uint64, relocation elffile.Relocation) identity {
	start, symbol := place{value: stored}, relocation.Symbol
	if symbol != nil {
		if !relocation.HasAddend {
			relocation.Addend = int64(stored)
		}
		start, _ = r.placeOf(symbol)
		start.value += uint64(relocation.Addend)
	}
	found, known := r.functions[start]
	if symbol != nil && symbol.Name != "" && elf.ST_TYPE(symbol.Info) != elf.STT_SECTION && relocation.Addend == 0 &&
		(!known || found.Name != symbol.Name) {
		// The relocation tells aliases apart, which an address cannot.
		found, known = definition{Symbol: symbol}, true
	}
	if !known {
		return identity{name: r.spell(start), nameless: true, start: start}
	}
	id := identity{name: found.Name, unit: found.unit, start: start}
	if section := r.file.SectionOf(found.Symbol); section != nil {
		id.section = section.Name
	}
	return id
}

func (r *resolver) spell(start place) string {
	if section := r.file.SectionOf(&elf.Symbol{Section: start.section}); section != nil {
		return fmt.Sprintf("%s+%#x", section.Name, start.value)
	}
	return fmt.Sprintf("%#x", start.value)
}
