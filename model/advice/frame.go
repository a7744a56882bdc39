package advice

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/wording"
)

const (
	// word is the size of a register, to which frames are rounded.
	word model.Bytes = 8
	// mostStudied bounds the variables of one frame that are studied, largest first.
	mostStudied = 256
)

// slotIndex is a place in [frame.slots].
type slotIndex int

const noSlot slotIndex = -1

// frame is one function's slots, reduced to what a change can affect.
type frame struct {
	function *model.Function
	words    wording.Techniques
	slots    []slot
	// variables are ordered by size, largest first.
	variables []*variable
	pressure  pressure
	changes   []*change
	// rooms remembers [frame.roomAt], so that the time of a search does not grow with the occupants.
	rooms map[model.InstructionIndex]room
}

type slot struct {
	model.Share
	// floor is what the slot needs for the occupants that are not among the variables.
	floor model.Bytes
	// variables are ordered by size, largest first.
	variables []*variable
}

// newFrame gives no slots for a function that is missing, or whose frame has no size.
func newFrame(function *model.Function, words wording.Techniques) *frame {
	f := &frame{function: function, words: words, rooms: map[model.InstructionIndex]room{}}
	if function == nil || function.Frame == model.UnknownFrame {
		return f
	}
	declared := map[declaration]*variable{}
	for i, share := range function.Shares() {
		s := slot{Share: share}
		switch {
		case share.Kind == model.KindPadding:
			// Laying out again brings back the padding that alignment to a word or less asks for.
			s.floor = share.Bytes / word * word
		case share.Slot == nil || len(share.Slot.Occupants) == 0:
			s.floor = share.Bytes
		default:
			s.floor = f.gather(share.Slot, slotIndex(i), declared)
		}
		f.slots = append(f.slots, s)
	}
	slices.SortStableFunc(f.variables, func(x, y *variable) int { return cmp.Compare(y.Size, x.Size) })
	for i, v := range f.variables {
		v.index = i
		for _, p := range v.places {
			if s := &f.slots[p.slot]; i < mostStudied {
				s.variables = append(s.variables, v)
			} else {
				s.floor = max(s.floor, p.extent)
			}
		}
	}
	f.variables = f.variables[:min(len(f.variables), mostStudied)]
	f.pressure = newPressure(f.slots)
	return f
}

// gather adds a slot's objects to the variables, and returns the bytes that its other occupants need.
func (f *frame) gather(s *model.Slot, at slotIndex, declared map[declaration]*variable) (floor model.Bytes) {
	for i := range s.Occupants {
		o := &s.Occupants[i]
		extent := model.Bytes(o.Offset-s.Offset) + o.Size
		if isInitializer(s, o) {
			continue
		} else if !isStudied(o) {
			floor = max(floor, extent)
			continue
		}
		key := declarationOf(f.function, o)
		v := declared[key]
		if v == nil {
			v = &variable{Occupant: o, declaration: key}
			declared[key], f.variables = v, append(f.variables, v)
		}
		v.addCopy(o, place{at, extent})
	}
	return floor
}

// isInitializer reports whether an occupant is an unnamed one that only fills a variable of its slot.
// Rust's debug info starts a variable only after the statement that fills it.
func isInitializer(s *model.Slot, part *model.Occupant) bool {
	if part.Name != "" || !part.InRust() {
		return false
	}
	for i := range s.Occupants {
		if o := &s.Occupants[i]; o.Kind == model.KindVariable && isStudied(o) &&
			lineOf(o) == lineOf(part) && o.Library == part.Library &&
			o.Offset <= part.Offset && part.Offset.Add(part.Size) <= o.Offset.Add(o.Size) {
			return o != part
		}
	}
	return false
}

// saving returns how much smaller the frame is after all the changes.
func (f *frame) saving(changes ...*change) model.Bytes {
	return f.savingWithin(f.function.Frame.Bytes(), changes...)
}

// savingWithin is the saving where only the top depth bytes count, because the code that uses the rest is dead.
func (f *frame) savingWithin(depth model.Bytes, changes ...*change) model.Bytes {
	count := 0
	for top := model.Bytes(0); count < len(f.slots) && top < depth; count++ {
		top += f.slots[count].Bytes
	}
	return min(max(f.layOut(count, nil)-f.layOut(count, changes), 0), depth)
}

// layOut returns the size of the first count slots after the changes.
func (f *frame) layOut(count int, changes []*change) model.Bytes {
	var size, overhead, unspilled model.Bytes
	for _, c := range changes {
		overhead, unspilled = overhead+c.overhead, unspilled+c.unspilled
	}
	for i, need := range f.needs(changes)[:count] {
		s := &f.slots[i]
		if s.Kind == model.KindSpill && unspilled >= word {
			unspilled -= word
		} else if need > 0 {
			size = (size + min(need, s.Bytes)).RoundUp(s.alignment())
		}
	}
	return size.RoundUp(word) + overhead
}

// needs returns the size of each slot after the changes, which is that of the largest of what stays in it.
func (f *frame) needs(changes []*change) []model.Bytes {
	needs := lists.Map(f.slots, func(s slot) model.Bytes { return s.floor })
	after := lists.Map(f.variables, func(v *variable) resize { return resize{v, v.Size, noSlot} })
	for _, c := range changes {
		for _, r := range c.resizes {
			now := &after[r.variable.index]
			now.size, now.host = min(now.size, r.size), max(now.host, r.host)
		}
	}
	for _, r := range after {
		if r.host != noSlot {
			needs[r.host] = max(needs[r.host], r.size)
		} else if r.size > 0 {
			for _, p := range r.variable.places {
				needs[p.slot] = max(needs[p.slot], p.extent-(r.variable.Size-r.size))
			}
		}
	}
	for _, c := range changes {
		for _, at := range c.vacated {
			needs[at] = 0
		}
	}
	return needs
}

// alignment is the most, up to a word, that the slot's offset allows.
func (s *slot) alignment() model.Bytes {
	if s.Slot == nil {
		return 1
	}
	offset := model.Bytes(s.Slot.Offset) | word
	return offset & -offset
}

// slotsOnlyFor returns the slots whose occupants are all of a sort.
func (f *frame) slotsOnlyFor(is func(*model.Occupant) bool) (found []slotIndex) {
	for i, s := range f.slots {
		if s.Slot != nil && len(s.Slot.Occupants) > 0 &&
			!slices.ContainsFunc(s.Slot.Occupants, func(o model.Occupant) bool { return !is(&o) }) {
			found = append(found, slotIndex(i))
		}
	}
	return found
}

// changesWithin returns the changes that save something of the top depth bytes.
func (f *frame) changesWithin(depth model.Bytes) []*change {
	return lists.Filter(f.changes, func(c *change) bool {
		return depth >= f.function.Frame.Bytes() || f.savingWithin(depth, c) > 0
	})
}

// offer works out a change's saving, and keeps the change if that is at least least.
func (f *frame) offer(c *change, least model.Bytes) bool {
	c.Function, c.Bytes = f.function.ID, f.saving(c)
	if c.Bytes < least {
		return false
	}
	likely := c.Bytes
	f.allowForDoubt(c)
	c.expect(likely)
	if c.Line == 0 {
		c.Position = f.function.Position
	}
	f.changes = append(f.changes, c)
	return true
}
