// Package ctype describes the types of a program, whichever debug format they came from, and
// answers questions about them.
//
// A collector builds a graph of [Type] values and hands it to [NewSet], which checks it and works
// out sizes, alignments and holes. [Set.Ask] gives an [Answer] for an exporter to render.
//
// This package serves the bpfstack command, and may change in any release.
package ctype

import (
	"strconv"

	"github.com/bpfstack/bpfstack/model"
)

// Kind says what sort of type a [Type] is.
type Kind string

// The kinds of type. That of a struct, union, enum or typedef is its keyword.
const (
	// Base is an integer, a floating-point number or void.
	Base    Kind = "base"
	Struct  Kind = "struct"
	Union   Kind = "union"
	Enum    Kind = "enum"
	Typedef Kind = "typedef"
	// Qualifier is const, volatile, restrict or _Atomic, as its name says.
	Qualifier Kind = "qualifier"
	// Pointer is also a C++ reference. Its name is its sign: "*", "&" or "&&".
	Pointer  Kind = "pointer"
	Array    Kind = "array"
	Function Kind = "function"
)

// Bits is a position or a length in bits.
type Bits int64

// BitsOf converts a size.
func BitsOf(size model.Bytes) Bits { return Bits(size) * 8 }

// Bytes returns the whole bytes in b.
func (b Bits) Bytes() model.Bytes { return model.Bytes(b / 8) }

// Type is a node of the graph of types.
type Type struct {
	Kind Kind
	Name string
	// Label, if set, is written in place of all that C would spell.
	Label string
	// Size is left to [NewSet] for a typedef, a qualifier and an array.
	Size model.Bytes
	// ForcedAlign is the value of an aligned attribute, or zero.
	ForcedAlign model.Bytes
	// Incomplete marks a struct, union or enum that is declared but not defined.
	Incomplete bool
	// Partial marks a C++ class with a virtual base, which has no fixed place and is not among Members.
	Partial bool
	// Vector marks an array that is aligned as a whole.
	Vector bool
	// Target is what a typedef, qualifier, pointer or array refers to, or what a function returns.
	Target *Type
	// Count is the length of an array.
	Count       int64
	Members     []Member
	Enumerators []Enumerator
	Parameters  []*Type
	Variadic    bool

	// The rest is worked out by [NewSet]. A collector may set the Align of a base type or an enum.

	Align model.Bytes
	// Packed says that the members lie closer than their types allow.
	Packed bool
	// padding follows the last member. bitPadding is the unused end of the last bit field's storage unit.
	padding    model.Bytes
	bitPadding Bits

	// Unsized says that Size is unknown, mostly because the file leaves out a definition.
	// C++ compilers do that even for a type that is held by value.
	Unsized bool

	// inferredAlign is apart from Align, so that one guess does not lead to another in the types around.
	inferredAlign model.Bytes
	// height is the number of levels that the type holds by value, and zero until it is measured.
	height int
}

// Member is a field of a struct or union.
type Member struct {
	Name string
	Type *Type
	// Start counts from the start of the struct or union.
	Start Bits
	// BitSize is zero unless the member is a bit field.
	BitSize Bits
	// PlacedByUnit marks a bit field whose stated offset is that of its storage unit, as before DWARF 4.
	PlacedByUnit bool
	// ForcedAlign is the value of an aligned attribute, or zero.
	ForcedAlign model.Bytes
	// Inherited marks a C++ base class.
	Inherited bool

	// Hole and BitHole are the gap before the next member, as [NewSet] finds it. What lies in the
	// storage unit of a bit field is in BitHole, and the rest in Hole.
	Hole    model.Bytes
	BitHole Bits
}

// Enumerator is a constant of an enum.
type Enumerator struct {
	Name string
	// Value is in two's complement where Signed.
	Value  uint64
	Signed bool
}

// Decimal returns the value as text.
func (e Enumerator) Decimal() string {
	if e.Signed {
		return strconv.FormatInt(int64(e.Value), 10)
	}
	return strconv.FormatUint(e.Value, 10)
}

// HasMembers reports whether t is a struct or a union.
func (t *Type) HasMembers() bool { return t.Kind == Struct || t.Kind == Union }

// IsNamed reports whether the spelling of t is its name, whatever it is made of.
func (t *Type) IsNamed() bool {
	return t.Label != "" || t.Kind == Base || t.Kind == Typedef || t.Name != "" && (t.HasMembers() || t.Kind == Enum)
}

// hasBody reports whether t is a struct, union or enum that is defined.
func (t *Type) hasBody() bool { return (t.HasMembers() || t.Kind == Enum) && !t.Incomplete }

// Underlying returns t without its typedefs and qualifiers.
func (t *Type) Underlying() *Type {
	for t.Kind == Typedef || t.Kind == Qualifier {
		t = t.Target
	}
	return t
}

// Offset returns where the member starts, or the storage unit in which a bit field starts.
func (m *Member) Offset() model.Bytes {
	if unit := m.Type.Size; m.BitSize > 0 && unit > 0 {
		return m.Start.Bytes() / unit * unit
	}
	return m.Start.Bytes()
}

// BitOffset returns how far a bit field lies from Offset.
func (m *Member) BitOffset() Bits { return m.Start - BitsOf(m.Offset()) }

// end returns the first bit after the member.
func (m *Member) end() Bits {
	if m.BitSize > 0 {
		return m.Start + m.BitSize
	}
	return m.Start + BitsOf(m.Type.Size)
}
