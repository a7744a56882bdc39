package flow

// merger combines the values that paths bring together, and notes whether that changed any.
type merger struct {
	sets    *sets
	manner  manner
	changed bool
}

// manner says how much a merge gives up, so that a loop settles.
type manner uint8

const (
	joining manner = iota
	// widening moves a bound that gives way to the next of a few stops.
	widening
	// dropping widens addresses, and forgets a number that changes.
	dropping
)

func (m *merger) merge(v, with *value) {
	old := *v
	if m.manner == joining {
		*v = m.sets.join(old, *with)
	} else {
		*v = m.sets.widen(old, *with)
	}
	if *v == old {
		return
	}
	m.changed = true
	if m.manner == dropping && m.sets.areNumbers(*v) {
		*v = v.keepingIdentity(unknown)
		v.low &= flaws
	}
}

// absorb makes s allow for other too, and reports whether that changed it. Of the registers it merges those named.
func (s *state) absorb(other *state, registers registerSet, m merger) (changed bool) {
	m.changed = other.unwritten&^s.unwritten != 0 || s.doomed && !other.doomed
	s.unwritten, s.doomed = s.unwritten|other.unwritten, s.doomed && other.doomed
	for ; registers != 0; registers &= registers - 1 {
		if i := registers.first(); !s.registers[i].allows(&other.registers[i]) {
			m.merge(&s.registers[i], &other.registers[i])
		}
	}
	kept, rest, shared := 0, other.cells, 0
	for i := range s.cells {
		c := &s.cells[i]
		for len(rest) > 0 && rest[0].place() < c.place() {
			rest = rest[1:]
		}
		switch {
		case len(rest) > 0 && rest[0].place() == c.place() && rest[0].width == c.width:
			if !c.value.allows(&rest[0].value) {
				m.merge(&c.value, &rest[0].value)
			}
			rest, shared = rest[1:], shared+1
		case c.value.isPlain():
			m.changed = true
			continue
		default:
			m.merge(&c.value, &unknown)
		}
		if c.value.isUnknown() {
			continue
		}
		if kept != i {
			s.cells[kept] = *c
		}
		kept++
	}
	s.cells = s.cells[:kept]
	if shared == len(other.cells) {
		return m.changed
	}
	for i := range other.cells {
		if c := &other.cells[i]; c.value.kind != scalar && m.sets.isReference(c.value) {
			s.admit(c, &m)
		}
	}
	return m.changed
}

// admit adds the cell's value to those that its place may hold.
func (s *state) admit(c *cell, m *merger) {
	if own := s.cellAt(c); own != nil && own.width == c.width {
		m.merge(&own.value, &c.value)
		return
	}
	added := cell{c.region, c.width, c.offset, unknown}
	m.merge(&added.value, &c.value)
	s.put(added, int64(c.offset), int64(c.offset)+int64(c.width))
}
