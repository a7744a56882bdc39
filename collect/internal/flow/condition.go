package flow

import (
	"math"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

type relation uint8

const (
	unrelated relation = iota
	equal
	unequal
	less
	lessOrEqual
	sharesBits
	sharesNoBits
)

// condition is what holds between a jump's two operands on one of its edges.
// It is grouped into four fields for the same reason as a [value].
type condition struct {
	comparison
	width int64
	// trims says that inequality takes a number off the end of a range.
	trims bool
	settledOperands
}

type comparison struct {
	relation relation
	// swapped says that the relation is of the second operand to the first.
	swapped, signed bool
}

// settledOperands says which operands the kernel knows exactly, though we may not.
type settledOperands struct{ firstSettled, secondSettled bool }

// comparisons is by the high half of a jump's opcode.
var comparisons = [16]comparison{
	asm.JEq >> 4: {relation: equal}, asm.JNE >> 4: {relation: unequal}, asm.JSet >> 4: {relation: sharesBits},
	asm.JLT >> 4: {relation: less}, asm.JLE >> 4: {relation: lessOrEqual},
	asm.JGT >> 4: {relation: less, swapped: true}, asm.JGE >> 4: {relation: lessOrEqual, swapped: true},
	asm.JSLT >> 4: {relation: less, signed: true}, asm.JSLE >> 4: {relation: lessOrEqual, signed: true},
	asm.JSGT >> 4: {less, true, true}, asm.JSGE >> 4: {lessOrEqual, true, true},
}

// conditionOf returns what holds where a jump is taken.
func conditionOf(insn code.Instruction) condition {
	c := condition{comparison: comparisons[insn.JumpOp()>>4], width: 64}
	if insn.Class() == asm.Jump32Class {
		c.width = 32
	}
	return c
}

// negated returns what holds on the other edge.
func (c condition) negated() condition {
	c.relation, c.swapped = opposite[c.relation], !c.swapped
	return c
}

var opposite = [...]relation{
	equal: unequal, unequal: equal, less: lessOrEqual, lessOrEqual: less,
	sharesBits: sharesNoBits, sharesNoBits: sharesBits,
}

// reversed returns the same condition for the operands in the other order.
func (c condition) reversed() condition {
	c.swapped = !c.swapped
	return c
}

func intersect(v, with value) value {
	v.lo, v.hi = max(v.lo, with.lo), min(v.hi, with.hi)
	return v
}

func (v value) isEmpty() bool { return v.lo > v.hi }

// span is a range in the order in which a comparison sees numbers, from 0 up.
type span struct{ lo, hi uint64 }

// bias moves the numbers that the comparison sees into the order of a span, and back.
func (c condition) bias() uint64 {
	if c.signed {
		return 1 << 63
	}
	return 0
}

// view returns what the comparison sees of a number.
func (c condition) view(v value) span {
	switch {
	case v.fits(31):
		return span{uint64(v.lo) ^ c.bias(), uint64(v.hi) ^ c.bias()}
	case v.kind == highRange && c.width == 64 && !c.signed:
		return span{uint64(v.lo), uint64(v.hi)}
	case c.width == 32 && (v.kind == lowHalf || v.kind == word):
	default:
		v = v.asScalar()
	}
	if c.signed {
		v = signed(v, c.width)
	} else {
		v = unsigned(v, c.width)
	}
	if seen := (span{uint64(v.lo) ^ c.bias(), uint64(v.hi) ^ c.bias()}); seen.lo <= seen.hi {
		return seen
	}
	return span{0, math.MaxUint64}
}

// relate narrows a to the numbers that stand in the relation to some of b, and reports false if none does.
func (c condition) relate(a, b span) (span, bool) {
	switch strict := c.relation == less; {
	case c.relation == equal:
		a = span{max(a.lo, b.lo), min(a.hi, b.hi)}
	case c.relation == unequal && b.lo == b.hi && a == b:
		return a, false
	case c.relation == unequal && b.lo == b.hi && c.trims && a.lo == b.lo:
		a.lo++
	case c.relation == unequal && b.lo == b.hi && c.trims && a.hi == b.lo:
		a.hi--
	case c.relation == unequal:
	case strict && (c.swapped && b.lo == math.MaxUint64 || !c.swapped && b.hi == 0):
		return a, false
	case strict && c.swapped:
		a.lo = max(a.lo, b.lo+1)
	case strict:
		a.hi = min(a.hi, b.hi-1)
	case c.swapped:
		a.lo = max(a.lo, b.lo)
	default:
		a.hi = min(a.hi, b.hi)
	}
	return a, a.lo <= a.hi
}

// narrow returns what a number can be where the condition holds between it and another, and false if nothing.
func (c condition) narrow(v, other value) (value, bool) {
	if c.relation >= sharesBits {
		return c.narrowBits(v, other)
	}
	if c.relation == unrelated {
		return v, true
	}
	if c.relation <= unequal {
		// Either view will do for these, and a range around zero is whole only in the signed one.
		c.signed = v.kind != highRange && v.lo < 0 && (v.lo != noLow || v.hi != noHigh)
	}
	if c.trims && c.relation <= unequal && c.mustDiffer(v, other) {
		// An edge that is certain teaches the verifier nothing.
		return v, c.relation == unequal
	}
	before := c.view(v)
	seen, possible := c.relate(before, c.view(other))
	if !possible || seen == before {
		return v, possible
	}
	low := v.low
	narrowed := c.restrict(v, int64(seen.lo^c.bias()), int64(seen.hi^c.bias()))
	switch {
	case narrowed.kind == highRange:
		return narrowed, true
	case narrowed.isEmpty():
		return v, false
	case narrowed.kind == word:
		return narrowed.keepingIdentity(zeroExtend(narrowed)), true
	case narrowed.kind == scalar && (!c.firstSettled || !c.secondSettled) && narrowed.isAtOdds(low):
		// No number gets here, but the verifier walks on, with bounds that it gives up.
		narrowed.low = 0
		return narrowed.keepingIdentity(unknown), true
	case narrowed.isExact():
		narrowed.low = 0
	case narrowed.kind == scalar:
		narrowed = narrowed.refined(knownBits{})
	}
	return narrowed, true
}

func (c condition) mustDiffer(a, b value) bool {
	k := bitsOf(a.asScalar())
	k.known &= math.MaxUint64 >> (64 - c.width)
	return k.contradicts(bitsOf(b.asScalar()))
}

// restrict narrows a whole register to the range from lo to hi of the bits that the jump looked at.
func (c condition) restrict(v value, lo, hi int64) value {
	seen := between(lo, hi)
	switch {
	case c.width == 64 && seen.isEmpty():
		return v.keepingIdentity(beyondSign(v, lo, hi))
	case c.width == 64 && v.kind == highRange:
		return v.keepingIdentity(seen)
	case c.width == 64 && v.kind == scalar:
		return intersect(v, seen)
	case c.width == 64 && v.kind == word && lo >= 0 && hi <= math.MaxUint32,
		c.width == 64 && v.kind == lowHalf && lo >= math.MinInt32 && hi <= math.MaxInt32:
		v = intersect(v, signed(seen, 32))
		if v.kind == lowHalf {
			v.kind = scalar
		}
		return v
	case c.width == 64 && v.kind == word:
		return intersect(v, signed(intersect(v.asScalar(), seen), 32))
	case c.width == 64:
		return v
	case v.kind == lowHalf || v.kind == word || v.kind == scalar && v.lo >= math.MinInt32 && v.hi <= math.MaxInt32:
		return intersect(v, signed(seen, 32))
	case v.fits(32) && lo < 0 && hi >= 0:
		return v.keepingIdentity(value{identity: identity{kind: word}, lo: lo, hi: hi})
	case v.fits(32):
		return intersect(v, unsigned(seen, 32))
	case v.kind == scalar && uint64(v.hi-v.lo) <= math.MaxUint32:
		return v
	}
	half := signed(seen, 32)
	half.kind = lowHalf
	return v.keepingIdentity(half)
}

// beyondSign narrows a number to an unsigned range that starts below the sign bit and ends above it.
func beyondSign(v value, lo, hi int64) value {
	switch {
	case v.kind == highRange || v.kind == scalar && v.lo == noLow && v.hi == noHigh:
		return value{identity: identity{kind: highRange}, lo: lo, hi: hi}
	case v.kind == scalar && v.hi < lo:
		return between(v.lo, min(v.hi, hi))
	case v.kind == scalar && v.lo > hi:
		return between(max(v.lo, lo), v.hi)
	}
	return v
}

// keepingIdentity returns a narrower account of v, with v's link, origin and low bits.
func (v value) keepingIdentity(narrowed value) value {
	v.kind, v.lo, v.hi = narrowed.kind, narrowed.lo, narrowed.hi
	switch {
	case v.isExact():
		v.low = 0
	case v.kind == lowHalf || v.kind == word:
		v.low = v.low.cut(32)
	}
	return v
}

func (c condition) narrowBits(v, other value) (value, bool) {
	if !other.isConstant() {
		return v, true
	}
	mask, k := uint64(other.lo)&(math.MaxUint64>>(64-c.width)), bitsOf(v.asScalar())
	learnt := knownBits{known: mask}
	switch {
	case c.relation == sharesNoBits && k.set&mask != 0, c.relation == sharesBits && mask&^k.clear() == 0:
		return v, false
	case v.kind != scalar, c.relation == sharesBits && mask&(mask-1) != 0:
		return v, true
	case c.relation == sharesBits:
		learnt.set = mask
	}
	return v.refined(learnt), true
}
