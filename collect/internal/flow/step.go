package flow

import (
	"math"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// step interprets an instruction that neither calls nor jumps.
func (a *activation) step(s *state, i insn.Instruction) {
	switch i.Kind() {
	case insn.Arithmetic:
		a.set(s, i.Dst(), a.calculate(s, i))
	case insn.Load:
		a.set(s, i.Dst(), a.load(s, i))
	case insn.Store:
		a.store(s, i)
	case insn.Atomic:
		a.atomic(s, i)
	case insn.LoadWide:
		a.set(s, i.Dst(), a.wide(i))
	case insn.LoadPacket:
		// A load from beyond the packet ends the function.
		a.returnEarly(s, constant(0), dialect.ReturnsAtPacketLoad)
		s.clobber(value{})
	default:
		a.doubt(model.UnknownInstruction)
		a.set(s, min(i.Dst(), insn.R9), vague)
	}
}

func (a *activation) set(s *state, register insn.Register, v value) {
	if register >= insn.FramePointer {
		a.doubt(model.UnknownInstruction)
		return
	}
	s.registers[register] = v
}

// isPatched reports whether CO-RE has the loader change the instruction's constant or offset.
func (a *activation) isPatched() bool { return a.patched != nil && a.patched.Has(int(a.at)) }

// noteAbsent reports an instruction that the loader makes invalid. The state goes on, since a module may mend that.
func (a *activation) noteAbsent(s *state) {
	if absent := a.absent[a.function.Number]; absent != nil && absent.Has(int(a.at)) && !s.doomed {
		a.emit(a.handle(s, s.registers[insn.FramePointer], Absent))
	}
}

// patch returns what the loader may put in place of a number: an offset, a size or a flag, so nothing negative.
// A function alone keeps it as compiled, which is where the compiler has laid things out.
func (a *activation) patch(compiled int64, most int64) value {
	if a.Effort == Alone {
		return constant(compiled).with(relocated)
	}
	return a.valueOf(scalar.Signed(min(compiled, 0), most)).with(settled | blurred | relocated)
}

// operand returns the second operand of arithmetic or a branch, or what is stored.
func (a *activation) operand(s *state, i insn.Instruction) value {
	switch {
	case i.UsesSrc():
		return s.registers[i.Src()]
	case i.Kind() != insn.Store && a.isPatched():
		return a.patch(i.Immediate(), math.MaxInt32)
	}
	return constant(i.Immediate())
}

func (a *activation) calculate(s *state, i insn.Instruction) value {
	x, y := s.registers[i.Dst()], a.operand(s, i)
	switch operation := i.Operation(); {
	case i.IsCopy() && i.Bits() == 64 && i.UsesSrc():
		return a.linkTo(s, &s.registers[i.Src()])
	case i.IsCopy() && (i.Bits() == 64 || y.is(single) && y.kind == number && y.n>>32 == 0):
		return y
	case operation == insn.Move:
		x = constant(0)
	case operation == insn.Negate || operation == insn.Swap:
		y = constant(0)
	}
	if x.kind != number || y.kind != number {
		return a.calculateAddress(s, i, x, y)
	}
	result := a.calculateNumber(i, x, y)
	switch operation := i.Operation(); {
	case a.Effort == Alone:
	case operation == insn.Move && i.UsesSrc() && result.bare() == y.bare() &&
		(i.Offset() == 0 || a.rangeOf(y, 0).Least >= 0):
		// The move has changed nothing.
		return a.linkIf(dialect.LinksWords, s, &s.registers[i.Src()]).with(result.marks & unsure)
	case x.link != 0 && y.isConstant() && (operation == insn.Add || operation == insn.Subtract):
		return a.linkSum(s, i, x, y, result)
	}
	return result
}

func (a *activation) calculateNumber(i insn.Instruction, x, y value) value {
	var result value
	switch {
	case x.is(opaque) && y.is(opaque) && i.Operation() == insn.Subtract && i.Bits() == 32 && a.Effort != Alone:
		// The distance between two pointers is not cut to 32 bits.
		a.lose(x.carrier())
		a.lose(y.carrier())
		return unbounded(blurred)
	case x.isConstant() && y.isConstant():
		known := scalar.Calculate(a.every, i, a.bigEndian, scalar.Constant(x.n), scalar.Constant(y.n))
		if n, folded := known.Constant(); folded {
			result = constant(n)
		} else if a.Effort == Alone {
			result.marks = blurred
		} else {
			result = a.ask(i, x, y)[0].a
		}
	case a.Effort != Alone:
		result = a.ask(i, x, y)[0].a
	case x.isSettled() && y.isSettled():
		result.marks = blurred | settled
	default:
		return vague
	}
	if result.is(single) {
		result.marks &^= settled
	} else {
		result.marks |= (x.marks | y.marks) & unsure
	}
	if operation := i.Operation(); i.Bits() == 64 && (operation == insn.Add || operation == insn.Subtract) {
		result.marks |= (x.marks | y.marks) & opaque
	}
	result = a.derive(result, x, y)
	if result.is(settled) && x.origin()|y.origin() != 0 {
		return result.from(a.origins.derive(i, x, y))
	}
	return result
}

// calculateAddress interprets arithmetic on anything but two numbers.
func (a *activation) calculateAddress(s *state, i insn.Instruction, x, y value) value {
	p, by, operation := x, y, i.Operation()
	if x.kind <= unused || y.leadsToStack() && !x.leadsToStack() {
		p, by = y, x
	}
	isSum := operation == insn.Add && i.Bits() == 64 && by.kind <= unused
	switch {
	case p.kind == lost:
		a.doubt(model.UnknownOwner)
		return p
	case p.kind == stack && isSum:
		return a.move(s, p, by.asNumber(), x.kind != stack)
	case p.kind == stack:
		return a.mangle(s, i, p, by)
	case p.kind == mapRef && isSum && by == constant(0):
		return p
	case p.kind == memory && isSum:
		return p.unlinked()
	case p.kind == datum && isSum && by.isConstant():
		a.relyOn(s, by)
		p.n += by.n
		return p
	case p.kind == datum && isSum:
		p.marks, p.fixed = p.marks&^single|by.marks&blurred, int32(max(p.origin(), by.origin()))
		if by.isSettled() {
			p.marks |= blurred
		}
		return p
	}
	return a.calculateNumber(i, x.asNumber(), y.asNumber())
}

// move adds a number to a stack address.
func (a *activation) move(s *state, p, by value, numberFirst bool) value {
	a.relyOn(s, by)
	a.IndexesConstants = a.IndexesConstants || by.origin() != 0
	moved := p
	if by.isConstant() && max(by.n, -by.n) < Far && max(int64(p.fixed)+by.n, -int64(p.fixed)-by.n) < Far {
		moved.fixed += int32(by.n)
		if p.fixed == 0 && moved.fixed < 0 && int(p.place) == len(s.frames)-1 {
			a.emit(a.handle(s, moved, Formed))
		}
	} else {
		x := a.handle(s, p, Moved)
		moved, x.Offset = a.slide(p, by), a.rangeOf(by, 0)
		if sum := a.rangeOf(moved, 0); sum.Least <= -Far && min(x.Offset.Least, a.rangeOf(p, 0).Least) > -Far {
			// Each step is near enough, but not their sum.
			x.Offset = sum
		}
		a.emit(x)
	}
	if numberFirst {
		moved.marks, a.Strays = moved.marks|astray, true
	}
	return moved
}

// slide adds a number to the variable part of a stack address.
func (a *activation) slide(p, by value) value {
	traits := a.every
	switch {
	case p.is(single|settled) && (by.isSettled() || by.is(relocated)):
		p.marks, traits = p.marks|settled, ideal
	case by.is(settled):
		p.marks = p.marks&^settled | blurred
	default:
		p.marks &^= settled
	}
	sum := a.valueOf(scalar.Move(traits, a.numberOf(p), a.numberOf(by)))
	return p.ranging(sum.with(by.marks & unsure))
}

// mangle interprets arithmetic on a stack address that leaves none.
func (a *activation) mangle(s *state, i insn.Instruction, p, other value) value {
	switch operation := i.Operation(); {
	case operation == insn.Move && i.Offset() == 0, operation == insn.Subtract && i.Bits() == 32,
		operation == insn.Subtract && other.kind > unused:
		// A privileged loader may take the low half of an address, or the distance between two.
	case operation == insn.Move || operation == insn.Negate || operation == insn.Swap:
		// It may do these too, though only some kernels let them pass.
	case operation == insn.Subtract:
		x := a.handle(s, p, Subtracted)
		// The other operand may be another kind of pointer.
		x.Either = x.Either || other.is(opaque) && !other.is(single) && other.n == 0
		x.Walked = x.Walked && !x.Either
		a.emit(x)
	default:
		a.emit(a.handle(s, p, Mangled))
	}
	a.escape(s, p)
	if i.Operation() == insn.Subtract && (other.kind != number || other.is(opaque)) {
		return unbounded(other.asNumber().marks & unsure)
	}
	return a.loaded(int64(i.Bits() / 8))
}

func (a *activation) wide(i insn.Instruction) value {
	to := a.function.ReferenceAt(a.at)
	switch {
	case a.isPatched():
		return unbounded(settled | blurred | relocated)
	case to == nil && i.Src() == 0 && a.at+1 < a.function.Len():
		return constant(i.Wide(a.function.Insn(a.at + 1)))
	case to == nil:
	case to.Kind == code.ToMap:
		return reference(mapRef, to.Target)
	case to.Kind == code.ToHelperPointer:
		return reference(helperPointer, to.Target)
	case to.Kind == code.ToFunction:
		return reference(functionRef, to.Target)
	default:
		if address, ok := a.constants.AddressOf(to); ok {
			return value{tag: tag{kind: datum, marks: single}, n: int64(address)}
		} else if to.Kind == code.ToData {
			return value{tag: tag{kind: memory}}
		}
	}
	// Whether an extern is there is known when the program is loaded.
	return vague
}
