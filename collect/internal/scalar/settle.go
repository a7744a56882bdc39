package scalar

import (
	"math"

	"github.com/bpfstack/bpfstack/model/dialect"
)

// settle has the parts of a number tell on each other, as the verifier does after most steps. It stops where the
// verifier does, which may be short of all that follows.
func (n *Number) settle(t dialect.Traits) {
	if n.isEmpty() || *n == Any {
		return
	}
	if !t.Has(dialect.MergesWideBounds) && n.wide.signed != n.wide.unsigned.flipped() {
		n.preferLowHalf(t | dialect.KeepsTwoRanges)
	}
	n.boundByBits(t)
	if t.Has(dialect.RelatesHalves) {
		for range 2 {
			before := *n
			n.boundLowHalf(t)
			n.boundByLowHalf(t)
			if *n == before {
				break
			}
		}
	}
	n.wide.reconcile(t)
	n.low.reconcile(t)
	if n.isEmpty() {
		return
	}
	whole := prefix(n.wide.unsigned)
	if !t.Has(dialect.TakesLowBitsFromRange) {
		whole = whole.only(highHalf)
	}
	n.bits = n.bits.meet(whole).meet(prefix(n.low.unsigned))
	n.boundByBits(t)
}

func (n *Number) boundByBits(t dialect.Traits) {
	n.low.boundByBits(t, n.bits)
	n.wide.boundByBits(t, n.bits)
	n.findLoneValue(t)
}

// findLoneValue makes a constant of a number whose bounds hold one word that fits its bits. Like the kernel, it may
// also do so where they hold none.
func (n *Number) findLoneValue(t dialect.Traits) {
	if !t.Has(dialect.FindsLoneValue) {
		return
	}
	s := n.wide.unsigned
	if t.Has(dialect.CountsOnCircle) && n.wide.isEmpty() {
		s = span[uint64]{}
	}
	first := n.bits.atLeast(s.least)
	alone := first <= max(s.least, s.most()) && n.bits.atLeast(first+1) > s.most()
	if alone || first != s.least && first == n.bits.most() {
		*n = Constant(int64(first))
	}
}

func (b *bounds[W]) boundByBits(t dialect.Traits, p pattern) {
	set, one, circle := boundsOf[W](p), !t.Has(dialect.KeepsTwoRanges), t.Has(dialect.CountsOnCircle)
	// With one range there is a choice, and an open sign bit makes it the signed one.
	if one && set.unsigned.straddles() {
		set.unsigned = span[W]{}
	}
	if circle {
		b.reconcile(t)
	}
	*b = b.meet(set)
	if circle || one && b.holdsTwoRanges() {
		b.reconcile(t)
	}
}

func fitsInWord(least, most int64) bool { return least >= math.MinInt32 && most <= math.MaxInt32 }

// preferLowHalf gives a number of 31 bits the bounds of its low half. Those are drawn from each wide range alone, so
// what follows only from both is lost.
func (n *Number) preferLowHalf(t dialect.Traits) {
	merged := *n
	merged.boundByBits(t)
	merged.boundLowHalf(t)
	merged.wide.reconcile(t)
	if least, most := merged.low.signedEnds(); least >= 0 && !merged.isEmpty() && fitsInWord(merged.Signed()) {
		n.wide = merged.wide.join(bounds[uint64]{between(uint64(least), uint64(most)), signedSpan[uint64](least, most)})
	}
}

// boundLowHalf draws on the wide bounds, where they are less than a turn of the low half apart.
func (n *Number) boundLowHalf(t dialect.Traits) {
	for _, s := range [...]span[uint64]{n.wide.unsigned, n.wide.signed} {
		switch a := (arc[uint32]{uint32(s.least), uint32(s.size())}); {
		case s.size() >= math.MaxUint32:
		case t.Has(dialect.CountsOnCircle):
			n.low = n.low.on(a)
		default:
			n.low = n.low.meet(bounds[uint32]{}.on(a))
		}
	}
	n.low.reconcile(t)
}

// boundByLowHalf moves the ends of the wide bounds to where their low halves are within the low bounds.
func (n *Number) boundByLowHalf(t dialect.Traits) {
	n.wide.reconcile(t)
	if n.isEmpty() {
		return
	}
	w := &n.wide
	// With one range, the other is no more than a view of it.
	signed := t.Has(dialect.KeepsTwoRanges) || w.signed.size() < w.unsigned.size()
	unsigned := t.Has(dialect.KeepsTwoRanges) || !signed
	if unsigned {
		w.unsigned = withLowHalf(t, w.unsigned, n.low)
	}
	if signed {
		w.signed = withLowHalf(t, w.signed, n.low)
	}
	least, most := w.signedEnds()
	if lowLeast, lowMost := n.low.signedEnds(); lowLeast >= 0 && fitsInWord(least, most) {
		w.signed = w.signed.meet(signedSpan[uint64](lowLeast, lowMost))
	}
	w.reconcile(t)
}

func withLowHalf(t dialect.Traits, s span[uint64], low bounds[uint32]) span[uint64] {
	if t.Has(dialect.CountsOnCircle) {
		return trimmed(trimmed(s, low.unsignedArc()), low.signedArc())
	}
	return s.meet(span[uint64]{
		s.least&highHalf | uint64(low.unsigned.least), s.room&highHalf | uint64(low.unsigned.room),
	})
}

// clearHighHalf makes the number its low half.
func (n *Number) clearHighHalf(t dialect.Traits) {
	if t.Has(dialect.CountsOnCircle) || !t.Has(dialect.KeepsTwoRanges) && n.low.holdsTwoRanges() {
		n.low.reconcile(t)
	}
	least, most := n.low.signedEnds()
	if least < 0 {
		least, most = 0, math.MaxUint32
	}
	n.wide = bounds[uint64]{
		between(uint64(n.low.unsigned.least), uint64(n.low.unsigned.most())), signedSpan[uint64](least, most),
	}
	n.bits = n.bits.cut(32)
}

// copyLowHalf replaces the low bounds with the wide ones, where those fit in 32 bits.
func (n *Number) copyLowHalf() {
	n.low = bounds[uint32]{}
	if least, most := n.wide.signedEnds(); fitsInWord(least, most) {
		n.low.signed = signedSpan[uint32](least, most)
	}
	if s := n.wide.unsigned; s.most() <= math.MaxUint32 {
		n.low.unsigned = span[uint32]{uint32(s.least), uint32(s.room)}
	}
}
