package scalar

import (
	"math"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model/dialect"
)

func TestJoinIsTheLeastUpperBound(t *testing.T) {
	s := newSampler(2)
	for range samples / 4 {
		a, x := s.number()
		b, y := s.number()
		c, _ := s.number()
		both := Join(a, b)
		least, most := both.Signed()
		for law, holds := range map[string]bool{
			"commutative": both == Join(b, a),
			"associative": Join(both, c) == Join(a, Join(b, c)),
			"idempotent":  Join(a, a) == a,
			"above both":  both.Contains(a) && both.Contains(b) && least <= min(x, y) && max(x, y) <= most,
			"the least":   c.Contains(both) == (c.Contains(a) && c.Contains(b)),
			"below Any":   Join(a, Any) == Any,
		} {
			if !holds {
				t.Fatalf("not %s with %v, %v and %v", law, a, b, c)
			}
		}
	}
}

func TestWideningContainsBothAndSoonEnds(t *testing.T) {
	s, stops := newSampler(3), []int64{-7, 16, 100}
	for range 300 {
		n, v := s.number()
		step, changes := oneOf(s, 1, -1, 8, s.value()), 0
		for range 300 {
			// The next value lies just outside, so that only widening can get ahead of it.
			least, most := n.Signed()
			v = oneOf(s, v+step, v*2, most+step, least-step)
			next := Widen(n, Constant(v), stops)
			if !next.Contains(n) || !next.Contains(Constant(v)) {
				t.Fatalf("%v and %d give %v", n, v, next)
			}
			if next != n {
				changes++
			}
			n = next
		}
		if changes > 24 {
			t.Fatalf("steps of %d took %d widenings", step, changes)
		}
	}
}

func TestWideningKeepsAStrideAndStopsAtTheNearestStop(t *testing.T) {
	for _, c := range []struct {
		old, next, least, most int64
		stops                  []int64
	}{
		{4, 12, 4, 100, []int64{8, 100, 200}},
		{4, 12, 4, math.MaxInt32, nil},
		{60, 52, 20, 60, []int64{-4, 20, 56}},
		{60, 52, 0, 60, []int64{-4}},
		{4, -4, math.MinInt32, 4, nil},
		{4, 4 + 1<<32, 4, math.MaxInt64, nil},
	} {
		n := Widen(Constant(c.old), Constant(c.next), c.stops)
		least, most := n.Signed()
		if known, bits := n.Bits(); least != c.least || most != c.most || known&7 != 7 || bits&7 != 4 {
			t.Errorf("%+v gives %v", c, n)
		}
	}
}

// withoutLongRanges forgets the ranges of more than half of all words. Whether a verifier with one range keeps such
// a range depends on what else it knows, so to know more can cost it one.
func withoutLongRanges(n Number) Number {
	n.wide, n.low = bounds[uint64]{short(n.wide.unsigned), short(n.wide.signed)},
		bounds[uint32]{short(n.low.unsigned), short(n.low.signed)}
	return n
}

func short[W word](s span[W]) span[W] {
	if s.size() >= signBit[W]() {
		return span[W]{}
	}
	return s
}

func TestFewerTraitsKnowNoMore(t *testing.T) {
	s, asked := newSampler(4), dialect.Since("5.10")
	dialects := slices.Collect(asked.Each())
	for range samples {
		one := oneOf(s, dialects...)
		few, more := (dialect.Set(s.Uint32()&s.Uint32())&asked | dialect.Only(one)).Traits()
		dst, x := s.number()
		src, y := s.number()
		i, branch, bytes := s.arithmetic(), s.branch(), oneOf[int64](s, 1, 2, 4)
		// A decided branch leaves a number as it is, where an open one would settle it.
		for range 3 {
			dst.settle(everyTrait)
			src.settle(everyTrait)
		}
		results := func(t dialect.Traits) [5]Number {
			edge, next := Compare(t, branch, dst, src)
			if !jumps(branch, x, y) {
				edge = next
			}
			return [...]Number{
				Calculate(t, i, false, dst, src), Move(t, dst, src), Truncate(t, dst, bytes), edge.Dst, edge.Src,
			}
		}
		for _, pair := range [][2]dialect.Traits{{few, one.Traits()}, {one.Traits(), more}} {
			if !pair[1].Has(dialect.MergesWideBounds) && (dst.wide.holdsTwoRanges() || src.wide.holdsTwoRanges()) {
				continue // To know more can cost such a verifier a bound too.
			}
			narrow := results(pair[1])
			for step, wide := range results(pair[0]) {
				if !pair[0].Has(dialect.KeepsTwoRanges) {
					wide = withoutLongRanges(wide)
				}
				if !wide.Contains(narrow[step]) {
					t.Fatalf("step %d (%#x, %#x, %d bytes) on\n%v and\n%v gives\n%v with %#x, but\n%v with %#x",
						step, i.Opcode(), branch.Opcode(), bytes, dst, src, wide, pair[0], narrow[step], pair[1])
				}
			}
		}
	}
}

func BenchmarkSteps(b *testing.B) {
	const add, multiply, above = 0x0f, 0x2f, 0x2d
	index, word := Signed(0, 63), Loaded(4, false)
	b.Run("join", func(b *testing.B) {
		for b.Loop() {
			Join(index, word)
		}
	})
	for _, release := range []string{"6.1.195", "6.12.122", "7.3"} {
		d, _ := dialect.Named(release)
		traits := d.Traits()
		for name, operands := range map[string][2]Number{
			"constants": {Constant(3), Constant(12)}, "index": {index, Constant(12)}, "word": {word, Constant(12)},
			"any": {Any, Constant(12)},
		} {
			for operation, step := range map[string]func(){
				"add":      func() { Calculate(traits, encode(add, 0, 0), false, operands[0], operands[1]) },
				"multiply": func() { Calculate(traits, encode(multiply, 0, 0), false, operands[0], operands[1]) },
				"compare":  func() { Compare(traits, encode(above, 0, 0), operands[0], operands[1]) },
			} {
				b.Run(release+"/"+operation+"/"+name, func(b *testing.B) {
					for b.Loop() {
						step()
					}
				})
			}
		}
	}
}
