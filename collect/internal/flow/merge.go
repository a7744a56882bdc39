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
	kept, next := 0, 0
	for i := range s.cells {
		c := &s.cells[i]
		for next < len(other.cells) && other.cells[next].place() < c.place() {
			next++
		}
		shared := next < len(other.cells) &&
			other.cells[next].place() == c.place() && other.cells[next].width == c.width
		switch {
		case shared && c.value.allows(&other.cells[next].value):
		case shared:
			m.merge(&c.value, &other.cells[next].value)
		case c.value.isPlain():
			m.changed = true
			continue
		default:
			m.merge(&c.value, &unknown)
		}
		if c.value != unknown {
			s.cells[kept] = *c
			kept++
		}
	}
	s.cells = s.cells[:kept]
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
	s.overwrite(c.region, int64(c.offset), int64(c.offset)+int64(c.width), added)
}
