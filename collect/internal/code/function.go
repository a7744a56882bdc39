package code

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// InstructionSize is the size of an instruction slot in bytes.
const InstructionSize = insn.Size

// Index is the place of an instruction in its function.
type Index = model.InstructionIndex

// Function is the code under one symbol, or a stretch of code that has none.
type Function struct {
	Name string
	// Number is the function's place in [Object.Functions].
	Number       int
	Section      string
	SectionIndex elf.SectionIndex
	// Offset is that of the first byte within the section.
	Offset uint64
	Global bool
	// Hidden is the symbol's visibility. Untyped says that the symbol is not marked as a function.
	Hidden, Untyped bool
	// Uncovered says that the code lies outside every symbol.
	Uncovered bool
	// References are ordered by instruction.
	References []Reference

	named bool
	code  []byte
	// tableTargets holds the entries of all the jump tables that the function refers to, in order.
	tableTargets []Index
}

// InText reports whether the function is where compilers put those that were given no section.
func (f *Function) InText() bool {
	return f.Section == ".text" || strings.HasPrefix(f.Section, ".text.")
}

// IsProgram reports whether some loader takes the function for a program. Others may call it all the same.
func (f *Function) IsProgram() bool { return f.named && !f.InText() }

func (f *Function) end() uint64 { return f.Offset + uint64(len(f.code)) }

// Len returns the number of instruction slots.
func (f *Function) Len() Index { return Index(len(f.code) / InstructionSize) }

// Insn returns an instruction.
func (f *Function) Insn(i Index) insn.Instruction {
	return insn.Instruction(binary.LittleEndian.Uint64(f.code[int(i)*InstructionSize:]))
}

// ReferenceKind says what a [Reference] leads to.
type ReferenceKind uint8

// The kinds of reference.
const (
	// ToData is any symbol that is none of the others.
	ToData ReferenceKind = iota
	ToFunction
	// ToExtern is a symbol that the object does not define, such as a kfunc.
	ToExtern
	ToMap
	ToJumpTable
	// ToHelperPointer is a variable that holds a helper's number. At -O0, older libbpf headers call through these.
	ToHelperPointer
	// Broken is a call, or an address of code, that leads to no function.
	Broken
)

// Reference is what a call or a 64-bit load refers to.
type Reference struct {
	At   Index
	Kind ReferenceKind
	// Name is set for ToExtern.
	Name string
	// Target is a place in [Object.Functions] or in [Object.Maps], or the number of a helper.
	Target int
	// Section and Offset say which byte ToData points to.
	Section elf.SectionIndex
	Offset  uint64
}

// ReferenceAt returns what the instruction refers to, or nil.
func (f *Function) ReferenceAt(at Index) *Reference {
	i := sort.Search(len(f.References), func(i int) bool { return f.References[i].At >= at })
	if i == len(f.References) || f.References[i].At != at {
		return nil
	}
	return &f.References[i]
}

// Fingerprint identifies the function's code, whatever a linker has made of its references.
func (f *Function) Fingerprint() [sha256.Size]byte {
	masked := slices.Clone(f.code)
	for _, r := range f.References {
		clear(masked[int(r.At)*InstructionSize+4:][:4])
	}
	return sha256.Sum256(masked)
}
