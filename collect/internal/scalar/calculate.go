package scalar

import (
	"math"
	"math/bits"

	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// Calculate returns what an [insn.Arithmetic] instruction leaves in its destination. If it takes an immediate,
// src is that as a [Constant].
func Calculate(t dialect.Traits, i insn.Instruction, bigEndian bool, dst, src Number) Number {
	operation, width := i.Operation(), i.Bits()
	switch operation {
	case insn.Move:
		return moved(t, i, src)
	case insn.Swap:
		return swapped(t, i, bigEndian, dst)
	case insn.Negate:
		if !t.Has(dialect.Negates) {
			return Any
		}
		operation, dst, src = insn.Subtract, Constant(0), dst
	}
	if !follows(t, operation, width, &src) {
		if width == 32 && src.knows(32) && t.Has(dialect.ClearsHighHalf) {
			return Loaded(4, false)
		}
		return Any
	}
	if operation == insn.Divide || operation == insn.Remainder {
		return divided(t, i, dst, src.bits.ones)
	}
	n := Number{bits: calculateBits(t, operation, width, dst.bits, src.bits)}
	if n.knows(64) {
		return Constant(int64(n.bits.ones))
	}
	if width == 32 {
		n.low = calculateBounds(t, operation, dst.low, src.low, n.bits)
		if isShift(operation) {
			n.low.boundByBits(t, n.bits)
		}
		n.clearHighHalf(t)
	} else {
		n.wide = calculateBounds(t, operation, dst.wide, src.wide, n.bits)
		if operation != insn.ShiftRight && operation != insn.ShiftRightSigned {
			n.low = calculateBounds(t, operation, dst.low, src.low, n.bits)
		}
		if operation == insn.ShiftLeft && src.bits.ones == 32 {
			n.wide.signed = raised(t, dst.low)
		}
	}
	return n.settled(t)
}

// settled is the number as an instruction leaves it. Parts at odds are on a path that no run takes.
func (n *Number) settled(t dialect.Traits) Number {
	n.settle(t)
	if n.isEmpty() {
		return Any
	}
	return *n
}

func isShift(operation insn.Operation) bool {
	return operation == insn.ShiftLeft || operation == insn.ShiftRight || operation == insn.ShiftRightSigned
}

// follows reports whether the verifier works out anything of an operation with some operand.
func follows(t dialect.Traits, operation insn.Operation, width int, src *Number) bool {
	switch operation {
	case insn.Add, insn.Subtract, insn.And:
		return true
	case insn.Or, insn.Xor, insn.Multiply:
		return src.knows(width) || t.Has(dialect.CombinesVariables)
	case insn.Divide, insn.Remainder:
		return src.knows(width) && t.Has(dialect.Divides)
	}
	return isShift(operation) && src.knows(width) && src.wide.unsigned.most() < uint64(width)
}

func calculateBits(t dialect.Traits, operation insn.Operation, width int, a, b pattern) pattern {
	a, b = a.cut(width), b.cut(width)
	switch by := int(b.ones & 63); operation {
	case insn.Add:
		a = a.plus(b, 0)
	case insn.Subtract:
		a = a.plus(b.inverted(), 1)
	case insn.Multiply:
		a = a.times(t, b)
	case insn.And:
		a = pattern{a.ones&b.ones | a.zeros() | b.zeros(), a.ones & b.ones}
	case insn.Or:
		a = pattern{a.ones | b.ones | a.zeros()&b.zeros(), a.ones | b.ones}
	case insn.Xor:
		a = pattern{a.known, a.ones ^ b.ones}.only(a.known & b.known)
	case insn.ShiftLeft:
		a = a.shiftedLeft(by)
	case insn.ShiftRight:
		a = pattern{^(^a.known >> by), a.ones >> by}
	default:
		unused := 64 - width
		a = pattern{uint64(int64(a.known<<unused) >> (unused + by)), uint64(int64(a.ones<<unused) >> (unused + by))}
	}
	return a.cut(width)
}

// calculateBounds is given the bits of the result.
func calculateBounds[W word](t dialect.Traits, operation insn.Operation, a, b bounds[W], p pattern) bounds[W] {
	s := between(W(p.ones), W(p.most()))
	switch by := b.unsigned.least & 63; operation {
	case insn.Add:
		return sum(t, a, b, 0)
	case insn.Subtract:
		return sum(t, a, b.inverted(), 1)
	case insn.Multiply:
		return product(t, a, b)
	case insn.And:
		s.room = max(a.unsigned.room, b.unsigned.room)
	case insn.Or:
		s.least = max(a.unsigned.least, b.unsigned.least)
	case insn.ShiftLeft:
		if a.unsigned.most() > signBit[W]()>>by {
			return bounds[W]{}
		}
		s = between(a.unsigned.least<<by, a.unsigned.most()<<by)
	case insn.ShiftRight:
		s = between(a.unsigned.least>>by, a.unsigned.most()>>by)
	case insn.ShiftRightSigned:
		least, most := a.signedEnds()
		return bounds[W]{signed: signedSpan[W](least>>by, most>>by)}
	default:
	}
	return bounds[W]{unsigned: s}
}

// raised returns the signed bounds of a low half that is shifted into the high one, as in an extension of its sign.
func raised(t dialect.Traits, low bounds[uint32]) span[uint64] {
	least, most := low.signedEnds()
	least, most = least<<32, most<<32
	if least < 0 && !t.Has(dialect.RaisesNegatives) {
		least = math.MinInt64
	}
	if most < 0 && !t.Has(dialect.RaisesNegatives) {
		most = math.MaxInt64
	}
	return signedSpan[uint64](least, most)
}

// sum adds a carry as well. That is 1 for a difference, which is the sum with an inverse.
func sum[W word](t dialect.Traits, a, b bounds[W], carry W) (total bounds[W]) {
	// add returns the carry out of the highest bit too.
	add := func(x, y W) (W, W) {
		z := x + y + carry
		return z, (x&y | (x|y)&^z) >> (widthOf[W]() - 1)
	}
	least, under := add(a.unsigned.least, b.unsigned.least)
	most, over := add(a.unsigned.most(), b.unsigned.most())
	if under == over && (over == carry || t.Has(dialect.WrapsSums)) {
		total.unsigned = between(least, most)
	}
	// Each term is half a turn up. So a sum that fits is between a half and one and a half turns.
	least, under = add(a.signed.least, b.signed.least)
	most, over = add(a.signed.most(), b.signed.most())
	if (under == 0) == (least >= signBit[W]()) && (over == 0) == (most >= signBit[W]()) {
		total.signed = between(least, most).flipped()
	}
	if t.Has(dialect.CountsOnCircle) {
		if x, y := a.shorterArc(), b.shorterArc(); x.more <= ^y.more {
			return total.on(arc[W]{x.first + y.first + carry, x.more + y.more})
		}
	}
	return total
}

func product[W word](t dialect.Traits, a, b bounds[W]) (p bounds[W]) {
	x, y := a.unsigned.most(), b.unsigned.most()
	aLeast, aMost := a.signedEnds()
	bLeast, bMost := b.signedEnds()
	small := max(x, y)>>(widthOf[W]()/2) == 0 && min(aLeast, bLeast) >= 0
	if !small && !t.Has(dialect.MultipliesAnyRange) {
		return p
	}
	if over, most := bits.Mul64(uint64(x), uint64(y)); over == 0 && most <= uint64(^W(0)) {
		p.unsigned = between(a.unsigned.least*b.unsigned.least, W(most))
	}
	if small {
		return p
	}
	least, most := int64(math.MaxInt64), int64(math.MinInt64)
	for _, corner := range [...][2]int64{{aLeast, bLeast}, {aLeast, bMost}, {aMost, bLeast}, {aMost, bMost}} {
		x, y := corner[0], corner[1]
		high, low := bits.Mul64(uint64(x), uint64(y))
		z := int64(low)
		if int64(high)-x>>63&y-y>>63&x != z>>63 || signedValue(W(z)) != z {
			return p
		}
		least, most = min(least, z), max(most, z)
	}
	p.signed = signedSpan[W](least, most)
	return p
}

func divided(t dialect.Traits, i insn.Instruction, dst Number, by uint64) Number {
	var n Number
	var unchanged bool
	if i.Bits() == 32 {
		n.low, unchanged = quotient(i, dst.low, uint32(by))
	} else {
		n.wide, unchanged = quotient(i, dst.wide, by)
	}
	if unchanged {
		n = dst
	}
	if i.Bits() == 32 {
		n.clearHighHalf(t)
	}
	return n.settled(t)
}

// quotient returns the bounds of a quotient or a remainder, or else that it is the dividend.
func quotient[W word](i insn.Instruction, a bounds[W], by W) (q bounds[W], unchanged bool) {
	remainder, signed := i.Operation() == insn.Remainder, i.Offset() == 1
	least, most := a.signedEnds()
	divisor := signedValue(by)
	switch {
	case by == 0:
		return exactly(by), remainder
	case !signed && remainder:
		return bounds[W]{unsigned: between(0, by-1)}, a.unsigned.most() < by
	case !signed:
		return bounds[W]{unsigned: between(a.unsigned.least/by, a.unsigned.most()/by)}, false
	case remainder:
		limit := max(divisor-1, ^divisor)
		if divisor == math.MinInt64 {
			limit = math.MaxInt64
		}
		from, to := -limit, limit
		if least >= 0 {
			from = 0
		} else if most <= 0 {
			to = 0
		}
		return bounds[W]{signed: signedSpan[W](from, to)}, -limit <= least && most <= limit
	case divisor == -1 && a.signed.least == 0 && least != most:
		return q, false // The least number is its own negative.
	}
	return bounds[W]{signed: signedSpan[W](min(least/divisor, most/divisor), max(least/divisor, most/divisor))}, false
}

// Move returns the variable part of a pointer's offset once a number has been added to the pointer.
func Move(t dialect.Traits, offset, by Number) Number {
	n := Number{wide: sum(t, offset.wide, by.wide, 0), bits: offset.bits.plus(by.bits, 0)}
	return n.settled(t)
}

// AtDistance returns what the kernel makes of a number that is linked to n, and differs from it by a constant.
func AtDistance(t dialect.Traits, n Number, distance int64) Number {
	by := Constant(distance)
	n = Number{sum(t, n.wide, by.wide, 0), sum(t, n.low, by.low, 0), n.bits.plus(by.bits, 0)}
	if t.Has(dialect.LinksDifferences) {
		return n.settled(t)
	}
	return n
}
