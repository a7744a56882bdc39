package slots

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// event packs the start or end of an occupant's interval so that numeric order is
// by instruction, and ends come before starts.
type event uint64

const eventStarts event = 1 << 31

func (e event) at() code.Index { return code.Index(e >> 32) }
func (e event) occupant() int  { return int(e & (eventStarts - 1)) }

// peak finds the instruction at which the live occupants cover most of the frame. An occupant
// counts whole, since no scoping could give a part of it to another.
func (f *frame) peak(slots []model.Slot) *model.Peak {
	if f.Function.Len() == 0 {
		return nil
	}
	f.changes = slices.Grow(f.changes[:0], int(f.Function.Len())+1)[:f.Function.Len()+1]
	clear(f.changes)
	for i := range slots {
		f.sweep(slots[i].Occupants)
	}
	peak, bytes := &model.Peak{}, model.Bytes(0)
	for at, change := range f.changes {
		if bytes += change; bytes > peak.Bytes {
			peak.Bytes, peak.Instruction = bytes, code.Index(at)
		}
	}
	peak.Position, _ = f.Debug.Locate(peak.Instruction)
	return peak
}

// sweep goes through the life of one slot. It notes how its live bytes change, and doubts
// the occupants that it finds in the same bytes at the same time.
func (f *frame) sweep(occupants []model.Occupant) {
	f.events = f.events[:0]
	for i := range occupants {
		for _, during := range occupants[i].Live {
			f.events = append(f.events, event(during.Start())<<32|eventStarts|event(i), event(during.End())<<32|event(i))
		}
	}
	slices.Sort(f.events)
	var live []*model.Occupant
	var before model.Bytes
	for _, e := range f.events {
		if o := &occupants[e.occupant()]; e&eventStarts != 0 {
			live = moveIn(live, o)
		} else {
			live = slices.DeleteFunc(live, func(other *model.Occupant) bool { return other == o })
		}
		after := covered(live, model.Offset(-f.Flow.Frame))
		f.changes[e.at()] += after - before
		before = after
	}
}

// moveIn adds an occupant to those that are live, which are ordered by offset.
func moveIn(live []*model.Occupant, o *model.Occupant) []*model.Occupant {
	for _, other := range live {
		if other.Offset < o.Offset.Add(o.Size) && o.Offset < other.Offset.Add(other.Size) {
			o.LiveUncertain, other.LiveUncertain = true, true
		}
	}
	at, _ := slices.BinarySearchFunc(live, o, func(a, b *model.Occupant) int { return cmp.Compare(a.Offset, b.Offset) })
	return slices.Insert(live, at, o)
}

// covered returns how many bytes above edge the occupants take. They are ordered by offset.
func covered(occupants []*model.Occupant, edge model.Offset) (bytes model.Bytes) {
	for _, o := range occupants {
		if end := o.Offset.Add(o.Size); end > edge {
			bytes, edge = bytes+model.Bytes(end-max(edge, o.Offset)), end
		}
	}
	return bytes
}
