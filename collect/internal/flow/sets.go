package flow

import (
	"math"
	"slices"
)

// A set keeps this many numbers, or addresses in one region, apart. More become a range.
const maxAlternatives = 64

// A set forgets maps or functions when it holds more than this.
const maxReferences = 256

// sets interns the members of values of kind several, so that equal sets are equal values.
type sets struct {
	lists [][]value
	// numbers finds a list by its hash. Of lists with the same hash, the later ones take the next free keys.
	numbers map[uint64]int32
	// room is where the next lists go.
	room []value
	// gathered is a stack of the members of sets in the making.
	gathered []value
	// unions holds some of the latest results of [sets.union]. Each branch to one block brings much the same values.
	unions [1 << unionBits]struct{ a, b, union value }
}

const unionBits = 6

// members returns the values that v may be. None of them is a set.
func (s *sets) members(v value) []value {
	if v.kind == several {
		return s.lists[v.lo]
	}
	return []value{v}
}

func (s *sets) holds(v value, k kind) bool {
	if v.kind != several {
		return v.kind == k
	}
	return slices.ContainsFunc(s.lists[v.lo], func(member value) bool { return member.kind == k })
}

// areNumbers reports whether v is nothing but a number. In a set, those come first.
func (s *sets) areNumbers(v value) bool {
	members := s.members(v)
	return members[len(members)-1].kind < pointer
}

// isReference reports whether v may lead to a frame or a function, which the analysis must never lose.
func (s *sets) isReference(v value) bool {
	return v.kind != scalar && (s.holds(v, pointer) || s.holds(v, funcRef))
}

// asScalar returns the range of v as a number.
func (s *sets) asScalar(v value) value {
	if v.kind != several {
		return v.asScalar()
	}
	whole := s.lists[v.lo][0].asScalar()
	for _, member := range s.lists[v.lo][1:] {
		whole = hull(whole, member.asScalar())
	}
	return whole
}

func (s *sets) fits(v value, width int64) bool {
	return v.fits(width) || v.kind != scalar && s.asScalar(v).fits(width)
}

// join returns a value that may be either.
func (s *sets) join(a, b value) value {
	var joined value
	switch {
	case a == b:
		return a
	case a.kind == scalar && b.kind == scalar && (!a.isExact() || !b.isExact()):
		joined = hull(a, b)
	case a.kind < pointer && b.kind < pointer && a.kind != b.kind && (a.isOpen() || b.isOpen()):
		joined = hull(a.asScalar(), b.asScalar())
	case a.kind == several && b.isConstant() && slices.Contains(s.lists[a.lo], constant(b.lo)):
		joined = a
	default:
		joined = s.union(&a, &b)
	}
	return joined.sharedBy(a, b)
}

// union returns a value that has the members of two different ones.
func (s *sets) union(a, b *value) value {
	const spread = 0x9e3779b97f4a7c15
	known := &s.unions[(uint64(a.lo)*hashPrime+uint64(b.lo))*spread>>(64-unionBits)]
	if known.a != *a || known.b != *b {
		first := len(s.gathered)
		s.gathered = append(append(s.gathered, s.members(*a)...), s.members(*b)...)
		known.a, known.b, known.union = *a, *b, s.oneGathered(first)
	}
	return known.union
}

// isOpen reports whether a number is one beside which a finer kind of range is not worth keeping.
func (v value) isOpen() bool { return v.kind == highRange || v.lo == noLow && v.hi == noHigh }

// sharedBy gives a number the link and the origin that two others have in common.
func (v value) sharedBy(a, b value) value {
	if !v.isNumber() {
		return v
	}
	v.link, v.anchor = 0, 0
	switch {
	case a.isRelocated() || b.isRelocated():
		v.anchor = relocated
	case !a.isNumber() || !b.isNumber() || a.anchor != b.anchor:
	case a.link == b.link:
		v.link, v.anchor = a.link, a.anchor
	default:
		v.anchor = a.anchor
	}
	return v
}

// transform applies change to each member of v.
func (s *sets) transform(v value, change func(value) value) value {
	if v.kind != several {
		return change(v)
	}
	first := len(s.gathered)
	for _, member := range s.lists[v.lo] {
		changed := change(member)
		s.gathered = append(s.gathered, s.members(changed)...)
	}
	return s.oneGathered(first)
}

