package flow

import "slices"

const (
	// maxRounds is how many rounds of a loop are followed one by one: a byte at a time through the largest frame.
	maxRounds = MaxFrame + 64
	// widenAfter is how often a state at a loop's head is joined before it is widened.
	widenAfter = 2
)

// roomAtHead is small, since an address that walks along a buffer differs in every round.
var roomAtHead = limits{sameKinds: 8, sameTargets: 4, sameWrites: 4}

// loop is a loop of blocks, or the calls of a callback, from its entry until no round brings anything new.
type loop struct {
	// head and end are the positions of its first block and of the one after its last.
	head, end int32
	rounds    int
	// passed has the digests of the states that have begun a round by themselves, and merged holds the others.
	passed map[hash]bool
	merged bag
	// stops are the numbers, in order, at which a test may end the loop.
	stops []int64
}

// admit replaces the states that have come to a loop's head by those that must go round.
func (r *run) admit(l *loop, arrived *bag, by sieve) {
	var admitted bag
	var changed []*state
	l.rounds++
	for s := range arrived.drain {
		if by.apart && l.rounds < maxRounds && !r.isFrugal() {
			if digest := s.digest(); l.passed[digest] {
				r.release(s)
			} else {
				l.passed[digest] = true
				admitted.append(s)
			}
		} else if news := r.mergeAtHead(l, s, by); news != nil && !slices.Contains(changed, news) {
			changed = append(changed, news)
		}
	}
	for s := range l.merged.all {
		if slices.Contains(changed, s) {
			admitted.append(r.clone(s))
		}
	}
	*arrived = admitted
}

// mergeAtHead returns the state of the head that has taken s in, or nil if it held that already.
func (r *run) mergeAtHead(l *loop, s *state, by sieve) *state {
	s.keyed = false
	if r.outranks(&l.merged, s) {
		r.release(s)
		return nil
	}
	into := r.nearest(&l.merged, s, by, &roomAtHead)
	if into == nil {
		l.merged.append(s)
		return s
	}
	defer r.release(s)
	m := merger{run: r, widens: into.merges >= widenAfter, stops: l.stops}
	if !m.absorb(into, s) {
		return nil
	}
	into.merges = min(into.merges+1, widenAfter)
	return into
}

// maxStops bounds the rounds that widening takes.
const maxStops = 24

func (l *loop) stopAt(n int64) {
	for _, stop := range [...]int64{n - 1, n, n + 1} {
		if at, found := slices.BinarySearch(l.stops, stop); !found && len(l.stops) < maxStops {
			l.stops = slices.Insert(l.stops, at, stop)
		}
	}
}

// digest stands for all of a state.
func (s *state) digest() hash {
	h := hash(len(s.frames)).add(s.facts.held).add(s.facts.failed)
	for i := range s.owed {
		h = h.add(s.owed[i]).add(s.left[i])
	}
	for v := range s.values {
		h = h.add(1)
		if v.kind != unused {
			h = h.addValue(*v)
		}
	}
	for depth := range s.frames {
		for _, c := range s.frames[depth].slots {
			h = h.add(uint64(c.width) | uint64(c.written)<<8 | uint64(c.touched)<<16 | uint64(c.zero)<<24)
		}
		h = h.add(uint64(depth))
	}
	return h
}
