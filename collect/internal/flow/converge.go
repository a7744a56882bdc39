package flow

import (
	"iter"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// The kernel does not count the rounds of an iterator, a may_goto or a callback. At each such checkpoint it forgets
// every number that has changed since the pass before, unless it has had to rely on that number's bounds: to decide
// a branch, or as an index or a length. It walks the way out of the loop first, so reliance there always counts, and
// a run that finds out late is done again. Within the loop, only reliance on the path itself is sure to come in time.

// carrier is one more than a place in [carriers.carried].
type carrier uint8

type carrierSet [4]uint64

func (c *carrierSet) has(id carrier) bool { return c[id/64]>>(id%64)&1 != 0 }
func (c *carrierSet) add(id carrier)      { c[id/64] |= 1 << (id % 64) }
func (c *carrierSet) remove(id carrier)   { c[id/64] &^= 1 << (id % 64) }

// debts are what paths have done with the numbers that they took past a checkpoint.
type debts struct {
	// owed are those that some path has not relied on since, and left those that every path has taken out of the loop.
	owed, left carrierSet
}

func (d *debts) join(other *debts) {
	for i := range d.owed {
		d.owed[i], d.left[i] = d.owed[i]|other.owed[i], d.left[i]&other.left[i]
	}
}

// holder is a register or a slot at one checkpoint.
type holder struct {
	// checkpoint stands for the instruction and the calls that lead to it.
	checkpoint hash
	// place is a register's number in frame -1, and otherwise counts the frame's slots.
	frame, place int
}

// reliance is 0 for a number that the kernel has not relied on.
type reliance uint8

const (
	// perhaps says that it depends on the order of paths, or that the number was merged or mixed with others.
	perhaps reliance = iota + 1
	relied
)

// carriers follow the numbers that pass a checkpoint, to see which the kernel relies on.
type carriers struct {
	ids     map[holder]carrier
	carried []carried
	// stale says that a number was forgotten on grounds that have changed since.
	stale bool
}

type carried struct {
	reliance  reliance
	forgotten bool
	// from is what the number came from at an earlier checkpoint, which shares its fate. It is a lower carrier.
	from carrier
}

func (v value) carrier() carrier {
	if v.kind != number {
		return 0
	}
	return carrier(v.place)
}

func (v value) carriedBy(other value) value {
	if v.kind == number {
		v.place = uint8(other.carrier())
	}
	return v
}

// lineage yields a carrier and those that it comes from.
func (c *carriers) lineage(id carrier) iter.Seq2[carrier, *carried] {
	return func(yield func(carrier, *carried) bool) {
		for id != 0 && yield(id, &c.carried[id-1]) {
			id = c.carried[id-1].from
		}
	}
}

func (c *carriers) raise(known *carried, to reliance) {
	if known.reliance < to {
		known.reliance, c.stale = to, c.stale || known.forgotten
	}
}

func (c *carriers) relyOn(s *state, v value) {
	for id, known := range c.lineage(v.carrier()) {
		c.raise(known, perhaps)
		s.owed.remove(id)
		if s.left.has(id) {
			c.raise(known, relied)
		}
	}
}

// lose is for a number whose uses cannot all be told any more.
func (c *carriers) lose(id carrier) {
	for _, known := range c.lineage(id) {
		c.raise(known, perhaps)
	}
}

// derive gives a result the carrier of one of its operands.
func (c *carriers) derive(result, x, y value) value {
	if x.place != 0 && y.place != 0 && x.place != y.place {
		c.lose(min(x.carrier(), y.carrier()))
	}
	result.place = max(x.place, y.place)
	if result.place != 0 {
		return result.with(altered)
	}
	return result
}

func (c *carriers) comesFrom(v value, ancestor carrier) bool {
	for id := range c.lineage(v.carrier()) {
		if id == ancestor {
			return true
		}
	}
	return ancestor == 0
}

func (a *activation) carrierOf(h holder) carrier {
	if a.ids[h] == 0 && len(a.carried) < math.MaxUint8 && a.Effort != Alone {
		a.carried = append(a.carried, carried{})
		a.ids[h] = carrier(len(a.carried))
	}
	return a.ids[h]
}

func (a *activation) eachHolder(s *state, visit func(holder, *value)) {
	var here hash
	for _, caller := range a.active {
		here = here.add(uint64(caller.function.Number) + 1).add(uint64(caller.at))
	}
	a.spend(4 * s.size())
	for i := range s.registers[:insn.FramePointer] {
		if s.registers[i].kind == number {
			visit(holder{here, -1, i}, &s.registers[i])
		}
	}
	for depth := range s.frames {
		f := &s.frames[depth]
		for i := range f.kept {
			if f.kept[i].kind == number {
				visit(holder{here, depth, -1 - i}, &f.kept[i])
			}
		}
		for i := range f.slots {
			if f.slots[i].kind == number && f.slots[i].width > 0 {
				visit(holder{here, depth, i}, &f.slots[i].value)
			}
		}
	}
}

// earlier is what a holder had when states last passed its checkpoint.
type earlier struct {
	pass   int
	values []value
}

// mark notes the numbers with which states pass the current checkpoint, into the loop or out of it.
func (a *activation) mark(states bag, leaving bool) {
	a.passes++
	for s := range states.all {
		s.keyed = false
		a.eachHolder(s, func(h holder, v *value) {
			if v.is(opaque) && v.isUnbounded() {
				return
			}
			last, id := a.earlier[h], a.carrierOf(h)
			if last.pass == 0 {
				a.spend(newNumberCost)
			}
			if last.pass != a.passes {
				last = earlier{pass: a.passes}
			}
			if !slices.Contains(last.values, v.bare()) {
				last.values = append(last.values, v.bare())
			}
			a.earlier[h] = last
			if id == 0 || v.isUnbounded() && a.carried[id-1].forgotten {
				return
			}
			a.retag(v, id)
			s.owed.add(id)
			s.left.remove(id)
			if leaving {
				s.left.add(id)
			}
		})
	}
}

// retag has a number stand for its holder at the current checkpoint.
func (c *carriers) retag(v *value, id carrier) {
	if old, known := v.carrier(), &c.carried[id-1]; old < id && known.from == 0 {
		known.from = old
	} else if old != id && old != known.from {
		c.lose(old)
	}
	v.place, v.marks = uint8(id), v.marks&^altered
}

// forget does to a state what the kernel does at the current checkpoint, before another round.
func (a *activation) forget(s *state) {
	a.eachHolder(s, func(h holder, v *value) {
		last, id, known := a.earlier[h], a.ids[h], &carried{reliance: perhaps}
		if id != 0 {
			known = &a.carried[id-1]
		}
		if last.pass == 0 || v.isUnbounded() || known.reliance == relied || id != 0 && !s.owed.has(id) {
			return
		}
		// It may be the number that another path had, or another with the same range, which some tell apart if one
		// of the two has been copied. Where the loop is entered anew, the same code has made both.
		looksSame, isAnew := slices.Contains(last.values, v.bare()), last.pass != a.passes || s.left.has(id)
		byRange := v.is(single) || isAnew || a.every.Has(dialect.IgnoresLoneLinks)
		if looksSame && (len(last.values) == 1 && byRange || a.comesFrom(*v, id) && !v.is(altered)) {
			return
		}
		known.forgotten, *v = true, unbounded(v.marks&(unsure|opaque))
		if known.reliance == perhaps || looksSame {
			*v = v.with(blurred)
		}
	})
}

// converge takes the peers past the checkpoint of an iterator or a may_goto, and returns the copies that leave its
// loop, which forget nothing.
func (a *activation) converge() (leaving bag) {
	for s := range a.peers.all {
		leaving.append(a.clone(s))
		a.forget(s)
	}
	a.mark(leaving, true)
	a.mark(a.peers, false)
	return leaving
}
