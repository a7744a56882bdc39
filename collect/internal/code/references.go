package code

import (
	"cmp"
	"debug/elf"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/model/insn"
)

// site is an instruction that refers to a place.
type site struct {
	offset uint64
	target place
	// symbol is nil where the instruction needs no relocation.
	symbol *elf.Symbol
}

func compareSite(s site, offset uint64) int { return cmp.Compare(s.offset, offset) }

func (o *Object) findSites(s *section) error {
	stray := false
	err := o.file.Relocate(s.index, func(r elffile.Relocation) {
		if r.Offset%InstructionSize != 0 || r.Offset >= s.size() {
			stray = true
		} else if i := s.at(r.Offset); i.IsCall() || i.IsWide() {
			target := place{r.Symbol.Section, r.Symbol.Value + addend(i, r.Symbol)}
			s.sites = append(s.sites, site{r.Offset, target, r.Symbol})
		} else if home := o.file.SectionOf(r.Symbol); home != nil && home.Flags&elf.SHF_EXECINSTR != 0 {
			stray = stray || !i.EndsBlock()
		}
	})
	if err != nil {
		return err
	} else if stray {
		return fmt.Errorf("damaged relocations: one in section %q lies on no instruction that can take it", s.name)
	}
	s.sortSites()
	relocated := len(s.sites)
	for offset := uint64(0); offset < s.size(); offset += InstructionSize {
		i := s.at(offset)
		if !i.IsFunctionCall() && !i.IsFunctionAddress() {
			continue
		}
		if _, found := slices.BinarySearchFunc(s.sites[:relocated], offset, compareSite); !found {
			target := place{s.index, offset + uint64(i.Immediate()+1)*InstructionSize}
			s.sites = append(s.sites, site{offset: offset, target: target})
		}
	}
	s.sortSites()
	return nil
}

// sortSites keeps one site for each instruction.
func (s *section) sortSites() {
	slices.SortStableFunc(s.sites, func(a, b site) int { return compareSite(a, b.offset) })
	s.sites = slices.CompactFunc(s.sites, func(a, b site) bool { return a.offset == b.offset })
}

func (s *section) sitesOf(f *Function) []site {
	start, _ := slices.BinarySearchFunc(s.sites, f.Offset, compareSite)
	end, _ := slices.BinarySearchFunc(s.sites, f.end(), compareSite)
	return s.sites[start:end]
}

// addend returns how many bytes past its symbol a relocated instruction points.
func addend(i insn.Instruction, symbol *elf.Symbol) uint64 {
	distance, unit := uint64(i.Immediate()), uint64(1)
	if i.IsCall() {
		// A call counts instructions, from the one after it.
		distance, unit = distance+1, InstructionSize
	}
	// GNU as 2.40 repeats the value of a named symbol in the instruction.
	if distance == symbol.Value && elf.ST_TYPE(symbol.Info) != elf.STT_SECTION {
		return 0
	}
	return distance * unit
}

// link gives the functions of a section their references.
func (o *Object) link(s *section) error {
	for _, f := range s.functions {
		sites := s.sitesOf(f)
		f.References = make([]Reference, len(sites))
		for i, site := range sites {
			r, err := o.resolve(f, site, s.at(site.offset))
			if err != nil {
				return err
			}
			r.At = Index((site.offset - f.Offset) / InstructionSize)
			f.References[i] = r
		}
		slices.Sort(f.tableTargets)
		f.tableTargets = slices.Compact(f.tableTargets)
	}
	return nil
}

func (o *Object) resolve(f *Function, s site, i insn.Instruction) (Reference, error) {
	if s.symbol == nil || o.sections[s.target.section] != nil {
		return o.resolveCode(f, s), nil
	}
	home := o.file.SectionOf(s.symbol)
	switch {
	case s.symbol.Section == elf.SHN_UNDEF && s.symbol.Name != "":
		return Reference{Kind: ToExtern, Name: s.symbol.Name}, nil
	case i.IsCall(), home == nil && s.symbol.Section != elf.SHN_ABS && s.symbol.Section != elf.SHN_COMMON:
		return Reference{Kind: Broken}, nil
	case home != nil && home.Name == ".jumptables":
		kind, err := o.readJumpTable(f, home, s)
		return Reference{Kind: kind}, err
	}
	if home != nil && isMapSection(home.Name) {
		if number, found := o.mapAt(s.target); found {
			return Reference{Kind: ToMap, Target: number}, nil
		}
	}
	if id, found := o.helperPointers[s.target]; found {
		return Reference{Kind: ToHelperPointer, Target: id}, nil
	}
	return Reference{Kind: ToData, Section: s.target.section, Offset: s.target.offset}, nil
}

func (o *Object) resolveCode(f *Function, s site) Reference {
	callee := o.functionAt(s.target)
	if callee == nil {
		return Reference{Kind: Broken}
	}
	// Without its relocation, a call to a global function points at itself, and one to a static function
	// in another section points anywhere. Compilers relocate every call to a global program.
	if s.symbol == nil && (s.target.offset == s.offset || callee != f && callee.Global && callee.IsProgram()) {
		return Reference{Kind: Broken}
	}
	return Reference{Kind: ToFunction, Target: callee.Number}
}

// readJumpTable reads 8-byte offsets into the function's section. A table that has lost one is Broken.
func (o *Object) readJumpTable(f *Function, home *elf.Section, s site) (ReferenceKind, error) {
	const entrySize = 8
	size := min(cmp.Or(s.symbol.Size, home.Size), home.Size, elffile.MaxSectionSize)
	o.jumpEntries += size / entrySize
	if o.jumpEntries > maxJumpEntries {
		return Broken, fmt.Errorf("more jump-table entries than the limit of %d", maxJumpEntries)
	}
	table := make([]byte, size)
	n, err := o.file.Reader(home).ReadAt(table, int64(s.target.offset))
	if n == 0 && err != nil {
		return Broken, fmt.Errorf("a jump table of function %q lies outside its section", f.Name)
	}
	whole := n == len(table)
	for entry := range slices.Chunk(table[:n-n%entrySize], entrySize) {
		offset := o.file.ByteOrder.Uint64(entry) - f.Offset
		if target := offset / InstructionSize; target < uint64(f.Len()) {
			f.tableTargets = append(f.tableTargets, Index(target))
		}
		// A case that cannot happen may lead to the function's end.
		whole = whole && offset%InstructionSize == 0 && offset <= uint64(len(f.code))
	}
	// Without a size, the table runs on into those of other functions.
	if !whole && s.symbol.Size > 0 {
		return Broken, nil
	}
	return ToJumpTable, nil
}
