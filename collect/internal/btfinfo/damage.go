package btfinfo

import (
	"debug/elf"
	"errors"
	"fmt"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/cilium/ebpf/btf"
)

// Damage returns why the answers so far cannot be relied on, or nil. Types are decoded on demand, so ask last.
// Line info bears on no verdict, and does not count.
func (i *Info) Damage() error {
	if i.damage == nil && i.undecodable.Load() && !i.isLinesOnly() {
		return errors.New(".BTF: the type of a function, a map or a variable cannot be decoded")
	}
	return i.damage
}

// isLinesOnly recognises what clang writes for -gline-tables-only: functions with garbage for their prototypes.
// With -g, a prototype comes before the first function.
func (i *Info) isLinesOnly() bool {
	const typesAt, kindShift, kindFunction = 8, 24, 12
	start, end, err := locate(i.file.ByteOrder, i.raw, typesAt, int64(len(i.raw)))
	return err == nil && end-start >= 2*wordSize &&
		i.file.ByteOrder.Uint32(i.raw[start+wordSize:])>>kindShift == kindFunction
}

// readTables reads the tables of functions and of CO-RE. It checks each record, for one that is passed over changes
// the verdict.
func (i *Info) readTables() error {
	functions, functionsErr := i.loadTable(functionInfoAt, 2)
	sizes := i.codeSizes(functions)
	isInstruction := func(s Site) bool { return s.Offset%code.InstructionSize == 0 && s.Offset < sizes[s.Section] }
	for site, record := range functions.all {
		i.functionIDs[site] = btf.TypeID(functions.word(record, 1))
		if !isInstruction(site) || i.functionIDs[site] == 0 {
			functionsErr = errDamagedExt
		}
	}
	table, relocationsErr := i.loadTable(relocationsAt, 4)
	for site, record := range table.all {
		asked := question{btf.TypeID(table.word(record, 1)), table.word(record, 2), table.word(record, 3)}
		i.relocations = append(i.relocations, relocation{site, asked})
		// This needs no more, since an instruction whose type or kind is not known may become any number.
		access := i.text(asked.access)
		if !isInstruction(site) || len(access) == 0 || access[0] < '0' || access[0] > '9' {
			relocationsErr = errDamagedExt
		}
	}
	switch {
	case functionsErr != nil && !errors.Is(functionsErr, ErrAbsent):
		return fmt.Errorf("the table of functions in %w", functionsErr)
	case relocationsErr != nil && !errors.Is(relocationsErr, ErrAbsent):
		return fmt.Errorf("the CO-RE table in %w", relocationsErr)
	}
	return nil
}

// codeSizes returns the size of each section that a record may name.
func (i *Info) codeSizes(functions *extTable) map[string]uint64 {
	sizes := map[string]uint64{}
	allDescribed := functions != nil
	for _, s := range i.file.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 && s.Size > 0 {
			sizes[s.Name] = max(sizes[s.Name], s.Size)
			allDescribed = allDescribed && functions.records[s.Name] != nil
		}
	}
	for site := range functions.all {
		if sizes[site.Section] == 0 && allDescribed {
			sizes[site.Section] = 1 << 32 // The section has been removed, and its records have stayed.
		}
	}
	return sizes
}
