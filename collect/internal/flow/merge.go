package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model/insn"
)

// merger joins one state into another.
type merger struct {
	*run
	// widens makes the bounds that move go on to the next of stops, so that a loop comes to an end.
	widens bool
	stops  []int64
	// chosenBy is a test of constants that tells the two states apart, or 0.
	chosenBy testID
	// partners holds, for each link of the first state, that of the second with which it is kept.
	partners [maxLinks + 1]uint8
	changed  bool
}

// absorb makes a state contain another too, and reports whether it has changed.
func (m *merger) absorb(s, other *state) bool {
	m.spend(s.size())
	m.chosenBy = s.facts.against(other.facts)
	for i := range s.registers[:insn.FramePointer] {
		m.joinInto(&s.registers[i], other.registers[i])
	}
	for depth := range s.frames {
		f, g := &s.frames[depth], &other.frames[depth]
		if len(f.kept)+len(g.kept) > 0 {
			for i, v := range g.keeps() {
				m.joinInto(&f.keeps()[i], v)
			}
		}
		f.grow(len(g.slots))
		g.grow(len(f.slots))
		for i := range f.slots {
			if ours, theirs := &f.slots[i], &g.slots[i]; *ours != *theirs || theirs.link != 0 {
				m.joinSlot(ours, *theirs)
			}
		}
	}
	s.way = m.commonWay(s.way, other.way)
	before := s.path
	s.facts = facts{s.facts.held & other.facts.held, s.facts.failed & other.facts.failed}
	s.walked = s.walked || other.walked
	s.join(&other.debts)
	m.Merged = m.Merged || m.changed
	return m.changed || s.path != before
}

func (m *merger) joinSlot(into *slot, other slot) {
	joined, changed := *into, m.changed
	joined.written, joined.touched, joined.zero = into.written&other.written, into.touched|other.touched,
		into.zero&other.zero
	m.joinInto(&joined.value, other.value)
	switch {
	case joined.leadsToStack():
		joined.width = slotSize
	case into.width != other.width:
		joined.value, joined.width = vague, 0
	}
	if into.zero != other.zero && joined.width == 0 {
		joined.value = vague
	}
	m.changed, *into = changed || joined != *into, joined
}

func (m *merger) joinInto(into *value, other value) {
	if *into == other && other.link == 0 {
		return
	}
	joined := m.join(into.unlinked(), other.unlinked())
	switch link := into.link; {
	case joined.kind == unused:
		joined.link = link
	case link != 0 && other.link != 0 && into.addend() == other.addend() && joined.kind == into.kind &&
		(m.partners[link] == 0 || m.partners[link] == other.link):
		joined.link, m.partners[link] = link, other.link
		if into.addend() != 0 {
			joined.fixed = into.fixed
		}
	case link != 0 || other.link != 0:
		joined = joined.with(blurred)
	}
	m.changed, *into = m.changed || joined != *into, joined
}

func (m *merger) join(a, b value) value {
	switch {
	case a == b:
		return a
	case a.kind == number && b.kind == number:
		return m.joinNumbers(a, b)
	case a.kind == lost || b.kind == lost || a.kind == stack && b.kind == stack && a.place != b.place:
		return value{tag: tag{kind: lost}}
	case a.kind == stack && b.kind == stack:
		return m.joinAddresses(a, b)
	case a.kind == stack:
		return a.with(orOther)
	case b.kind == stack:
		return b.with(orOther)
	case a.kind == mapRef && b.kind == mapRef && m.maps[a.fixed].like == m.maps[b.fixed].like:
		return reference(mapRef, int(m.maps[a.fixed].like))
	case a.kind == mapRef && b == constant(0), b.kind == mapRef && a == constant(0):
		// The kernel takes no null for a map, so the code tests for that first.
		return reference(mapRef, int(a.fixed+b.fixed))
	case a.kind == memory && (b.kind == memory || b == constant(0)), b.kind == memory && a == constant(0):
		return value{tag: tag{kind: memory, marks: orOther | blurred}}
	}
	return vague
}

func (m *merger) joinNumbers(a, b value) value {
	joined := a
	if a.n != b.n || a.is(single) != b.is(single) {
		joined = m.joinRanges(a, b, 0).with(blurred)
	}
	joined.marks |= (a.marks | b.marks) & (unsure | opaque | context | altered)
	joined.place = a.place
	if a.place != b.place || joined.is(blurred) {
		m.lose(a.carrier())
		m.lose(b.carrier())
	}
	if a.place != b.place {
		joined.place = 0
	}
	joined.marks, joined.fixed = joined.marks&^settled, 0
	if joined.is(single) || !a.isSettled() || !b.isSettled() {
		return joined
	}
	origin := a.origin()
	switch {
	case origin != 0 && origin != b.origin():
		origin = m.origins.loosened(origin)
	case origin != 0:
	case b.origin() != 0:
		origin = m.origins.loosened(b.origin())
	case m.chosenBy != 0:
		origin = m.origins.chosen(m.Tests[m.chosenBy-1])
	}
	return joined.with(settled).from(origin)
}

// joinRanges returns a range that holds that of a, and that of b with a distance added.
func (m *merger) joinRanges(a, b value, distance int64) value {
	if m.Effort == Alone {
		return value{}
	}
	x, y := m.numberOf(a), m.numberOf(b)
	if distance != 0 {
		y = scalar.Move(ideal, y, scalar.Constant(distance))
	}
	switch {
	case x.Contains(y):
		return m.valueOf(x)
	case !m.widens:
		return m.valueOf(scalar.Join(x, y))
	}
	wide := scalar.Widen(x, y, m.stops)
	if a.is(single|settled) && b.is(single|settled) {
		// This holds every value that the two stand for, though perhaps not all of their ranges.
		if tight := m.settledValue(wide); m.numberOf(tight).Contains(scalar.Join(x, y)) {
			return tight
		}
	}
	return m.valueOf(wide)
}

func (m *merger) joinAddresses(a, b value) value {
	if b.fixed < a.fixed && !m.widens {
		a, b = b, a
	}
	joined := a.with(b.marks &^ (single | settled))
	if a.fixed == b.fixed && a.n == b.n && a.is(single) == b.is(single) {
		joined.marks &^= settled &^ b.marks
		return joined
	}
	joined = joined.ranging(m.joinRanges(a, b, int64(b.fixed)-int64(a.fixed))).with(blurred | settled)
	if !a.is(single|settled) || !b.is(single|settled) {
		joined.marks &^= settled
	}
	return joined
}
