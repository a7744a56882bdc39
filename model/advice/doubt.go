package advice

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// allowForDoubt turns the saving of a change into a bound if the object does not tell what will become of the
// slots that it bears on. Whatever is in doubt is then taken to leave the stack too, and so is a spill or more.
func (f *frame) allowForDoubt(c *change) {
	needs := f.needs([]*change{c})
	for _, r := range c.resizes {
		for _, p := range r.variable.places {
			if f.isInDoubt(p.slot, r.variable) || r.size == 0 && f.mayRegroup(p.slot, needs) {
				c.vacated = lists.AppendNew(c.vacated, p.slot)
			}
			for _, beside := range [...]slotIndex{p.slot - 1, p.slot + 1} {
				if beside >= 0 && int(beside) < len(f.slots) && f.slots[beside].isUnexplained() {
					c.vacated = lists.AppendNew(c.vacated, beside)
				}
			}
		}
	}
	// An edit in many places changes which values get registers.
	sweeping := len(c.resizes) > mostNamed && f.pressure.bytes >= leastSpilled
	if c.vacated != nil || c.doubtful || sweeping {
		c.UpTo, c.overhead, c.unspilled = true, 0, word
		if sweeping {
			c.unspilled = keptRegisters
		}
		c.Bytes = f.saving(c)
	}
}

// isInDoubt reports whether it is uncertain what a slot would need without a variable.
func (f *frame) isInDoubt(at slotIndex, v *variable) bool {
	s := f.slots[at].Slot
	// Without a declaration, there is no telling what else the bytes are used for.
	return v.Name == "" && !v.isPrinted() || s.SizeUnknown ||
		slices.ContainsFunc(s.Occupants, func(o model.Occupant) bool { return o.SizeBound != "" })
}

// mayRegroup reports whether a change leaves so much in a slot that it matters whether the compiler,
// which groups the variables afresh, merges that with another.
func (f *frame) mayRegroup(at slotIndex, needs []model.Bytes) bool {
	if needs[at] <= word || needs[at] >= f.slots[at].Bytes {
		return false
	}
	for other, need := range needs {
		if slotIndex(other) != at && need > word && f.slots[other].Kind == model.KindVariable {
			return true
		}
	}
	return false
}

// isUnexplained reports whether the bytes may be an unused part of the object beside them.
func (s *slot) isUnexplained() bool { return s.Slot != nil && s.Kind == model.KindUnknown }
