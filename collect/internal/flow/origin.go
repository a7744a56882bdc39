package flow

import (
	"math"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
)

// A number has no use for an anchor, so that field says where it came from:
// 0, relocated, or one more than a place in [analysis.origins].
const relocated = -1

// origin says how a number was derived from a load of constants, or else from the number that it is linked to.
type origin struct {
	// load has no width unless the number rests on constants alone. The kernel then knows it exactly.
	load constants.Load
	// kept holds the number's bits that are those of the load, shifted right by shift.
	kept  uint64
	shift int64
	// masked says that the code has picked some bits out.
	masked bool
	bits   knownBits
	addend int64
}

func (v value) isNumber() bool    { return v.kind < pointer || v.kind == several }
func (v value) isRelocated() bool { return v.anchor == relocated && v.isNumber() }

func (a *analysis) originOf(v value) origin {
	if v.anchor <= 0 || !v.isNumber() {
		return origin{}
	}
	return a.origins[v.anchor-1]
}

func (a *analysis) restsOnConstants(v value) bool {
	return v.anchor > 0 && v.isNumber() && a.origins[v.anchor-1].load.Width != 0
}

// isSettled reports whether the kernel, on any one path, knows a number exactly.
func (a *analysis) isSettled(v value) bool {
	if v.kind != several {
		return v.isConstant() && !v.isRelocated() || a.restsOnConstants(v)
	}
	members := a.sets.members(v)
	return members[0].isConstant() && members[len(members)-1].isConstant() && !v.isRelocated() || a.restsOnConstants(v)
}

func (a *analysis) from(o origin, v value) value {
	if v.isConstant() || !v.isNumber() {
		return v
	}
	if a.originNumbers[o] == 0 {
		a.origins = append(a.origins, o)
		a.originNumbers[o] = int32(len(a.origins))
	}
	v.anchor = a.originNumbers[o]
	return v
}

// readConstant returns what a load from read-only data yields.
func (r *run) readConstant(address value, insn code.Instruction) value {
	width := insn.Width()
	if !address.isExact() {
		loaded := unsigned(unknown, 8*width)
		r.SkimsConstants = r.SkimsConstants || r.constants.IsSettable(constants.Address(address.lo))
		if address.anchor == 0 {
			return loaded
		}
		// Other constants choose the element, so a test of it is a reason to tell those apart.
		chooser := r.origins[address.anchor-1]
		chooser.bits, chooser.addend = knownBits{}, 0
		return r.from(chooser, loaded)
	}
	load := constants.Load{Address: constants.Address(address.lo + insn.Offset()), Width: int(width)}
	if last := &r.lastRead; last.load != load {
		last.load, last.value = load, r.valueOf(load)
	}
	return r.lastRead.value
}

func (r *run) valueOf(load constants.Load) value {
	width, read := int64(load.Width), r.Values.Read(load)
	loaded := unsigned(unknown, 8*width)
	switch {
	case !read.Ranged:
	case read.Most == math.MaxInt64 && read.Least > 0 && !read.Signed:
		loaded = value{identity: identity{kind: highRange}, lo: read.Least, hi: -1}
	case read.Most == math.MaxInt64 && !read.Signed:
	case width == 4:
		loaded = zeroExtend(between(read.Least, read.Most))
	default:
		loaded = unsigned(between(read.Least, read.Most), 8*width)
	}
	known := knownBits{read.Known, read.Bits}
	if loaded.kind == scalar {
		loaded = loaded.refined(known)
	}
	if len(read.Open) == 0 {
		return loaded
	}
	if r.Mode.prunes() {
		for _, c := range read.Open {
			r.Open[c] = true
		}
	}
	return r.from(origin{load: load, kept: math.MaxUint64 >> (64 - 8*width), bits: known}, loaded)
}

// derive gives the result of an ALU instruction its origin.
func (r *run) derive(insn code.Instruction, a, b, result value) value {
	op := insn.ALUOp()
	if op != asm.Mov {
		r.noteMeeting(a, b)
	}
	switch {
	case a.isRelocated() || b.isRelocated():
		return r.sets.markRelocated(result)
	case result.kind == datum:
		result.anchor = 0
		for _, operand := range [...]value{a, b} {
			if r.restsOnConstants(operand) && (a.isExact() || b.isExact()) {
				result.anchor = operand.anchor
			}
		}
		return result
	case !result.isNumber() || r.sets.isReference(result):
		return result
	case op == asm.Mov && r.restsOnConstants(b):
		o := r.originOf(b)
		if size := insn.Offset(); size >= 8 && size <= 32 {
			o.kept, o.bits = o.kept&(1<<size-1), knownBits{o.bits.known & (1<<size - 1), o.bits.set & (1<<size - 1)}
		}
		o.bits = computeBits(op, knownBits{}, o.bits, widthOf(insn))
		return r.from(o, result)
	case r.restsOnConstants(a) && r.isSettled(b):
		return r.follow(insn, a, b, result)
	case r.restsOnConstants(b) && r.isSettled(a) && (op == asm.And || op == asm.Add || op == asm.Or):
		return r.follow(insn, b, a, result)
	case r.restsOnConstants(b) && r.isSettled(a):
		return r.from(origin{load: r.originOf(b).load}, result)
	}
	keepsLink := r.Era >= Newer && op == asm.Add && insn.Class() == asm.ALU64Class && a.kind == scalar &&
		a.link != 0 && a.anchor == 0 && b.isConstant() && b.fits(31) && !result.isExact()
	if keepsLink {
		result.link = a.link
		return r.from(origin{addend: b.lo}, result)
	}
	return result
}

