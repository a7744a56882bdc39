package elffile

import (
	"debug/elf"
	"fmt"
)

// Dynamic reads the dynamic symbol table, indexed as [File.Symbols] is, and calls visit for each
// relocation that the loader applies. Such a relocation's Offset is an address.
func (f *File) Dynamic(visit func(Relocation)) ([]elf.Symbol, error) {
	symbols, err := f.symbolTable(elf.SHT_DYNSYM, f.DynamicSymbols)
	if err != nil {
		return nil, err
	}
	if symbols == nil {
		// A static executable can have relocations that name no symbol.
		symbols = make([]elf.Symbol, 1)
	}
	for _, s := range f.Sections {
		if (s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA) && s.Flags&elf.SHF_ALLOC != 0 {
			if err := f.visitRelocations(s, symbols, visit); err != nil {
				return nil, fmt.Errorf("section %q: %w", s.Name, err)
			}
		}
	}
	return symbols, nil
}
