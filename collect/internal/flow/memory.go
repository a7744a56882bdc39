package flow

import (
	"math"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// maxFrame is the largest frame that any kernel allows.
const maxFrame = 2048

func offsetOf(n int64) model.Offset { return model.Offset(clamp(n)) }

// note logs a use of size bytes at p by the current instruction. The result is valid until the next is logged.
func (r *run) note(s *state, p value, use Use, size value) *Access {
	length := size.hi
	if size.lo < 0 {
		length = farOffset
	}
	r.log = append(r.log, Access{})
	a := &r.log[len(r.log)-1]
	a.At, a.Use, a.Counted, a.region = r.at, use, true, p.region
	a.Start, a.End, a.Anchor = offsetOf(p.lo), offsetOf(clamp(p.hi)+clamp(length)), model.Offset(p.anchor)
	a.Indexed, a.Open = !p.isExact(), !p.isExact() || !size.isExact()
	a.Relocated, a.Sure, a.Doomed, a.Origin = p.link == adrift, r.isSure(s), s.doomed, r.here()
	if a.Open && use == Write {
		a.Use = MayWrite
	}
	return a
}

func (r *run) isSure(s *state) bool { return r.Mode == Paths && !s.blurred }
func (r *run) here() Origin         { return Origin{Function: int32(r.function.Number), At: r.at} }

// noteOperand logs the access of a load, a store or an atomic instruction through p.
func (r *run) noteOperand(s *state, p value, insn code.Instruction, use Use) *Access {
	address := advance(p, constant(insn.Offset()))
	if r.isPatched() && r.Mode.prunes() {
		address.lo, address.hi, address.low = p.lo, addBound(p.hi, math.MaxInt16, noHigh), 0
	}
	if r.isPatched() {
		address.link = adrift
	}
	a := r.note(s, address, use, constant(insn.Width()))
	a.Sized, a.Demands = true, use.Reads()
	a.requireAlignment(address, insn.Width())
	r.observe(s, a)
	return a
}

func (a *Access) requireAlignment(p value, boundary int64) {
	if mask := boundary - 1; p.isExact() && p.lo&mask != 0 || !p.isExact() && int64(bitsOf(p).clear())&mask != mask {
		a.Misses = uint8(boundary)
	}
}

// apply forgets what an access may overwrite. The verifier then forgets the rest of those eight bytes too.
func (r *run) apply(s *state, a *Access) {
	start, end := wholeCells(a)
	switch {
	case a.Use == Write:
		s.overwrite(a.region, start, end)
	case a.Use.Writes():
		s.disturb(r.sets, a.region, start, end)
	case a.Use == Read && a.Counted && a.Origin.Argument != 0:
		// It takes any buffer that a helper is given for one that the helper may change.
		s.forgetNumbers(r.sets, a.region, start, end)
	}
}

func wholeCells(a *Access) (start, end int64) {
	if a.End <= a.Start {
		return int64(a.Start), int64(a.Start)
	}
	return int64(a.Start) &^ (cellSize - 1), (int64(a.End) + cellSize - 1) &^ (cellSize - 1)
}

func (r *run) load(s *state, insn code.Instruction) value {
	loaded := r.loadFrom(s, insn.Src(), insn)
	if insn.Mode() != asm.MemSXMode {
		return loaded
	}
	extended := r.sets.transform(loaded, func(v value) value { return signed(v.asOperand(true), 8*insn.Width()) })
	if r.restsOnConstants(loaded) {
		o := r.originOf(loaded)
		o.bits = knownBits{o.bits.known & o.kept, o.bits.set & o.kept}
		return r.from(o, extended)
	}
	return extended
}

// loadFrom logs a read through a register, and returns what it may yield.
func (r *run) loadFrom(s *state, base asm.Register, insn code.Instruction) value {
	width := insn.Width()
	loaded, address := unknown, s.registers[base]
	if r.Mode != Rough {
		loaded = unsigned(unknown, 8*width)
	}
	switch {
	case address.kind == scalar:
		return loaded
	case address.kind == helperPointer && width == cellSize:
		return numbered(helperRef, int(address.lo))
	case address.kind == datum && !r.isPatched():
		return r.readConstant(address, insn)
	}
	for _, p := range r.sets.members(address) {
		if p.kind != pointer {
			continue
		}
		a := r.noteOperand(s, p, insn, Read)
		a.Direct = base == asm.R10
		first, last := s.overlapping(a.region, int64(a.Start), int64(a.End))
		for i := first; i < last; i++ {
			c := &s.cells[i]
			if filled, ok := r.fill(s, c, a); ok && address.kind == pointer {
				return filled
			}
			if width == cellSize && r.sets.isReference(c.value) {
				loaded = r.sets.join(loaded, c.value)
			}
		}
	}
	return loaded
}

// fill returns what a load gets from a cell, if the verifier knows.
func (r *run) fill(s *state, c *cell, a *Access) (value, bool) {
	start, end := model.Offset(c.offset), model.Offset(c.offset)+model.Offset(c.width)
	switch {
	case a.Open || a.Start < start || a.End > end:
		return unknown, false
	case a.Start == start && a.End == end && r.isSettled(c.value):
		return r.linked(s, &c.value), true
	case a.Start == start && a.End == end:
		return c.value, true
	case c.value.isConstant() && c.value.lo == 0:
		return constant(0), true
	case a.Start == start && r.Era > Older && r.littleEndian:
		return r.truncated(c.value, int64(a.End-a.Start)), true
	}
	return unknown, false
}

// truncated returns the low bytes of a value.
func (r *run) truncated(v value, width int64) value {
	if width < cellSize && v.low&frail != 0 {
		v = unknown
	}
	if width == cellSize || r.Mode == Rough && v == unknown || r.sets.fits(v, 8*width) {
		return v
	}
	return r.sets.transform(v, func(v value) value { return unsigned(v.asOperand(true), 8*width) })
}

func (r *run) store(s *state, insn code.Instruction, stored value) {
	width, address := insn.Width(), s.registers[insn.Dst()]
	if address.kind == scalar && stored.kind == scalar {
		return
	}
	if r.Mode.prunes() && address.kind == pointer && insn.Class() == asm.StXClass &&
		(r.Era > Older || r.isSettled(stored)) {
		stored = r.linked(s, &s.registers[insn.Src()])
	}
	if stored.link != 0 && r.Era == Older && width < cellSize && !r.isSettled(stored) {
		// Linux 6.1 narrows only the copies that fill their eight bytes.
		stored = r.unlinked(stored)
	}
	stored = r.truncated(stored, width)
	for _, p := range r.sets.members(address) {
		if p.kind != pointer {
			r.escape(s, stored)
			continue
		}
		a := r.noteOperand(s, p, insn, Write)
		a.Direct = insn.Dst() == asm.R10
		if address.kind == several {
			a.Use = MayWrite
		}
		if a.Use == Write && r.remembers(a, stored) {
			start, end := wholeCells(a)
			s.put(cell{a.region, int8(width), int32(a.Start), stored}, start, end)
			continue
		}
		r.apply(s, a)
		if a.Use == MayWrite && r.sets.isReference(stored) {
			r.scatter(s, a, stored)
		}
	}
}

// remembers reports whether the verifier keeps what a store leaves: an aligned one, or zeros anywhere.
func (r *run) remembers(a *Access, stored value) bool {
	if a.Start%cellSize != 0 {
		return stored == constant(0)
	}
	return stored != unknown && (r.Era > Older || stored.link == 0 || r.unlinked(stored) != unknown)
}

// scatter allows for a reference having been stored in any cell that the access may reach.
func (r *run) scatter(s *state, a *Access, stored value) {
	start, end := max(a.Start, a.Anchor-maxFrame), min(a.End, a.Anchor+maxFrame)
	if a.region == ownFrame {
		end = min(end, 0)
	}
	start += (a.Anchor - start) & (cellSize - 1)
	for offset := start; offset+cellSize <= end && r.spend(entryCost); offset += cellSize {
		s.admit(&cell{a.region, cellSize, int32(offset), stored}, &merger{sets: r.sets})
	}
}

// escape notes that addresses in v have gone where the analysis cannot follow.
// The verifier cannot either, so they no longer count, but a helper may still read through them.
func (r *run) escape(s *state, v value) {
	if v.kind == scalar {
		return
	}
	for _, p := range r.sets.members(v) {
		if p.kind == pointer {
			r.note(s, p, Escape, unknown).Counted = false
		}
	}
}
