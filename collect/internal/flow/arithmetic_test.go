package flow

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// sample returns a number and a value that holds it, mostly near the places where arithmetic wraps.
func sample(random *rand.Rand) (int64, value) {
	landmarks := []int64{0, 0, 0, 32, 1 << 7, 1 << 15, 1 << 31, -1 << 31, 1 << 32, 1 << 61, -1 << 61}
	n := landmarks[random.IntN(len(landmarks))] + random.Int64N(41) - 20
	reach := func() int64 { return []int64{0, 0, 1, 9, 1 << 20, 1 << 33}[random.IntN(6)] }
	v := between(n-reach(), n+reach())
	half := between(max(int64(int32(n))-reach(), math.MinInt32), min(int64(int32(n))+reach(), math.MaxInt32))
	switch random.IntN(12) {
	case 0:
		v = unknown
	case 1:
		v, v.kind = half, lowHalf
	case 2:
		n, v = int64(uint32(n)), zeroExtend(half)
	case 3:
		if n > 0 {
			v, v.kind = between(1+random.Int64N(n), -1-reach()), highRange
		}
	}
	if mask := random.Uint64() & random.Uint64() >> random.IntN(80); !v.isExact() {
		v.low = knownBits{mask, uint64(n) & mask}.low()
	}
	return n, v
}

func holds(v value, n int64) bool {
	if low := v.low.unpack(); uint64(n)&low.known != low.set {
		return false
	}
	switch v.kind {
	case highRange:
		return uint64(v.lo) <= uint64(n) && uint64(n) <= uint64(v.hi)
	case word, lowHalf:
		return (v.kind == lowHalf || n>>32 == 0) && v.lo <= int64(int32(n)) && int64(int32(n)) <= v.hi
	default:
		return v.kind == scalar && v.lo <= n && n <= v.hi
	}
}

// machine computes an ALU instruction as RFC 9669 defines it.
func machine(op asm.ALUOp, wide bool, extend int, a, b int64) int64 {
	x, y, width := uint64(a), uint64(b), uint64(64)
	if !wide {
		x, y, a, width = x&math.MaxUint32, y&math.MaxUint32, int64(int32(a)), 32
	}
	results := map[asm.ALUOp]uint64{
		asm.Add: x + y, asm.Sub: x - y, asm.Mul: x * y, asm.Neg: -x, asm.Mov: y,
		asm.And: x & y, asm.Or: x | y, asm.Xor: x ^ y,
		asm.LSh: x << (y % width), asm.RSh: x >> (y % width), asm.ArSh: uint64(a >> (y % width)),
		asm.Div: 0, asm.Mod: x, asm.Swap: bits.ReverseBytes64(x),
	}
	if y != 0 {
		results[asm.Div], results[asm.Mod] = x/y, x%y
	}
	if extend != 0 {
		results[asm.Mov] = uint64(b << (64 - extend) >> (64 - extend))
	}
	return int64(results[op] << (64 - width) >> (64 - width))
}

func TestArithmeticHoldsTheTrueResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 300_000 {
		op, class, extend := asm.ALUOp(random.IntN(14)<<4), []asm.Class{asm.ALUClass, asm.ALU64Class}[random.IntN(2)], 0
		if op == asm.Mov {
			extend = []int{0, 8, 16, 32}[random.IntN(4)]
		}
		a, aRange := sample(random)
		b, bRange := sample(random)
		insn := code.Instruction(op) | code.Instruction(class) | code.Instruction(extend)<<16
		o := operation{insn, Era(random.IntN(3)), false, random.IntN(2) == 0, random.IntN(4) > 0}
		got := o.evaluate(aRange, bRange)
		if want := machine(op, class == asm.ALU64Class, extend, a, b); !holds(got, want) {
			t.Fatalf("%v %v of %d in %v and %d in %v is %d, outside %v", class, op, a, aRange, b, bRange, want, got)
		}
	}
}

func jumps(op asm.JumpOp, wide bool, a, b int64) bool {
	x, y := uint64(a), uint64(b)
	if !wide {
		x, y, a, b = uint64(uint32(a)), uint64(uint32(b)), int64(int32(a)), int64(int32(b))
	}
	return map[asm.JumpOp]bool{
		asm.JEq: x == y, asm.JNE: x != y, asm.JSet: x&y != 0,
		asm.JGT: x > y, asm.JGE: x >= y, asm.JLT: x < y, asm.JLE: x <= y,
		asm.JSGT: a > b, asm.JSGE: a >= b, asm.JSLT: a < b, asm.JSLE: a <= b,
	}[op]
}

func TestBranchesKeepTheValuesThatTakeThem(t *testing.T) {
	ops := []asm.JumpOp{
		asm.JEq, asm.JNE, asm.JSet, asm.JGT, asm.JGE, asm.JLT, asm.JLE,
		asm.JSGT, asm.JSGE, asm.JSLT, asm.JSLE,
	}
	random := rand.New(rand.NewPCG(2, 2))
	narrowed := 0
	for range 300_000 {
		op, class := ops[random.IntN(len(ops))], []asm.Class{asm.JumpClass, asm.Jump32Class}[random.IntN(2)]
		a, aRange := sample(random)
		b, bRange := sample(random)
		taken := jumps(op, class == asm.JumpClass, a, b)
		c := conditionOf(code.Instruction(op) | code.Instruction(class))
		if !taken {
			c = c.negated()
		}
		c.trims = random.IntN(2) == 0
		x, possible := c.narrow(aRange, bRange)
		y, possibleToo := c.reversed().narrow(bRange, aRange)
		if !possible || !possibleToo || !holds(x, a) || !holds(y, b) {
			t.Fatalf("%v %v taken=%v with %d in %v and %d in %v leaves %v and %v, possible=%v",
				class, op, taken, a, aRange, b, bRange, x, y, possible)
		}
		if x != aRange {
			narrowed++
		}
	}
	if narrowed < 1000 {
		t.Errorf("only %d ranges were narrowed", narrowed)
	}
}

func TestJoinsHoldBothValues(t *testing.T) {
	random, all := rand.New(rand.NewPCG(3, 3)), &sets{numbers: map[uint64]int32{}}
	for range 50_000 {
		a, aRange := sample(random)
		b, bRange := sample(random)
		for _, joined := range []value{all.join(aRange, bRange), all.widen(aRange, bRange)} {
			for _, n := range []int64{a, b} {
				if !slices.ContainsFunc(all.members(joined), func(v value) bool { return holds(v, n) }) {
					t.Fatalf("%v and %v give %v, which lacks %d", aRange, bRange, all.members(joined), n)
				}
			}
		}
	}
}
