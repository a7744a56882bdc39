package elffile

import (
	"debug/elf"
	"fmt"
	"io"
)

// Relocation is an entry of a 64-bit REL or RELA section.
type Relocation struct {
	Offset uint64
	Type   uint32
	Symbol *elf.Symbol
	// Addend is zero in a REL section, where the addend is in the relocated bytes.
	Addend int64
}

// Relocate calls visit for each relocation of the section at index target, in the file's order.
func (f *File) Relocate(target elf.SectionIndex, visit func(Relocation)) error {
	for _, s := range f.Sections {
		if (s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA) && elf.SectionIndex(s.Info) == target {
			if err := f.visitRelocations(s, visit); err != nil {
				return fmt.Errorf("section %q: %w", s.Name, err)
			}
		}
	}
	return nil
}

// visitRelocations streams, because relocations can be larger than the section that they patch.
func (f *File) visitRelocations(s *elf.Section, visit func(Relocation)) error {
	entrySize := uint64(16)
	if s.Type == elf.SHT_RELA {
		entrySize = 24
	}
	if err := f.checkSize(s); err != nil {
		return err
	}
	reader := s.Open()
	remaining := s.Size / entrySize * entrySize
	buffer := make([]byte, min(remaining, 4096*entrySize))
	for remaining > 0 {
		chunk := buffer[:min(remaining, uint64(len(buffer)))]
		if _, err := io.ReadFull(reader, chunk); err != nil {
			return err
		}
		remaining -= uint64(len(chunk))
		for ; len(chunk) > 0; chunk = chunk[entrySize:] {
			info := f.ByteOrder.Uint64(chunk[8:])
			index := int(elf.R_SYM64(info))
			if index >= len(f.Symbols) {
				return fmt.Errorf("a relocation names symbol %d of %d", index, len(f.Symbols))
			}
			r := Relocation{Offset: f.ByteOrder.Uint64(chunk), Type: elf.R_TYPE64(info), Symbol: &f.Symbols[index]}
			if s.Type == elf.SHT_RELA {
				r.Addend = int64(f.ByteOrder.Uint64(chunk[16:]))
			}
			visit(r)
		}
	}
	return nil
}
