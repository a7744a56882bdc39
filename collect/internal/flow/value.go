package flow

import "math/bits"

type kind uint8

const (
	// number is also any pointer that is none of the others, and is then opaque.
	number kind = iota
	// unused is what no instruction reads any more. It keeps its link, which some kernels still count.
	unused
	// memory is a pointer to a map's value or the like, which holds only numbers. With orOther it may be null.
	memory
	// datum is an address in read-only data.
	datum
	// helperPointer is the address of a variable that holds a helperRef.
	helperPointer

	// The rest are references.
	helperRef
	mapRef
	functionRef
	stack
	// lost may be an address anywhere in any frame.
	lost
)

type marks uint8

const (
	// single says that n is the number itself, and not its place in a table.
	single marks = 1 << iota
	blurred
	settled
	// relocated rests on what CO-RE patches, and machine on the number of CPUs.
	relocated
	machine
	// opaque is a number that may be a pointer, whose tests the kernel need not decide.
	opaque
	// orOther is an address that is something else on other paths.
	orOther
	// astray is a stack address that has been added to a number.
	astray

	// A number has other uses for those two. context may be what the program was given, and altered has been worked
	// out from its carrier.
	context, altered = astray, orOther

	// unsure are the marks that pass to whatever is worked out from a value.
	unsure = blurred | relocated | machine
)

// value is what is known of a register or a spill. The zero value is a number of which the kernel knows nothing.
// It has no pointer and few fields, so that the compiler keeps it in registers and states are cheap to copy.
type value struct {
	tag
	// fixed is a stack address's offset without its variable part, or the number of a map, a function or a helper.
	// Of a settled number or a datum it is the origin, and of another number what was added since it was linked.
	fixed int32
	// n is a number, the variable part of a stack address, or the address of a datum.
	n int64
}

type tag struct {
	kind  kind
	marks marks
	// place is the frame of a stack address. For a number it is the [carrier] that it comes from, or 0.
	place uint8
	// link is shared by copies. Zero links nothing.
	link uint8
}

var (
	anything = unbounded(opaque)
	// vague stands where we know less than the kernel may.
	vague = unbounded(opaque | blurred)
)

// unbounded returns a number with no range.
func unbounded(with marks) value { return value{tag: tag{marks: with}} }

func constant(n int64) value { return value{tag: tag{marks: single}, n: n} }

func reference(k kind, to int) value { return value{tag: tag{kind: k}, fixed: int32(to)} }

func (v value) is(some marks) bool { return v.marks&some != 0 }
func (v value) isReference() bool  { return v.kind >= helperRef }
func (v value) leadsToStack() bool { return v.kind >= stack }

// isConstant reports whether the kernel has one and the same number here on every path.
func (v value) isConstant() bool {
	return v.kind == number && v.marks&(single|opaque|relocated) == single
}

func (v value) isSettled() bool { return v.kind == number && v.is(settled) || v.isConstant() }

// bare returns a number's range alone.
func (v value) bare() value { return value{tag: tag{marks: v.marks & single}, n: v.n} }

func (v value) isUnbounded() bool { return v.kind == number && v.bare() == value{} }

func (v value) origin() originID {
	if v.kind == datum || v.kind == number && v.is(settled) {
		return originID(v.fixed)
	}
	return 0
}

// addend returns by how much a number differs from those that it is linked to.
func (v value) addend() int64 {
	if v.kind == number && !v.is(settled) {
		return int64(v.fixed)
	}
	return 0
}

func (v value) unlinked() value {
	v.link = 0
	if v.addend() != 0 {
		v.fixed = 0
	}
	return v
}

func (v value) with(more marks) value {
	v.marks |= more
	return v
}

// asNumber returns a number as it is, and for anything else, what arithmetic can make of it.
func (v value) asNumber() value {
	if v.kind == number {
		return v
	}
	return anything.with(v.marks & unsure)
}

// hash is a running digest.
type hash uint64

func (h hash) add(n uint64) hash {
	return hash((bits.RotateLeft64(uint64(h), 27) ^ n) * 0x9e3779b97f4a7c15)
}

func (h hash) addValue(v value) hash {
	tags := uint64(v.kind) | uint64(v.marks)<<8 | uint64(v.place)<<16 | uint64(v.link)<<24
	return h.add(tags | uint64(uint32(v.fixed))<<32).add(uint64(v.n))
}
