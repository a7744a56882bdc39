package code

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model/insn"
)

// cutFunctions divides all code into functions: by their symbols, at the calls within them, and around them.
func (o *Object) cutFunctions(sections []*section) error {
	if err := o.findSymbols(); err != nil {
		return err
	}
	for _, s := range sections {
		for _, site := range s.sites {
			if home := o.sections[site.target.section]; home != nil && site.target.offset%InstructionSize == 0 {
				home.landings = append(home.landings, site.target.offset)
			}
		}
	}
	var total uint64
	for _, s := range sections {
		s.sortFunctions()
		s.dropLabels()
		s.extendUnsized()
		for _, f := range s.functions {
			total += uint64(f.Len())
		}
		if total > maxInstructions {
			return errTooMuchCode
		}
		s.functions = slices.Concat(s.functions, s.uncovered(), s.splitAtInnerCalls())
		s.sortFunctions()
		for _, f := range s.functions {
			f.Number = len(o.Functions)
			o.Functions = append(o.Functions, f)
		}
	}
	return nil
}

func (s *section) sortFunctions() {
	slices.SortStableFunc(s.functions, func(a, b *Function) int { return cmp.Compare(a.Offset, b.Offset) })
}

func (s *section) function(start, end uint64) *Function {
	end -= end % InstructionSize
	return &Function{Section: s.name, SectionIndex: s.index, Offset: start, code: s.code[start:end]}
}

// unnamed returns a function from each bound to the next.
func (s *section) unnamed(bounds []uint64) []*Function {
	var functions []*Function
	for i, start := range bounds[:len(bounds)-1] {
		f := s.function(start, bounds[i+1])
		f.Name = fmt.Sprintf("%s+%#x", s.name, start)
		functions = append(functions, f)
	}
	return functions
}

// uncovered returns the code that lies in no named function, cut wherever a site lands.
func (s *section) uncovered() []*Function {
	slices.Sort(s.landings)
	s.landings = slices.Compact(s.landings)
	var functions []*Function
	var start uint64
	addUpTo := func(end uint64) {
		for start < end && isFiller(s.at(start)) {
			start += InstructionSize
		}
		if start < end {
			first, _ := slices.BinarySearch(s.landings, start+1)
			last, _ := slices.BinarySearch(s.landings, end)
			functions = append(functions,
				s.unnamed(slices.Concat([]uint64{start}, s.landings[first:last], []uint64{end}))...)
		}
	}
	for _, f := range s.functions {
		addUpTo(f.Offset)
		start = max(start, f.end())
	}
	addUpTo(s.size())
	for _, f := range functions {
		f.Uncovered = true
	}
	return functions
}

// splitAtInnerCalls ends a function where it calls into itself, as the kernel does, and returns the parts after that.
func (s *section) splitAtInnerCalls() []*Function {
	var parts []*Function
	for _, f := range s.functions {
		var cuts []uint64
		for _, site := range s.sitesOf(f) {
			to := site.target
			if to.section == s.index && to.offset > f.Offset && to.offset < f.end() && to.offset%InstructionSize == 0 {
				cuts = append(cuts, to.offset)
			}
		}
		if len(cuts) == 0 {
			continue
		}
		slices.Sort(cuts)
		inner := s.unnamed(append(slices.Compact(cuts), f.end()))
		head := s.function(f.Offset, cuts[0])
		// Otherwise the distance is no distance, but what a lost relocation has left behind.
		if head.isClosed() && !slices.ContainsFunc(inner, func(part *Function) bool { return !part.isClosed() }) {
			f.code, parts = head.code, append(parts, inner...)
		}
	}
	return parts
}

// isFiller reports whether a slot is what linkers and assemblers align with: no opcode, or a jump to the next slot.
func isFiller(i insn.Instruction) bool {
	return i.Opcode() == 0 || i.Kind() == insn.Jump && !i.IsLong() && i == insn.Instruction(i.Opcode())
}

// stopsBefore reports whether the instruction in front of a byte, filler aside, never goes on to it.
func (s *section) stopsBefore(offset uint64) bool {
	for offset > InstructionSize && isFiller(s.at(offset-InstructionSize)) {
		offset -= InstructionSize
	}
	previous := Function{code: s.code[offset-InstructionSize : offset]}
	return !previous.jumpAt(0).fallsThrough
}

// isClosed reports whether control leaves the function only by returning.
func (f *Function) isClosed() bool {
	for at := range f.Len() {
		if j := f.jumpAt(at); j.direct && !f.holds(j.target) || j.fallsThrough && at == f.Len()-1 {
			return false
		}
	}
	return true
}
