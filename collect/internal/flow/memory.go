package flow

import (
	"math"
	"math/bits"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// reach begins the description of a load, a store or an atomic instruction through a register that holds p.
func (a *activation) reach(s *state, i insn.Instruction, base insn.Register, use Use) *Access {
	p, offset := s.registers[base], i.Offset()
	if a.isPatched() {
		p, offset = a.slide(p, a.patch(offset, math.MaxInt16)), 0
	}
	x := a.access(s, p, offset, exactly(i.Width()), use, Plainly)
	x.Boundary, x.Direct = uint8(i.Width()), base == insn.FramePointer
	a.noteEither(x, base)
	return x
}

// noteEither compares an address with what the other states have in its register.
func (a *activation) noteEither(x *Access, register insn.Register) {
	first := a.peers.first
	for s := first; s != nil && !x.Direct; s = s.next {
		x.Either = x.Either || s.registers[register] != first.registers[register]
	}
}

// isPinned reports whether an access is at one offset on every path.
func isPinned(x *Access, p value) bool {
	return !x.Offset.Varies() && x.Offset.Grounds != Relocated && !p.is(orOther)
}

// demand notes which bytes of an access may be unwritten.
func demand(f *frame, x *Access) {
	start, end := int64(x.Start), int64(x.End)
	if x.Offset.Grounds == Relocated || x.Size.Grounds >= Relocated || start < -MaxFrame || end > 0 {
		// Other rules speak of such a range, and only its start is sure to be in the object.
		start, end = int64(x.Anchor), int64(x.Anchor)+int64(min(x.Size.Least, 1))
	}
	u := &x.Unwritten
	for index, bytes := range span(start, end) {
		c := f.at(index)
		for missing := bytes &^ c.written; missing != 0; missing &= missing - 1 {
			bit := bits.TrailingZeros8(uint8(missing))
			offset, sometimes := int16(slotStart(index))+int16(bit), c.touched>>bit&1 != 0
			u.Never = u.Never || !sometimes
			if u.Start == u.End {
				u.Start, u.End, u.Sometimes = offset, offset+1, sometimes
			} else if u.End == offset && u.Sometimes == sometimes {
				u.End++
			}
		}
	}
	if u.Start == u.End {
		return
	}
	u.BelowSome, u.BelowAll = true, true
	for _, c := range f.slots[min(slotIndex(start), len(f.slots)):] {
		u.BelowSome, u.BelowAll = u.BelowSome && c.written == 0, u.BelowAll && c.touched == 0
	}
}

// escape notes that an address has gone where neither we nor the kernel follow it. A helper may still read through it.
func (a *activation) escape(s *state, p value) {
	if p.kind == stack {
		x := a.access(s, p, 0, unstated, Escape, Plainly)
		x.Counted = false
		a.emit(x)
	}
}

var unstated = Range{Most: Far, Grounds: Unstated}

func (a *activation) atomic(s *state, i insn.Instruction) {
	p, fetched := s.registers[i.Dst()], a.loaded(i.Width())
	switch p.kind {
	case stack:
		x := a.reach(s, i, i.Dst(), Update)
		x.Handling = Atomically
		f := &s.frames[p.place]
		demand(f, x)
		a.emit(x)
		fetched = a.gather(f, x, p)
		if isPinned(x, p) {
			fetched = a.fill(s, f, x.Offset.Least, i.Width())
		}
		a.overwrite(f, x, p, false)
	case lost:
		a.doubt(model.UnknownOwner)
	default:
	}
	a.escape(s, s.registers[i.Src()])
	if register, fetches := i.Fetches(); fetches {
		a.set(s, register, fetched.unlinked())
	}
}
