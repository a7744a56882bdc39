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

// countLiveBytes works out how much of the frame the live occupants cover at each instruction. An occupant
// counts whole, since no scoping could give a part of it to another.
func (f *frame) countLiveBytes(slots []model.Slot) {
	f.liveBytes = zeroed(f.liveBytes, int(f.Function.Len())+1)
	for i := range slots {
		f.sweep(&slots[i])
	}
	counts, live := f.liveBytes, model.Bytes(0)
	for at, change := range counts {
		live += change
		counts[at] = live
	}
}

func (f *frame) peak() *model.Peak {
	peak := &model.Peak{Bytes: slices.Max(f.liveBytes)}
	peak.Instruction = code.Index(slices.Index(f.liveBytes, peak.Bytes))
	peak.Position, _ = f.Debug.LocateOwn(peak.Instruction)
	return peak
}

// sweep goes through the life of one slot. It notes how its live bytes change, and doubts
// the occupants that it finds in the same bytes at the same time.
func (f *frame) sweep(slot *model.Slot) {
	occupants := slot.Occupants
	f.events = f.events[:0]
	for i := range occupants {
		for _, during := range occupants[i].Live {
			start, end := event(during.Start())<<32|eventStarts, event(during.End())<<32
			f.events = append(f.events, start|event(i), end|event(i))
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
		after := covered(slot, live, model.Offset(-f.Flow.Frame))
		f.liveBytes[e.at()] += after - before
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
func covered(slot *model.Slot, occupants []*model.Occupant, edge model.Offset) (bytes model.Bytes) {
	for _, o := range occupants {
		if end := o.Offset.Add(slot.Takes(o)); end > edge {
			bytes, edge = bytes+model.Bytes(end-max(edge, o.Offset)), end
		}
	}
	return bytes
}
