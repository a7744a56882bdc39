package flow

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

func (a *activation) store(s *state, i insn.Instruction) {
	p, v, width := s.registers[i.Dst()], a.operand(s, i), i.Width()
	switch {
	case i.Dst() == insn.StackArguments:
		a.outgoing(s, i)
	case p.kind == lost:
		a.doubt(model.UnknownOwner)
	case p.kind != stack:
		a.escape(s, v)
	default:
		if v.kind == stack && int(p.place) < len(s.frames)-1 && width == slotSize && p.is(single|settled) {
			x := a.handle(s, v.with(p.marks&orOther), StoredInCaller)
			if a.Effort == Alone && v.place != 0 {
				// It hears only of its own frame, and must ask for a closer look.
				x = a.handle(s, p.with(orOther), StoredInCaller)
			}
			a.emit(x)
		}
		if v.kind == stack && width < slotSize && p.is(single|settled) {
			a.emit(a.handle(s, v.with(p.marks&orOther), Cut))
		}
		if v.kind == stack && v.place > p.place {
			// The address must not outlast its frame.
			v = vague
		}
		x := a.reach(s, i, i.Dst(), Write)
		a.emit(x)
		f, offset := &s.frames[p.place], int64(x.Offset.Least)
		if isPinned(x, p) && offset%slotSize == 0 && offset < 0 && offset >= -MaxFrame {
			a.spill(s, f, slotIndex(offset), i, v)
		} else {
			a.scatter(s, f, x, p, v)
		}
	}
}

// spill stores at the start of a slot.
func (a *activation) spill(s *state, f *frame, index int, i insn.Instruction, v value) {
	width := i.Width()
	switch {
	case v.kind != number && width < slotSize:
		a.escape(s, v)
		v = value{}
	case a.Effort == Alone || !i.UsesSrc() || v.isReference():
	case !a.fits(v, width):
		v = v.unlinked()
	case v.link == 0 || width < slotSize || v.isUnbounded() || a.every.Has(dialect.LinksSpills):
		// Older kernels keep a link only if it is there already, for a number with bounds that fills its slot.
		v = a.linkIf(dialect.LinksSpills, s, &s.registers[i.Src()])
	}
	f.grow(index + 1)
	c, bytes := &f.slots[index], byteMask(0xff)>>(slotSize-width)
	zero := c.zero &^ bytes
	if v == constant(0) && a.every.Has(dialect.KeepsZeroBytes) {
		zero |= bytes
	} else if zero != 0 && !a.every.Has(dialect.FillsNarrow) {
		zero = 0
	}
	if v == constant(0) && zero == 0xff {
		width = slotSize
	}
	*c = slot{value: v, width: uint8(width), written: c.written | bytes, touched: c.touched | bytes, zero: zero}
}

// scatter stores where the kernel keeps no spill, or at one of several places.
func (a *activation) scatter(s *state, f *frame, x *Access, p, v value) {
	a.overwrite(f, x, p, v == constant(0))
	if !v.leadsToStack() {
		return
	}
	if x.Size.Most < slotSize || !x.Offset.Settled && x.Offset.Grounds == Exact {
		a.escape(s, v)
		return
	}
	m := merger{run: a.run}
	for index := range span(max(int64(x.Start), int64(x.Anchor)-MaxFrame/4), int64(x.End)) {
		f.grow(index + 1)
		if x.Start >= -MaxFrame || slotStart(index) >= int64(x.Anchor) {
			f.slots[index].value, f.slots[index].width = m.join(f.slots[index].value, v), slotSize
		}
	}
}

// overwrite forgets what an access may replace, and with it the spills that it touches.
func (a *activation) overwrite(f *frame, x *Access, p value, withZeros bool) {
	// The kernel takes all that a variable offset or size can reach for written, but follows a settled one exactly.
	isSure := !p.is(orOther) && (!x.Open || isWholly(x.Offset) && isWholly(x.Size))
	start, end := int64(x.Start), int64(x.End)
	if start < -MaxFrame {
		start = min(int64(x.Anchor), slotStart(len(f.slots)-1))
	}
	for index, bytes := range span(start, end) {
		f.grow(index + 1)
		c, from := &f.slots[index], slotStart(index)
		surely := isSure || !p.is(orOther) && from >= int64(x.Offset.Most) &&
			from+slotSize <= int64(x.Offset.Least)+int64(x.Size.Least)
		c.touched |= bytes
		if surely || a.Effort == Alone && x.Open {
			// A function alone is looked at again if anything varies.
			c.written |= bytes
		}
		if c.width > 0 && x.Handling == Plainly && !x.Offset.Settled && bytes != 0xff && a.Effort != Alone &&
			(!a.some.Has(dialect.ScrubsSpills) || a.disputes(dialect.ScrubsSpills)) {
			c.written &= bytes
		}
		c.forget(surely, x.End-x.Start > MaxFrame)
		c.zero &^= bytes
		if withZeros && !x.Open && !p.is(orOther) {
			c.zero |= bytes
		} else if withZeros {
			c.value = c.with(blurred)
		}
		a.Work++
	}
}

func isWholly(r Range) bool { return !r.Varies() || r.Grounds == Exact && !r.Settled }

// forget drops a spill that is overwritten, or may be. An address is kept unless that is sure, and as it is
// if the write has no bound at all.
func (c *slot) forget(surely, boundless bool) {
	switch {
	case surely:
		c.value, c.width = value{}, 0
	case !c.leadsToStack():
		c.value, c.width = vague, 0
	case !boundless:
		c.value = c.with(orOther)
	}
}
