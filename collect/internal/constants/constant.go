package constants

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/cilium/ebpf/btf"
)

// maxNesting bounds types within types.
const maxNesting = 64

// bitAddress counts bits as BTF does: within a byte, from the end that the byte order puts first.
type bitAddress int64

// Constant is one number that the loader may set.
type Constant struct {
	// Name is as --set takes it.
	Name string

	start  bitAddress
	width  int
	signed bool
	isBool bool
	enum   *btf.Enum
}

// Compare orders constants by name, and then by place.
func Compare(a, b Constant) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.start, b.start))
}

// limits returns the least and the greatest value. For 64 unsigned bits, the greatest stands for all above it too.
func (c Constant) limits() (least, most int64) {
	switch {
	case c.isBool:
		return 0, 1
	case c.signed:
		return -1 << (c.width - 1), 1<<(c.width-1) - 1
	case c.width == 64:
		return 0, math.MaxInt64
	}
	return 0, 1<<c.width - 1
}

// isWideUnsigned reports whether the constant has values that no int64 holds.
func (c Constant) isWideUnsigned() bool { return !c.signed && c.width == 64 }

func (c Constant) mask() uint64 { return math.MaxUint64 >> (64 - c.width) }

// number extends the constant's bits to 64.
func (c Constant) number(bits uint64) int64 {
	if c.signed {
		return int64(bits) << (64 - c.width) >> (64 - c.width)
	}
	return int64(bits)
}

func (c Constant) format(bits uint64) string {
	if c.signed {
		return strconv.FormatInt(c.number(bits), 10)
	}
	return strconv.FormatUint(bits, 10)
}

// part is a variable, or a member or an element at any depth.
type part struct {
	name  string
	start bitAddress
	bits  int64
	typ   btf.Type
}

func (v *variable) whole() part {
	p := part{name: v.name, start: bitAddress(v.address) * 8, bits: v.size * 8, typ: v.declared()}
	switch {
	case p.typ != nil:
	case v.size <= 8:
		p.typ = &btf.Int{Size: uint32(v.size)}
	default:
		p.typ = &btf.Array{Type: &btf.Int{Size: 1}, Nelems: uint32(v.size)}
	}
	return p
}

func (p part) holds(at bitAddress) bool { return p.start <= at && int64(at-p.start) < p.bits }

// constant returns the part if it is a number.
func (p part) constant() (Constant, bool) {
	c := Constant{Name: p.name, start: p.start, width: int(p.bits)}
	switch t := btf.UnderlyingType(p.typ).(type) {
	case *btf.Int:
		c.signed, c.isBool = t.Encoding&btf.Signed != 0, t.Encoding&btf.Bool != 0
	case *btf.Enum:
		c.signed, c.enum = t.Signed, t
	case *btf.Pointer:
	default:
		return Constant{}, false
	}
	return c, p.bits > 0 && p.bits <= 64
}

func membersOf(t btf.Type) []btf.Member {
	switch t := btf.UnderlyingType(t).(type) {
	case *btf.Struct:
		return t.Members
	case *btf.Union:
		return t.Members
	}
	return nil
}

func bitsIn(t btf.Type) int64 {
	size, _ := btf.Sizeof(t) // A type of no size holds no constant.
	return 8 * int64(size)
}

func (p part) unnamedMember(m btf.Member) part {
	inner := part{name: p.name, start: p.start + bitAddress(m.Offset), bits: int64(m.BitfieldSize), typ: m.Type}
	if inner.bits == 0 {
		inner.bits = bitsIn(m.Type)
	}
	return inner
}

func (p part) member(m btf.Member) part {
	inner := p.unnamedMember(m)
	if m.Name != "" {
		inner.name += "." + m.Name
	}
	return inner
}

func (p part) element(array *btf.Array, index int64) part {
	bits := bitsIn(array.Type)
	return part{fmt.Sprintf("%s[%d]", p.name, index), p.start + bitAddress(index*bits), bits, array.Type}
}

// constantAt returns the number that holds a bit. Of a union it takes the first member that does.
func (p part) constantAt(at bitAddress) (Constant, bool) {
	for range maxNesting {
		if c, ok := p.constant(); ok {
			return c, true
		}
		var inner part
		if array, ok := btf.As[*btf.Array](p.typ); ok && bitsIn(array.Type) > 0 {
			inner = p.element(array, int64(at-p.start)/bitsIn(array.Type))
		}
		for _, m := range membersOf(p.typ) {
			if inner.holds(at) || bitAddress(m.Offset) > at-p.start {
				break
			}
			if p.unnamedMember(m).holds(at) {
				inner = p.member(m)
			}
		}
		if !inner.holds(at) {
			break
		}
		p = inner
	}
	return Constant{}, false
}

// maxListedElements bounds how much of an array is listed among an object's constants.
const maxListedElements = 16

// list appends the numbers in a part while there is room, which each part that it looks at takes one of.
func (p part) list(to []Constant, room *int) []Constant {
	*room--
	if c, ok := p.constant(); ok {
		return append(to, c)
	}
	if array, ok := btf.As[*btf.Array](p.typ); ok {
		for index := int64(0); index < min(int64(array.Nelems), maxListedElements) && *room > 0; index++ {
			to = p.element(array, index).list(to, room)
		}
	}
	for _, m := range membersOf(p.typ) {
		if *room > 0 {
			to = p.member(m).list(to, room)
		}
	}
	return to
}
