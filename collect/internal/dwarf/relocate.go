package dwarf

import (
	"debug/elf"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

var relocatable = []elf.Machine{elf.EM_BPF, elf.EM_X86_64, elf.EM_AARCH64, elf.EM_PPC64, elf.EM_S390, elf.EM_RISCV}

// relocationWidth returns how many bytes a relocation in a debug section patches, or 0 to ignore it.
func relocationWidth(machine elf.Machine, kind uint32) uint64 {
	switch machine {
	case elf.EM_BPF:
		// clang uses 2 and 3, before version 13 it used 1 and 10, and gcc 12 uses 12 and 11.
		switch kind {
		case 1, 2, 12:
			return 8
		case 3, 4, 10, 11:
			return 4
		}
	case elf.EM_X86_64:
		return widthOf(kind, uint32(elf.R_X86_64_32), uint32(elf.R_X86_64_64))
	case elf.EM_AARCH64:
		return widthOf(kind, uint32(elf.R_AARCH64_ABS32), uint32(elf.R_AARCH64_ABS64))
	case elf.EM_PPC64:
		return widthOf(kind, uint32(elf.R_PPC64_ADDR32), uint32(elf.R_PPC64_ADDR64))
	case elf.EM_S390:
		return widthOf(kind, uint32(elf.R_390_32), uint32(elf.R_390_64))
	case elf.EM_RISCV:
		return widthOf(kind, uint32(elf.R_RISCV_32), uint32(elf.R_RISCV_64))
	}
	return 0
}

func widthOf(kind, absolute32, absolute64 uint32) uint64 {
	switch kind {
	case absolute32:
		return 4
	case absolute64:
		return 8
	}
	return 0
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
	if !slices.Contains(relocatable, file.Machine) {
		return nil, fmt.Errorf("%s: the relocations of an unlinked object for %v are not supported", name, file.Machine)
	}
	outside := false
	err = file.Relocate(file.Index(s), func(r elffile.Relocation) {
		width := relocationWidth(file.Machine, r.Type)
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
