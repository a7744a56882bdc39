package advice

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// crowding is what inlining adds to the spills where registers are short. The callee can no longer use
// the four that a call preserves, but it shares some values with its caller.
const crowding = 3 * word

// room is the part of a frame that holds nothing during a call.
type room struct {
	// objects holds the sizes of the slots whose variables are likely to be out of scope too, largest first.
	objects     []model.Bytes
	spills, all model.Bytes
}

// roomAt returns the slots that are known to hold nothing at an instruction.
func (f *frame) roomAt(at model.InstructionIndex) room {
	r, known := f.rooms[at]
	if known {
		return r
	}
	mayBeLive := func(o model.Occupant) bool { return len(o.Live) == 0 || lifetime.Has(o.Live, at) }
	isOutermost := func(o model.Occupant) bool { return o.Block.Number == 0 }
	for _, s := range f.slots {
		if s.Slot == nil || slices.ContainsFunc(s.Slot.Occupants, mayBeLive) {
			continue
		}
		r.all += s.Bytes
		if s.Kind == model.KindSpill {
			r.spills += s.Bytes
		} else if s.Kind == model.KindVariable && !slices.ContainsFunc(s.Slot.Occupants, isOutermost) {
			r.objects = append(r.objects, s.Bytes)
		}
	}
	slices.SortFunc(r.objects, descending)
	f.rooms[at] = r
	return r
}

func descending(x, y model.Bytes) int { return cmp.Compare(y, x) }

// fitting returns how many bytes of the frame's objects, with their padding, find room.
// A slot takes in only one other, however large it is.
func (f *frame) fitting(r room) (bytes model.Bytes) {
	if len(r.objects) == 0 {
		return 0
	}
	var sizes []model.Bytes
	for _, s := range f.slots {
		if s.Kind == model.KindVariable || s.Kind == model.KindTemporary {
			sizes = append(sizes, s.Bytes)
		}
	}
	slices.SortFunc(sizes, descending)
	for i := range min(len(sizes), len(r.objects)) {
		bytes += min(sizes[i], r.objects[i]).RoundUp(word)
	}
	return bytes
}

// growth returns what a caller's frame is likely to gain from a callee with a frame of the given size,
// if the callee can use some room in it.
func (a *Adviser) growth(caller, callee model.FunctionID, size model.Bytes, r room) model.Bytes {
	spills := min(size, a.frame(callee).pressure.bytes)
	objects := size - spills
	if spills > 0 || a.frame(caller).pressure.bytes > 0 {
		spills += crowding
	}
	return max(0, objects-a.frame(callee).fitting(r)) + max(0, spills-r.spills)
}
