package advice

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
	"github.com/bpfstack/bpfstack/model/lists"
)

// pressure says how many of a frame's spills are live at each instruction. Spills take turns in their slots,
// so it is the most that are live at once, and not their number, that sets the size of the frame.
type pressure struct {
	// bytes is the size of the spill slots.
	bytes  model.Bytes
	spills []*model.Occupant
	// turns is filled when first needed.
	turns []lifetime.Turn
}

// leastSpilled is the least that is worth advice on spills. A few come and go with any edit.
const leastSpilled = 4 * word

func newPressure(slots []slot) (p pressure) {
	for _, s := range slots {
		if s.Kind == model.KindSpill {
			p.bytes += s.Bytes
			for i := range s.Slot.Occupants {
				p.spills = append(p.spills, &s.Slot.Occupants[i])
			}
		}
	}
	if p.bytes < leastSpilled {
		p.spills = nil
	}
	return p
}

// peak returns the most bytes of spills that are live at once, not counting some, and where that first happens.
func (p *pressure) peak(without []*model.Occupant) (most model.Bytes, at model.InstructionIndex) {
	if p.turns == nil {
		p.turns = lifetime.Turns(p.spills)
	}
	gone := map[*model.Occupant]bool{}
	for _, o := range without {
		gone[o] = true
	}
	var live model.Bytes
	for _, turn := range p.turns {
		if !gone[turn.Occupant] {
			live += word * model.Bytes(turn.Change)
		}
		if live > most {
			most, at = live, turn.At
		}
	}
	return min(most, p.bytes), at
}

// where returns the spills whose values are known and meet a condition.
func (p *pressure) where(meets func(*model.Spill) bool) []*model.Occupant {
	return lists.Filter(p.spills, func(o *model.Occupant) bool { return o.Spill != nil && meets(o.Spill) })
}
