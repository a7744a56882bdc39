package flow

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
)

type kind uint8

const (
	// scalar is a number from lo to hi, or a pointer to anything but a frame.
	scalar kind = iota
	// lowHalf is a number of which only the low 32 bits are known: signed, they are from lo to hi.
	lowHalf
	// word is like lowHalf, with the high half zero. It is used only for a range around zero.
	word
	// highRange is an unsigned number from lo, which is positive, to hi, which is negative.
	highRange
	// pointer is an address from lo to hi bytes into a region.
	pointer
	// datum is an address from lo to hi in read-only data.
	datum
	// mapRef and funcRef hold the number of a map or a function in lo.
	mapRef
	funcRef
	// helperPointer is the address of a variable that holds a helperRef, whose lo is the number of a helper.
	helperPointer
	helperRef
	// several is one of the values in the set whose number is lo.
	several
)

// region is a frame: the function's own, or one of a caller that it has been given a pointer to.
type region uint8

const ownFrame region = 0

// The extremes stand for "no bound", and arithmetic leaves them as they are.
const noLow, noHigh = math.MinInt64, math.MaxInt64

// value is what is known of a register or a stack cell. With more than four fields
// the compiler would keep it in memory, which makes the whole analysis twice as slow.
type value struct {
	identity
	// anchor is a pointer's offset without its variable part: for an array element, about the array's start.
	// Of a number it gives the [origin], and of a datum that of its index.
	anchor int32
	lo, hi int64
}

type identity struct {
	kind   kind
	region region
	// link is shared by copies of one scalar, so that a test of one narrows them all. Zero links nothing.
	// That of a pointer is 0 or adrift.
	link uint8
	low  lowBits
}

func (i identity) packed() uint64 { return uint64(i.kind)<<40 | uint64(i.link)<<32 | uint64(i.low) }

// adrift marks a pointer whose offset is relocated.
const adrift = 1

// numbered returns a value that stands for a map, a function or a set.
func numbered(k kind, number int) value {
	return value{identity: identity{kind: k}, lo: int64(number), hi: int64(number)}
}

var unknown = value{lo: noLow, hi: noHigh}

func constant(n int64) value     { return value{lo: n, hi: n} }
func between(lo, hi int64) value { return value{lo: lo, hi: hi} }

// isUnknown is v == unknown. That would read both in full.
func (v *value) isUnknown() bool {
	return v.lo == noLow && v.hi == noHigh && v.anchor == 0 && v.identity == identity{}
}

func (v value) isExact() bool    { return v.lo == v.hi }
func (v value) isConstant() bool { return v.kind == scalar && v.lo == v.hi }

func (v value) appendKey(key []byte) []byte {
	key = binary.AppendUvarint(append(key, byte(v.kind), byte(v.region), v.link), uint64(v.low))
	return binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(key, int64(v.anchor)), v.lo), v.hi)
}

const hashPrime = 1099511628211

// addTo mixes the value's kind, range, link and bits into a hash.
func (v *value) addTo(sum uint64) uint64 {
	sum = (bits.RotateLeft64(sum, 29) ^ uint64(v.lo)) * hashPrime
	sum = (bits.RotateLeft64(sum, 29) ^ uint64(v.hi)) * hashPrime
	return (bits.RotateLeft64(sum, 29) ^ v.packed()) * hashPrime
}

// asScalar returns the range of a value that is no set, as a plain number.
func (v value) asScalar() value {
	switch v.kind {
	case scalar:
		return v.ranging(v.lo, v.hi)
	case word:
		return v.ranging(0, math.MaxUint32)
	case lowHalf, highRange:
		return v.ranging(noLow, noHigh)
	default:
		return unknown
	}
}

// fits reports whether v is a scalar that loses nothing when cut to width bits.
func (v value) fits(width int64) bool {
	return v.kind == scalar && v.lo >= 0 && v.hi>>width == 0
}

// allows reports, in the commonest cases, that joining another value to v would change nothing.
func (v *value) allows(other *value) bool {
	return *v == *other || v.isUnknown() && other.kind == scalar && other.anchor != relocated && other.low&flaws == 0
}

// hull returns the least range of a's kind that holds both.
func hull(a, b value) value {
	a.link, a.low = max(a.link, b.link), commonLow(a, b)
	a.anchor, a.lo, a.hi = min(a.anchor, b.anchor), min(a.lo, b.lo), max(a.hi, b.hi)
	if a.isExact() {
		a.low = 0
	}
	return a
}

// class orders values by kind, and then by region.
func (i identity) class() int { return int(i.kind)<<8 | int(i.region) }

func compareClasses(a, b value) int { return a.class() - b.class() }

func (v *value) compare(other *value) int {
	switch {
	case v.class() != other.class():
		return v.class() - other.class()
	case v.lo != other.lo:
		return cmp.Compare(v.lo, other.lo)
	case v.hi != other.hi:
		return cmp.Compare(v.hi, other.hi)
	case v.anchor != other.anchor:
		return cmp.Compare(v.anchor, other.anchor)
	}
	return cmp.Compare(v.packed(), other.packed())
}