// follow carries the origin of a number that rests on constants through an operation with a settled operand.
func (r *run) follow(insn code.Instruction, v, operand, result value) value {
	o, op, width := r.originOf(v), insn.ALUOp(), widthOf(insn)
	if !operand.isConstant() {
		return r.from(origin{load: o.load}, result)
	}
	o.bits = computeBits(op, o.bits.with(bitsOf(r.sets.asScalar(v))), bitsOf(operand), width)
	o.kept &= math.MaxUint64 >> (64 - width)
	switch by := operand.lo & (width - 1); op {
	case asm.And:
		o.kept, o.masked = o.kept&uint64(operand.lo), true
	case asm.LSh:
		o.kept, o.shift = o.kept<<by, o.shift-by
	case asm.RSh, asm.ArSh:
		o.kept, o.shift = o.kept>>by, o.shift+by
	case asm.Add:
		o.addend += operand.lo
	case asm.Sub:
		o.addend -= operand.lo
	default:
	}
	// A counter would have a new origin in every round.
	if r.graph.Blocks[r.block].InLoop && len(r.origins) > maxOrigins {
		o = origin{load: o.load}
	}
	if result.kind == scalar {
		result = result.refined(o.bits)
	}
	return r.from(o, result)
}

const maxOrigins = 4096

// testOf says how a branch that compares a number with a known one looks at constants.
func (o origin) testOf(op asm.JumpOp, against int64) constants.Test {
	test := constants.Test{Load: o.load, Pivot: against - o.addend}
	looksAt := o.kept
	if op == asm.JSet {
		looksAt &= uint64(against)
	}
	if o.shift < 0 {
		looksAt, test.Pivot = looksAt>>-o.shift, test.Pivot>>-o.shift
	} else {
		looksAt, test.Pivot = looksAt<<o.shift, test.Pivot<<o.shift
	}
	if o.masked || op == asm.JSet {
		test.Bits = looksAt
	}
	test.Below = op != asm.JGT && op != asm.JSGT && op != asm.JLE && op != asm.JSLE
	test.Above = op != asm.JLT && op != asm.JSLT && op != asm.JGE && op != asm.JSGE
	return test
}

// noteTest records a branch that can go either way, if constants decide it.
func (r *run) noteTest(insn code.Instruction, dst, src value) {
	var test constants.Test
	switch {
	case r.restsOnConstants(dst) && r.isSettled(src):
		test = r.originOf(dst).testOf(insn.JumpOp(), r.sets.asScalar(src).lo)
	case r.restsOnConstants(src) && r.isSettled(dst):
		op := asm.JEq
		if insn.JumpOp() == asm.JSet {
			op = asm.JSet
		}
		test = r.originOf(src).testOf(op, r.sets.asScalar(dst).lo)
	case dst.kind == several && r.isSettled(dst) && r.isSettled(src) && r.lastTest.Load.Width != 0:
		// Compilers turn a comparison into a number by branching, so it is most likely the last one's result.
		test = r.lastTest
	default:
		return
	}
	r.lastTest = test
	if block, tests := &r.record.Blocks[r.block], &r.record.Tests; block.Test == 0 {
		// Debug output repeats one test hundreds of times.
		if len(*tests) == 0 || (*tests)[len(*tests)-1] != test {
			*tests = append(*tests, test)
		}
		block.Test = int32(len(*tests))
	}
}

func (r *run) noteMeeting(a, b value) {
	if r.restsOnConstants(a) && !r.isSettled(b) || r.restsOnConstants(b) && !r.isSettled(a) {
		r.IndexesByConstant = true
	}
}

// tellsOfConstants reports whether a value says anything about constants, or leads to them.
func (r *run) tellsOfConstants(v value) bool {
	chosen := v.kind == several && r.lastTest.Load.Width != 0 && r.isSettled(v)
	return chosen || r.restsOnConstants(v) || v.kind == datum && r.constants.IsSettable(constants.Address(v.lo))
}

func (r *run) notePassed(v value) { r.PassesConstants = r.PassesConstants || r.tellsOfConstants(v) }

// markRelocated notes that a number, or the offset of an address, rests on what CO-RE patches.
func (s *sets) markRelocated(v value) value {
	if s.holds(v, pointer) {
		return s.transform(v, func(member value) value {
			if member.kind == pointer {
				member.link = adrift
			}
			return member
		})
	}
	if v.isNumber() {
		v.anchor = relocated
	}
	return v
}
