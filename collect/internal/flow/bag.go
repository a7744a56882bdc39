package flow

import "github.com/bpfstack/bpfstack/model/insn"

// tier is how much two states have in common. Each takes in the one before.
type tier int

const (
	// sameKinds have references of the same kinds in the same places.
	sameKinds tier = iota
	// sameTargets have the same references, and agree on lengths and indexes that are about to be used.
	sameTargets
	// sameWrites have written the same of the watched bytes, and have left the same loops.
	sameWrites
	sameValues
	tiers
)

// keys has a digest for each tier. A collision only merges two states.
type keys [tiers]hash

// limits says how many states a bag may hold before one that differs from them in some tier is merged all the same.
type limits [tiers]int

// sieve says what of a state may tell it from others.
type sieve struct {
	decisive insn.Registers
	// live has a bit for each slot of the state's own frame that may yet be read.
	live uint64
	// apart says that states are kept apart which differ in any way.
	apart bool
}

func (r *run) keysOf(s *state, by sieve) *keys {
	if s.keyed {
		return &s.keys
	}
	var k keys
	for i := range insn.FramePointer {
		if v := &s.registers[i]; v.isReference() {
			r.noteReference(&k, uint64(i), v)
		} else if v.is(single) && by.decisive.Has(i) {
			k[sameTargets] = k[sameTargets].add(uint64(i) + 1).add(uint64(v.n))
		}
	}
	for depth := 0; depth < len(s.frames) && r.Effort != Alone; depth++ {
		f, base := &s.frames[depth], uint64(depth+1)<<16
		for i := range f.kept {
			if f.kept[i].isReference() {
				r.noteReference(&k, base+1<<15+uint64(i), &f.kept[i])
			}
		}
		for i := range f.slots {
			if f.slots[i].isReference() {
				r.noteReference(&k, base+uint64(i), &f.slots[i].value)
			}
		}
		for i, watched := range r.hintsAt(depth).Watched {
			if watched != 0 && (depth < len(s.frames)-1 || isLive(by.live, i)) {
				k[sameWrites] = k[sameWrites].add(uint64(f.at(i).written&byteMask(watched)) + 1)
			}
		}
	}
	k[sameWrites] = k[sameWrites].add(s.left[0] ^ s.left[1] ^ s.left[2] ^ s.left[3])
	if place := uint64(0); by.apart && r.Width > 1 {
		for v := range s.values {
			place++
			if v.kind != unused && *v != (value{}) {
				k[sameValues] = k[sameValues].add(place).addValue(*v)
			}
		}
		k[sameValues] = k[sameValues].add(s.facts.held).add(s.facts.failed)
	}
	r.spend(s.size() / 2)
	s.keys, s.keyed = k, true
	return &s.keys
}

func (r *run) noteReference(k *keys, place uint64, v *value) {
	target := v.fixed
	if v.kind == mapRef && r.Effort != Alone {
		target = r.maps[target].like
	}
	k[sameKinds] = k[sameKinds].add(place<<16 | uint64(v.place)<<8 | uint64(v.kind))
	k[sameTargets] = k[sameTargets].add(uint64(target) + 1)
}

// bag is the states that are at one place, in the order in which they came.
type bag struct{ first *state }

// nearest returns the state of the bag that another is to be merged into, or nil if there is room for it.
// Of equals it is the last, so that the first stay as they are. Doomed states give way to the others.
func (r *run) nearest(b *bag, s *state, by sieve, room *limits) (found *state) {
	shared, count := tier(-1), 0
	for held := range b.all {
		common := tier(0)
		for ours, theirs := r.keysOf(s, by), r.keysOf(held, by); common < tiers && ours[common] == theirs[common]; {
			common++
		}
		count++
		if common >= shared {
			found, shared = held, common
		}
	}
	r.spend(count)
	if count == 0 || shared < tiers && count < room[shared] && !r.isFrugal() {
		return nil
	}
	return found
}

// outranks reports whether a bag has no use for a state, and first empties one that has no use for its own.
func (r *run) outranks(b *bag, s *state) bool {
	if b.first != nil && b.first.doomed && !s.doomed {
		r.empty(b)
	}
	return b.first != nil && s.doomed && !b.first.doomed
}

// put adds a state to a bag, which then owns it.
func (r *run) put(b *bag, s *state, by sieve) {
	s.keyed = false
	if r.outranks(b, s) {
		r.release(s)
	} else if into := r.nearest(b, s, by, &r.room); into == nil {
		b.append(s)
	} else {
		m := merger{run: r}
		m.absorb(into, s)
		r.release(s)
	}
}

func (b *bag) append(s *state) {
	last := &b.first
	for *last != nil {
		last = &(*last).next
	}
	*last, s.next = s, nil
}

// bagOf returns a bag of one state.
func bagOf(s *state) bag {
	s.next = nil
	return bag{s}
}

// all yields the states, which stay in the bag.
func (b *bag) all(yield func(*state) bool) {
	for s := b.first; s != nil && yield(s); {
		s = s.next
	}
}

// drain takes the states out one by one, and yields each.
func (b *bag) drain(yield func(*state) bool) {
	for s := b.first; s != nil; s = b.first {
		b.first = s.next
		if !yield(s) {
			return
		}
	}
}

func (r *run) empty(b *bag) {
	for s := range b.drain {
		r.release(s)
	}
}
