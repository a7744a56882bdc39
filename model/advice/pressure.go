package advice

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// pressure says how many of a frame's spills are live at each instruction. Spills take turns in their slots,
// so it is the most that are live at once, and not their number, that sets the size of the frame.
type pressure struct {
	// bytes is the size of the spill slots.
	bytes  model.Bytes
	spills []*model.Occupant
	// turns is in the order of the instructions.
	turns []turn
}

// turn is the start or the end of a stretch in which a spill is live. It is packed so that numeric order is
// by instruction, and ends come before starts.
type turn int64

const turnStarts turn = 1 << 31

func (t turn) at() model.InstructionIndex { return model.InstructionIndex(t >> 32) }
func (t turn) spill() int                 { return int(t & (turnStarts - 1)) }

// leastSpilled is the least that is worth advice on spills. A few come and go with any edit.
const leastSpilled = 4 * word

func newPressure(slots []slot) pressure {
	var p pressure
	for _, s := range slots {
		if s.Kind == model.KindSpill {
			p.bytes += s.Bytes
		}
	}
	for _, s := range slots {
		if s.Kind != model.KindSpill || p.bytes < leastSpilled {
			continue
		}
		for i := range s.Slot.Occupants {
			p.spills = append(p.spills, &s.Slot.Occupants[i])
		}
	}
	return p
}

// allTurns works them out when a cure is first weighed.
func (p *pressure) allTurns() []turn {
	if p.turns != nil {
		return p.turns
	}
	stretches := 0
	for _, o := range p.spills {
		stretches += len(o.Live)
	}
	p.turns = make([]turn, 0, 2*stretches)
	for i, o := range p.spills {
		for _, live := range o.Live {
			p.turns = append(p.turns, turn(live.Start())<<32|turnStarts|turn(i), turn(live.End())<<32|turn(i))
		}
	}
	slices.Sort(p.turns)
	return p.turns
}

// peak returns the most bytes of spills that are live at once, not counting some, and where that first happens.
func (p *pressure) peak(without []*model.Occupant) (most model.Bytes, at model.InstructionIndex) {
	isWithout := make(map[*model.Occupant]bool, len(without))
	for _, o := range without {
		isWithout[o] = true
	}
	gone := make([]bool, len(p.spills))
	for i, o := range p.spills {
		gone[i] = isWithout[o]
	}
	var live model.Bytes
	for _, t := range p.allTurns() {
		switch {
		case gone[t.spill()]:
		case t&turnStarts == 0:
			live -= word
		default:
			live += word
			if live > most {
				most, at = live, t.at()
			}
		}
	}
	return min(most, p.bytes), at
}

// atPeak returns the spills that are live where most are.
func (p *pressure) atPeak() []*model.Occupant {
	_, at := p.peak(nil)
	return slices.DeleteFunc(slices.Clone(p.spills), func(o *model.Occupant) bool { return !isLiveAt(o, at) })
}

func isLiveAt(o *model.Occupant, at model.InstructionIndex) bool {
	return slices.ContainsFunc(o.Live, func(live model.Interval) bool { return live.Start() <= at && at < live.End() })
}

// where returns the spills whose values are known and meet a condition.
func (p *pressure) where(meets func(*model.Spill) bool) []*model.Occupant {
	return slices.DeleteFunc(slices.Clone(p.spills), func(o *model.Occupant) bool {
		return o.Spill == nil || !meets(o.Spill)
	})
}
