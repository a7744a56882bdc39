package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// mostSharing bounds the slots that are compared with each other.
const mostSharing = 32

// narrowScopes offers to let the largest variables of several slots share the largest of those slots.
// Compilers overlap variables by scope, not by use, and only when they optimise.
func (f *frame) narrowScopes() {
	if f.function.Unoptimized {
		return
	}
	var heads []*variable
	for _, v := range f.variables {
		if len(heads) < mostSharing && canNarrow(v) && f.slots[v.places[0].slot].variables[0] == v {
			heads = append(heads, v)
		}
	}
	for len(heads) > 1 {
		group := f.sharers(heads)
		if len(group) > 1 && f.offer(f.narrowing(group), 2*word) {
			heads = slices.DeleteFunc(heads, func(v *variable) bool { return slices.Contains(group, v) })
		} else {
			heads = heads[1:]
		}
	}
}

// canNarrow leaves out what is too small to be worth a block, and what is in use for longer than its bytes are.
func canNarrow(v *variable) bool {
	return v.Name != "" && v.Library == "" && v.Size >= 2*word && len(v.places) == 1 && v.isWhole() &&
		!isVerifierObject(v.Type) && !v.isPrinted() && !slices.ContainsFunc(v.feeds, outlivesCall)
}

// sharers returns the first of the variables, and those of the rest that could join it in its slot.
func (f *frame) sharers(heads []*variable) []*variable {
	host := heads[0]
	home := &f.slots[host.places[0].slot]
	group := []*variable{host}
	var taken []model.Interval
	for i := range home.Slot.Occupants {
		taken = append(taken, home.Slot.Occupants[i].Live...)
	}
	taken = lifetime.Merge(taken)
	for _, guest := range heads[1:] {
		if len(group) == mostNamed || guest.Size > home.Bytes || !f.frees(guest) ||
			slices.ContainsFunc(group, func(member *variable) bool { return !scopesMeet(member, guest) }) {
			continue
		}
		var live []model.Interval
		for _, o := range guest.copies {
			live = append(live, o.Live...)
		}
		if len(live) > 0 && len(taken) > 0 && !lifetime.Overlap(taken, lifetime.Merge(live)) {
			group, taken = append(group, guest), lifetime.Merge(append(taken, live...))
		}
	}
	return group
}

// frees reports whether a word or more of the variable's slot is there for it alone.
func (f *frame) frees(v *variable) bool {
	s := &f.slots[v.places[0].slot]
	rest := s.floor
	if len(s.variables) > 1 {
		rest = max(rest, s.variables[1].Size)
	}
	return s.Bytes-rest >= word
}

// scopesMeet reports whether one variable is declared within the scope of the other. Otherwise
// they are in separate blocks already, and something else keeps them apart, such as a label.
func scopesMeet(x, y *variable) bool {
	encloses := func(outer, inner *variable) bool {
		// The inlined calls tell as much for a saved report that has no blocks.
		calls := len(outer.Inlined)
		return calls <= len(inner.Inlined) && slices.Equal(outer.Inlined, inner.Inlined[:calls]) &&
			outer.Block.Contains(inner.Block)
	}
	return encloses(x, y) || encloses(y, x)
}

func (f *frame) narrowing(group []*variable) *change {
	host := group[0].places[0].slot
	c := changeTo(model.AdviceNarrowScope, group)
	for _, v := range group[1:] {
		c.resizes = append(c.resizes, resize{v, v.Size, host})
	}
	for _, v := range group {
		// The scope of anything else in the slot may be wider than its use too, and stand in the way.
		others := len(f.slots[v.places[0].slot].Slot.Occupants) > len(v.copies)
		c.UpTo = c.UpTo || others ||
			slices.ContainsFunc(v.copies, func(o *model.Occupant) bool { return o.LiveUncertain })
	}
	// The outermost declaration is the first to narrow.
	group = slices.Clone(group)
	slices.SortStableFunc(group, func(x, y *variable) int {
		return cmp.Or(cmp.Compare(len(x.Inlined), len(y.Inlined)), cmp.Compare(x.Line, y.Line))
	})
	c.Subject, c.Position = subjectOf(group), group[0].Position
	c.Message = fmt.Sprintf("Declare %s in %s: they are never live together, so they can share one slot.",
		listOf(labelsOf(group)), f.words.Blocks)
	return c
}
