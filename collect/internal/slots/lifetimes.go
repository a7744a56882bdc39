package slots

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// settleLifetime puts the intervals that a tenant has from its webs in order, and leaves at least one.
func (f *frame) settleLifetime(t *tenant) {
	bounds := model.Interval{0, f.Function.Len()}
	if t.kind == model.KindVariable && (t.uncertain || len(t.live) == 0) {
		// A web that several variables share outlasts each of them.
		t.use(f.Debug.Scopes[t.scope].Span)
		bounds, t.uncertain = t.used, true
	}
	for i, during := range t.live {
		t.live[i] = model.Interval{max(during.Start(), bounds.Start()), min(during.End(), bounds.End())}
	}
	t.live = lifetime.Merge(slices.DeleteFunc(t.live, func(i model.Interval) bool { return i.Start() >= i.End() }))
	if len(t.live) == 0 {
		t.live = []model.Interval{bounds}
	}
}

// countLiveBytes works out how much of the frame the live occupants cover at each instruction. An occupant
// counts whole, since no scoping could give a part of it to another.
func (f *frame) countLiveBytes(slots []model.Slot) {
	f.liveBytes = make([]model.Bytes, f.Function.Len()+1)
	for i := range slots {
		f.sweep(&slots[i])
	}
	for at := range f.Function.Len() {
		f.liveBytes[at+1] += f.liveBytes[at]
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
	var occupants, live []*model.Occupant
	for i := range slot.Occupants {
		occupants = append(occupants, &slot.Occupants[i])
	}
	var before model.Bytes
	for _, turn := range lifetime.Turns(occupants) {
		if turn.Change > 0 {
			live = moveIn(live, turn.Occupant)
		} else {
			live = slices.DeleteFunc(live, func(o *model.Occupant) bool { return o == turn.Occupant })
		}
		after := covered(slot, live, model.Offset(-f.Flow.Frame))
		f.liveBytes[turn.At] += after - before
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
