package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

func (a *activation) load(s *state, i insn.Instruction) value {
	v := a.fetch(s, i)
	if !i.ExtendsSign() {
		return v
	}
	return a.calculateNumber(insn.SignExtension(i.Width()), constant(0), v.asNumber())
}

func (a *activation) fetch(s *state, i insn.Instruction) value {
	p, width := s.registers[i.Src()], i.Width()
	switch {
	case i.Src() == insn.StackArguments:
		return a.incoming(s, i)
	case p.kind == stack:
		x := a.reach(s, i, i.Src(), Read)
		f := &s.frames[p.place]
		demand(f, x)
		a.emit(x)
		if isPinned(x, p) {
			return a.fill(s, f, x.Offset.Least, width)
		}
		return a.gather(f, x, p)
	case p.kind == lost:
		a.doubt(model.UnknownOwner)
		return vague
	case p.kind == helperPointer && width == slotSize:
		return reference(helperRef, int(p.fixed))
	case p.kind == datum && !a.isPatched():
		return a.readConstant(p, i)
	case a.isPatched():
		// CO-RE may change the width too.
		return a.loaded(width).with(blurred | opaque)
	case p.kind == number && p.is(context|blurred) && width == 4 && a.mayBePacket(p, i.Offset()):
		return anything.with(p.marks & blurred)
	case p.kind == memory || width < slotSize:
		return a.loaded(width)
	}
	return anything
}

// mayBePacket reports whether 4 bytes of the context may be data, data_end or data_meta, which load as pointers.
func (a *activation) mayBePacket(p value, offset int64) bool {
	return p.is(opaque) && (offset == 76 || offset == 80 || offset == 140 || offset <= 8 && a.hasXDP)
}

// fill returns what a load at one offset yields.
func (a *activation) fill(s *state, f *frame, offset int32, width int64) value {
	index, into := slotIndex(int64(offset)), int64(offset)&(slotSize-1)
	if offset >= 0 || index >= len(f.slots) || into+width > slotSize {
		return a.loaded(width)
	}
	c, bytes := &f.slots[index], byteMask(0xff)>>(slotSize-width)<<into
	spilled, unknown := int64(c.width), a.loaded(width).with(c.marks&blurred)
	switch {
	case into == 0 && width == spilled && a.fits(c.value, width):
		if c.link != 0 {
			return c.value
		}
		return a.linkIf(dialect.LinksFills, s, &c.value)
	case c.kind == stack:
		a.emit(a.handle(s, c.value, Cut))
		return unknown
	case c.kind != number:
		return unknown
	case c.isConstant() && c.n == 0 && into+width <= spilled, c.zero&bytes == bytes && spilled == 0:
		return constant(0)
	case into == 0 && width == spilled,
		into == 0 && width < spilled && !a.bigEndian && a.every.Has(dialect.FillsNarrow):
		return a.truncate(c.value, width)
	case c.zero&bytes == bytes && a.every.Has(dialect.FillsNarrow):
		return constant(0)
	case spilled > 0 && a.disputes(dialect.FillsNarrow):
		return unknown.with(blurred)
	}
	return unknown
}

func (a *activation) truncate(v value, width int64) value {
	switch {
	case a.fits(v, width):
		return v
	case v.isSettled():
		return a.calculateNumber(insn.Arithmetic64(insn.And), v, constant(1<<(8*width)-1))
	case a.Effort == Alone:
		return v
	}
	least, most := scalar.Truncate(a.every, a.numberOf(v), width), scalar.Truncate(a.some, a.numberOf(v), width)
	cut := a.valueOf(least).with(v.marks & unsure).carriedBy(v)
	if least != most {
		return cut.with(blurred)
	}
	return cut
}

// gather returns what a load yields whose address is not pinned. Where that is one offset on each path, the kernel
// knows what is there.
func (a *activation) gather(f *frame, x *Access, p value) value {
	loaded, zeros := a.loaded(int64(x.Size.Most)), !p.is(orOther)
	isFill := x.Offset.Settled || x.Offset.Grounds != Exact
	for index, bytes := range span(int64(x.Start), int64(x.End)) {
		c := f.at(index)
		if c.isConstant() && c.n == 0 && (x.Offset.Settled || a.every.Has(dialect.ReadsSpilledZeros)) {
			c.zero |= 0xff >> (slotSize - c.width)
		}
		zeros = zeros && c.zero&bytes == bytes
		if isFill && c.leadsToStack() && x.Size.Most == slotSize && x.Offset.Grounds != Relocated {
			m := merger{run: a.run}
			loaded = m.join(loaded, c.value)
		}
		a.Work++
	}
	switch {
	case zeros && x.Start >= -MaxFrame && x.End <= 0:
		return constant(0)
	case isFill || p.is(orOther) || a.disputes(dialect.KeepsZeroBytes) || a.disputes(dialect.ReadsSpilledZeros):
		return loaded.with(blurred | opaque)
	}
	return loaded
}
