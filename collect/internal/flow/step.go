package flow

import (
	"math"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// execute interprets the instructions of a block, up to the jump that ends it or until the path has ended.
func (r *run) execute(block *code.Block, s *state) {
	r.spend(int(block.End - block.Start))
	for at := block.Start; at < block.End && !r.ended; at++ {
		r.at = at
		switch insn := r.function.At(at); insn.Class() {
		case asm.ALU64Class, asm.ALUClass:
			r.calculate(s, insn)
		case asm.LdXClass:
			r.set(s, insn.Dst(), r.load(s, insn))
		case asm.StClass:
			r.store(s, insn, constant(insn.Immediate()))
		case asm.StXClass:
			if insn.Mode() == asm.AtomicMode {
				r.atomic(s, insn)
			} else {
				r.store(s, insn, s.registers[insn.Src()])
			}
		case asm.LdClass:
			if insn.IsWide() {
				r.set(s, insn.Dst(), r.wideValue(insn))
				at++
			} else {
				// The old packet loads are calls in disguise.
				s.clobber(unknown)
			}
		default:
			if insn.IsCall() {
				s.clobber(r.call(s, insn))
			}
		}
	}
}

func (r *run) set(s *state, register asm.Register, v value) {
	if register < asm.R10 {
		s.registers[register] = v
	}
}

// clobber leaves the registers as a call does.
func (s *state) clobber(returned value) {
	s.registers[asm.R0] = returned
	for register := asm.R1; register <= asm.R5; register++ {
		s.registers[register] = unknown
	}
}

// calculate interprets an ALU instruction. Most move a value, form an address or work on what is not known.
func (r *run) calculate(s *state, insn code.Instruction) {
	op, a, b := insn.ALUOp(), &s.registers[insn.Dst()], s.operand(insn)
	if r.isPatched() {
		b = r.patch(b)
	}
	switch wide := insn.Class() == asm.ALU64Class; {
	case op == asm.Mov && insn.Offset() == 0 && (wide || r.sets.fits(b, 32) && b.low&flaws == 0):
		r.set(s, insn.Dst(), r.copied(s, insn, b))
	case r.Mode == Rough && staysUnknown(op, a, &b):
		r.set(s, insn.Dst(), unknown)
	case op == asm.Add && a.kind == pointer && wide && b == constant(b.lo):
		address := *a
		r.set(s, insn.Dst(), advance(address, b))
		r.noteAddress(s, op, address, b, *a)
	case op == asm.Mov:
		r.operate(s, insn, unknown, b)
	case op == asm.Neg || op == asm.Swap:
		r.operate(s, insn, *a, constant(0))
	default:
		r.operate(s, insn, *a, b)
	}
}

// staysUnknown reports whether an operation takes in an unknown number, and no reference that it would lose.
func staysUnknown(op asm.ALUOp, a, b *value) bool {
	if op == asm.Mov {
		return b.isUnknown()
	}
	return b.isUnknown() && a.isPlain() || a.isUnknown() && b.isPlain()
}

func (r *run) operate(s *state, insn code.Instruction, a, b value) {
	op := insn.ALUOp()
	o := operation{insn, r.Era, !r.Mode.prunes(), r.isSettled(a), r.isSettled(b) || b.isRelocated()}
	s.blurred = s.blurred || (a.low|b.low)&frail != 0 && op != asm.Add
	var result value
	if a.kind == several || b.kind == several {
		r.spend(len(r.sets.members(a)) * len(r.sets.members(b)))
		result = r.sets.transform(a, func(a value) value {
			return r.sets.transform(b, func(b value) value { return o.evaluate(a, b) })
		})
	} else {
		result = o.evaluate(a, b)
	}
	if a.anchor != 0 || b.anchor != 0 || a.link != 0 {
		result = r.derive(insn, a, b, result)
	}
	r.set(s, insn.Dst(), result)
	if result.kind == pointer {
		r.noteAddress(s, op, a, b, result)
	}
}

// isPlain reports whether a value is a scalar that rests on nothing of interest.
func (v value) isPlain() bool { return v.kind == scalar && v.anchor == 0 }

// copied returns what a move leaves in its destination.
func (r *run) copied(s *state, insn code.Instruction, source value) value {
	switch {
	case !insn.UsesSrc() || !r.Mode.prunes():
		return source
	case insn.Class() == asm.ALU64Class || r.Era > Older || r.isSettled(source):
		return r.linked(s, &s.registers[insn.Src()])
	}
	return r.unlinked(source)
}

// wildOffset is the least distance by which the verifier refuses to move an address, used or not.
const wildOffset = 1 << 29

// noteAddress logs an address that is formed from R10, or by an amount that the verifier refuses.
func (r *run) noteAddress(s *state, op asm.ALUOp, a, b, result value) {
	if a.kind == pointer && a.anchor == 0 && result.region == ownFrame && result.anchor < 0 && result.lo > -wildOffset {
		start := model.Offset(result.anchor)
		r.log = append(r.log, Access{At: r.at, Use: Address, Start: start, End: start, Anchor: start})
	}
	if op != asm.Add {
		// What is subtracted may be another kind of address, which leaves a number.
		return
	}
	if b.kind == pointer {
		a, b = b, a
	}
	if by := b.asScalar(); by.lo <= -wildOffset || by.lo >= wildOffset || result.anchor >= wildOffset {
		start := model.Offset(min(max(a.anchor, -maxFrame), 0))
		r.log = append(r.log, Access{
			At: r.at, Use: Address, Start: start, End: start, Anchor: start, region: result.region,
			Wild: true, Relocated: result.link == adrift, Sure: r.isSure(s), Origin: r.here(),
		})
	}
}

// isPatched reports whether CO-RE has the loader change the instruction's constant or offset.
func (r *run) isPatched() bool { return r.patched != nil && r.patched.Has(int(r.at)) }

// patch returns what the loader may put in place of a number. A run that prunes nothing keeps it as compiled,
// which is where the compiler laid things out.
func (r *run) patch(compiled value) value {
	if r.Mode.prunes() {
		compiled = between(0, math.MaxInt32)
	}
	return r.sets.markRelocated(compiled)
}

func (r *run) wideValue(insn code.Instruction) value {
	reference := r.function.ReferenceAt(r.at)
	switch {
	case r.isPatched():
		return r.sets.markRelocated(unknown)
	case reference == nil && insn.Src() == 0 && r.at+1 < r.function.Len():
		return constant(r.function.At(r.at+1).Immediate()<<32 | int64(uint32(insn.Immediate())))
	case reference == nil:
	case reference.Kind == code.ToMap:
		return numbered(mapRef, reference.Target)
	case reference.Kind == code.ToHelperPointer:
		return numbered(helperPointer, reference.Target)
	case reference.Kind == code.ToFunction:
		return numbered(funcRef, reference.Target)
	case r.record != nil:
		if address, ok := r.constants.AddressOf(reference); ok {
			return value{identity: identity{kind: datum}, lo: int64(address), hi: int64(address)}
		}
	}
	return unknown
}

// The immediates of atomic instructions that do not both read and write.
const (
	atomicFetch        = 0x01
	atomicCompareSwap  = 0xf1
	atomicLoadAcquire  = 0x100
	atomicStoreRelease = 0x110
)

func (r *run) atomic(s *state, insn code.Instruction) {
	switch insn.Immediate() {
	case atomicLoadAcquire:
		r.set(s, insn.Dst(), r.load(s, insn))
		return
	case atomicStoreRelease:
		r.store(s, insn, s.registers[insn.Src()])
		return
	}
	// What an exchange fetches may be a pointer that was stored there.
	fetched := r.loadFrom(s, insn.Dst(), insn)
	for _, p := range r.sets.members(s.registers[insn.Dst()]) {
		if p.kind == pointer {
			r.apply(s, r.noteOperand(s, p, insn, Update))
		}
	}
	if insn.Immediate() == atomicCompareSwap {
		r.set(s, asm.R0, fetched)
	} else if insn.Immediate()&atomicFetch != 0 {
		r.set(s, insn.Src(), fetched)
	}
}
