package flow

import (
	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// flagTest is a comparison of a number that rests on constants with an immediate, and what each edge leaves of it.
type flagTest struct {
	insn                code.Instruction
	number, taken, next value
}

// fork narrows a state to the edge that falls through, and returns a copy that is narrowed to the other.
// It reports which of them the kernel would take.
func (r *run) fork(s *entry, insn code.Instruction, dst, src *value) (edge *entry, taken, next bool) {
	// A flag without copies is all that its test changes, and always in the same way.
	isFlag := r.restsOnConstants(*dst) && dst.link == 0 && !insn.UsesSrc() && !r.isPatched()
	last := &r.lastFlagTest
	if isFlag && last.insn == insn.Operation() && last.number == *dst {
		edge = r.newEntry(&s.state)
		edge.registers[insn.Dst()], s.registers[insn.Dst()] = last.taken, last.next
		return edge, true, true
	}
	c, narrows := r.conditionAt(&s.state, insn, dst, src)
	edge = r.newEntry(&s.state)
	if !narrows {
		return edge, true, true
	}
	taken, next = r.assume(&edge.state, insn, c), r.assume(&s.state, insn, c.negated())
	if isFlag && taken && next {
		*last = flagTest{insn.Operation(), *dst, edge.registers[insn.Dst()], s.registers[insn.Dst()]}
	}
	return edge, taken, next
}

// conditionAt returns what holds where a conditional jump is taken, unless that teaches the verifier nothing.
func (r *run) conditionAt(s *state, insn code.Instruction, dst, src *value) (condition, bool) {
	c := conditionOf(insn)
	switch {
	case c.relation == unrelated || !dst.isNumber() || !src.isNumber():
		return c, false
	case r.sets.isReference(*dst) || r.sets.isReference(*src):
		return c, false
	case (dst.low|src.low)&frail != 0:
		// What the verifier makes of such a number is not worth copying, and the least is safe.
		s.blurred = true
		return c, false
	case dst.isRelocated() || src.isRelocated() || r.isPatched():
		// Which way this goes depends on the kernel that the object meets.
		s.blurred = true
		return c, false
	}
	r.noteMeeting(*dst, *src)
	c.firstSettled, c.secondSettled = r.isSettled(*dst), r.isSettled(*src)
	c.trims = r.Era > Older || c.firstSettled && c.secondSettled
	return c, true
}

// assume narrows the state to one edge of a conditional jump. It reports false if the kernel would not take it.
func (r *run) assume(s *state, insn code.Instruction, c condition) bool {
	if !c.trims {
		return r.assumeOlder(s, insn, c)
	}
	dst := s.registers[insn.Dst()]
	if !r.constrain(s, insn.Dst(), c, s.operand(insn)) {
		return false
	}
	return !insn.UsesSrc() || r.constrain(s, insn.Src(), c.reversed(), dst)
}

// assumeOlder is [run.assume] for Linux 6.1, where at least one operand is a variable.
func (r *run) assumeOlder(s *state, insn code.Instruction, c condition) bool {
	dst, src, dstSettled, srcSettled := s.registers[insn.Dst()], s.operand(insn), c.firstSettled, c.secondSettled
	if !dstSettled && !srcSettled {
		// Only equality narrows two variables, and a merged one may stand for known numbers, which it leaves alone.
		if r.isSure(s) && c.relation == equal && c.width == 64 && r.constrain(s, insn.Dst(), c, src) {
			r.constrain(s, insn.Src(), c, dst)
			r.setBlunt(s, insn.Dst(), true)
			r.setBlunt(s, insn.Src(), true)
		}
		return true
	}
	register, other := insn.Dst(), src
	if dstSettled {
		register, other, c = insn.Src(), dst, c.reversed()
	}
	original := s.registers[register]
	if c.width == 32 {
		s.registers[register] = original.halved()
	}
	if c.relation == equal {
		// It takes a variable for any number that it is compared with, in its range or not.
		r.forget(s, register, c.width)
	}
	before := s.registers[register]
	switch {
	case !r.constrain(s, register, c, other):
		// With the known number first it walks this edge too, with a range that holds nothing.
		s.blurred = s.blurred || dstSettled
		return dstSettled
	case before == s.registers[register] && srcSettled && c.relation != unequal:
		// It has ruled out the other edge, and so leaves the number alone.
		s.registers[register] = original
	case before.low&blunt != 0:
		r.setBlunt(s, register, false)
	}
	return true
}

func (r *run) setBlunt(s *state, register asm.Register, isBlunt bool) {
	if v := s.registers[register].sharpened(); v.kind == scalar && !v.isExact() {
		if isBlunt {
			v.low |= blunt
		}
		r.replace(s, register, v)
	}
}

// forget drops what is known of the low width bits of a register, but not which numbers it is a copy of.
func (r *run) forget(s *state, register asm.Register, width int64) {
	v := &s.registers[register]
	if register >= asm.R10 {
		return
	}
	if v.kind == several {
		*v = r.sets.asScalar(*v)
	}
	open := unknown
	if width == 32 && v.asScalar().fits(32) {
		open = unsigned(unknown, 32)
	} else if width == 32 && v.kind == scalar && v.lo >= -1<<31 && v.hi < 1<<31 {
		open = signed(unknown, 32)
	}
	*v = v.keepingIdentity(open)
	v.low = 0
}

// constrain narrows a register and its copies to what stands in a condition to another number.
func (r *run) constrain(s *state, register asm.Register, c condition, other value) bool {
	v := s.registers[register]
	if other.kind == several {
		other = r.sets.asScalar(other)
	}
	if v.kind != several {
		if c.relation >= sharesBits && v.kind == scalar && other.isConstant() {
			// A constant may have bits settled that no range can show.
			k, mask := r.originOf(v).bits, uint64(other.lo)&(1<<c.width-1)
			if k.set&mask != 0 || mask&^k.clear() == 0 {
				return (k.set&mask != 0) == (c.relation == sharesBits)
			}
		}
		narrowed, possible := c.narrow(v, other)
		if possible && narrowed != v {
			r.replace(s, register, narrowed)
		}
		return possible
	}
	sets, first := r.sets, len(r.sets.gathered)
	for _, member := range sets.members(v) {
		if !member.isNumber() {
			sets.gathered = append(sets.gathered, member)
		} else if narrowed, possible := c.narrow(member, other); possible {
			sets.gathered = append(sets.gathered, narrowed)
		}
	}
	if len(sets.gathered) == first {
		return false
	}
	narrowed := sets.oneGathered(first)
	if narrowed.isNumber() {
		narrowed.link, narrowed.anchor = v.link, v.anchor
	}
	r.replace(s, register, narrowed)
	return true
}

// replace gives a register a narrower value, and all that is linked to it too.
func (r *run) replace(s *state, register asm.Register, narrowed value) {
	if register >= asm.R10 {
		return
	}
	old := s.registers[register]
	s.registers[register] = narrowed.tidied()
	if old.link == 0 {
		return
	}
	r.noteTested(old)
	addend := r.linkAddend(old)
	s.eachValue(func(other *value) {
		if other.link != old.link || !other.isNumber() {
			return
		}
		if distance := r.linkAddend(*other) - addend; distance == 0 {
			*other = narrowed.tidied()
		} else if narrowed.kind == scalar && other.kind == scalar {
			*other = r.atDistance(*other, narrowed, distance)
		}
	})
}

// atDistance returns a linked number anew. The verifier works it out from the one that was tested, and drops the rest.
func (r *run) atDistance(old, tested value, distance int64) value {
	moved := add(tested, constant(distance))
	if distance > 0 || moved.isExact() || r.Era == Latest {
		return old.keepingIdentity(moved)
	}
	moved.low = frail
	return moved
}

func (r *run) noteTested(v value) {
	if v.link >= argumentLink {
		r.testedArguments |= 1 << (v.link - argumentLink)
	}
}

// linkAddend returns how far a number lies above those that it is linked to.
func (a *analysis) linkAddend(v value) int64 {
	if v.anchor > 0 && v.isNumber() && !a.restsOnConstants(v) {
		return a.origins[v.anchor-1].addend
	}
	return 0
}

// tidied drops the low bits of a known number, so that equal numbers are equal values.
func (v value) tidied() value {
	if v.isExact() {
		v.low = 0
	}
	return v
}

// argumentLink is the link of a function's first argument, if its caller has copies. Those of the others follow.
const argumentLink = 256 - argumentCount

// linked gives a number that is about to be copied a link, so that a test of either narrows both.
func (r *run) linked(s *state, v *value) value {
	if !r.Mode.prunes() || !v.isNumber() || v.isConstant() || v.isRelocated() || r.sets.isReference(*v) {
		return *v
	}
	if r.linkAddend(*v) != 0 {
		*v = r.unlinked(*v)
	}
	if v.link == 0 {
		link := uint8(r.at%(argumentLink-1)) + 1
		s.eachValue(func(other *value) {
			if other.link == link && other.isNumber() {
				*other = r.unlinked(*other)
			}
		})
		v.link = link
	}
	return *v
}

func (a *analysis) unlinked(v value) value {
	if !v.isNumber() {
		return v
	}
	if a.linkAddend(v) != 0 {
		v.anchor = 0
	}
	v.link = 0
	return v
}