// oneGathered is [sets.oneOf] what has been gathered from a place on, which it takes off again.
func (s *sets) oneGathered(first int) value {
	v := s.oneOf(s.gathered[first:])
	s.gathered = s.gathered[:first]
	return v
}

// oneOf returns a value that may be any of the members, which it reorders.
func (s *sets) oneOf(members []value) value {
	members = condense(members, maxAlternatives)
	if len(members) == 1 {
		return members[0]
	}
	key := uint64(1)
	for i := range members {
		key = members[i].addTo(key)
	}
	for ; s.numbers[key] != 0; key++ {
		if number := int(s.numbers[key]) - 1; slices.Equal(s.lists[number], members) {
			return numbered(several, number)
		}
	}
	if cap(s.room)-len(s.room) < len(members) {
		s.room = make([]value, 0, len(members)+min(2*cap(s.room), maxRoom))
	}
	s.room = append(s.room, members...)
	s.lists = append(s.lists, slices.Clip(s.room[len(s.room)-len(members):]))
	s.numbers[key] = int32(len(s.lists))
	return numbered(several, len(s.lists)-1)
}

const maxRoom = 4096

// condense sorts members in place and leaves at most limit scalars, and as many pointers into each region.
func condense(members []value, limit int) []value {
	for i := range members {
		if members[i].isNumber() {
			members[i].link, members[i].anchor = 0, 0
		}
	}
	sortValues(members)
	members = slices.Compact(members)
	kept := members[:0]
	for end := 0; end < len(members); {
		start, first, exact := end, &members[end], true
		for ; end < len(members) && members[end].class() == first.class(); end++ {
			exact = exact && members[end].isExact()
		}
		switch count := end - start; {
		case first.kind < pointer && !exact, first.kind <= datum && count > limit:
			kept = append(kept, hullOf(members[start:end]))
		case count > maxReferences:
			return condense(append(append(kept, members[end:]...), unknown), limit)
		default:
			kept = append(kept, members[start:end]...)
		}
	}
	return kept
}

func hullOf(members []value) value {
	whole := members[0]
	for _, member := range members {
		whole = hull(whole, member)
	}
	return whole
}

// sortValues sorts a few by insertion, where they lie. Passing values to a comparison costs more than making it.
func sortValues(values []value) {
	if len(values) > 2*maxAlternatives {
		slices.SortFunc(values, func(a, b value) int { return a.compare(&b) })
		return
	}
	for i := 1; i < len(values); i++ {
		for j := i; j > 0 && values[j].compare(&values[j-1]) < 0; j-- {
			values[j], values[j-1] = values[j-1], values[j]
		}
	}
}

// widen is like join, but moves a bound that gives way so far that loops settle in a few rounds.
func (s *sets) widen(old, next value) value {
	joined := s.join(old, next)
	if joined == old || (joined.kind == scalar && joined.lo == old.lo && joined.hi == old.hi) {
		return joined
	}
	before := condense(slices.Clone(s.members(old)), 1)
	after := condense(slices.Clone(s.members(joined)), 1)
	for i := range after {
		v := &after[i]
		j, found := slices.BinarySearchFunc(before, *v, compareClasses)
		if !found || v.kind > datum {
			continue
		}
		if v.kind == highRange {
			*v = unknown
			continue
		}
		v.anchor = before[j].anchor
		if v.low != before[j].low || v.lo != before[j].lo || v.hi != before[j].hi {
			k := v.low.unpack()
			v.low = knownBits{k.trailing(), k.set}.low() | v.low&flaws
		}
		if v.lo < before[j].lo {
			v.lo = lowerStop(v.lo)
		}
		if v.hi > before[j].hi {
			v.hi = upperStop(v.hi)
		}
		if v.kind == lowHalf || v.kind == word {
			v.lo, v.hi = max(v.lo, math.MinInt32), min(v.hi, math.MaxInt32)
		}
	}
	return s.oneOf(after).sharedBy(joined, joined)
}

// farOffset is beyond any frame, yet leaves a 32-bit counter room to step without changing sign.
const farOffset = 1 << 30

func lowerStop(n int64) int64 {
	for _, stop := range [...]int64{0, -farOffset} {
		if n >= stop {
			return stop
		}
	}
	return noLow
}

func upperStop(n int64) int64 {
	for _, stop := range [...]int64{farOffset, math.MaxUint32} {
		if n <= stop {
			return stop
		}
	}
	return noHigh
}
