package dwarf

import (
	"debug/elf"
	"fmt"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// relocationWidths holds how many bytes each type of relocation patches in a debug section. Others are ignored.
var relocationWidths = map[elf.Machine]map[uint32]uint64{
	// clang uses 2 and 3, before version 13 it used 1 and 10, and gcc 12 uses 12 and 11.
	elf.EM_BPF:     {1: 8, 2: 8, 12: 8, 3: 4, 4: 4, 10: 4, 11: 4},
	elf.EM_X86_64:  {uint32(elf.R_X86_64_32): 4, uint32(elf.R_X86_64_64): 8},
	elf.EM_AARCH64: {uint32(elf.R_AARCH64_ABS32): 4, uint32(elf.R_AARCH64_ABS64): 8},
	elf.EM_PPC64:   {uint32(elf.R_PPC64_ADDR32): 4, uint32(elf.R_PPC64_ADDR64): 8},
	elf.EM_S390:    {uint32(elf.R_390_32): 4, uint32(elf.R_390_64): 8},
	elf.EM_RISCV:   {uint32(elf.R_RISCV_32): 4, uint32(elf.R_RISCV_64): 8},
}

// readRelocated returns the named section, or nothing if the file lacks it.
func readRelocated(file *elffile.File, name string) ([]byte, error) {
	s := file.Section(name)
	if s == nil {
		return nil, nil
	}
	data, err := file.Data(s)
	if err != nil || file.Type != elf.ET_REL || file.Class != elf.ELFCLASS64 {
		return data, err
	}
	widths := relocationWidths[file.Machine]
	if widths == nil {
		return nil, fmt.Errorf("%s: the relocations of an unlinked object for %v are not supported", name, file.Machine)
	}
	outside := false
	err = file.Relocate(file.Index(s), func(r elffile.Relocation) {
		width := widths[r.Type]
		if r.Offset > uint64(len(data)) || width > uint64(len(data))-r.Offset {
			outside = true
			return
		}
		value := r.Symbol.Value + uint64(r.Addend)
		if home := file.SectionOf(r.Symbol); home != nil && home.Flags&elf.SHF_EXECINSTR != 0 {
			value = uint64(CodeAddress(r.Symbol.Section, value))
		}
		switch place := data[r.Offset:]; width {
		case 4:
			file.ByteOrder.PutUint32(place, file.ByteOrder.Uint32(place)+uint32(value))
		case 8:
			file.ByteOrder.PutUint64(place, file.ByteOrder.Uint64(place)+value)
		}
	})
	if err == nil && outside {
		err = fmt.Errorf("%s: a relocation lies outside the section", name)
	}
	return data, err
}
