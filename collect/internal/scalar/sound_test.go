package scalar

import (
	"math/bits"
	"testing"

	"github.com/bpfstack/bpfstack/model/insn"
)

const samples = 100_000

// operands reads two registers at the width of an instruction.
func operands(i insn.Instruction, dst, src int64) (a, b uint64, signedA, signedB int64) {
	if i.Bits() == 32 {
		return uint64(uint32(dst)), uint64(uint32(src)), int64(int32(dst)), int64(int32(src))
	}
	return uint64(dst), uint64(src), dst, src
}

// execute is the instruction set as RFC 9669 has it.
func execute(i insn.Instruction, bigEndian bool, dst, src int64) int64 {
	if unused := 64 - i.Immediate(); i.Operation() == insn.Swap && i.ReversesBytes(bigEndian) {
		return int64(bits.ReverseBytes64(uint64(dst)) >> unused)
	} else if i.Operation() == insn.Swap {
		return int64(uint64(dst) << unused >> unused)
	}
	a, b, x, y := operands(i, dst, src)
	by, unused := b%uint64(i.Bits()), (64-i.Offset())%64
	quotient, remainder := uint64(0), a
	if b != 0 && i.Offset() == 1 {
		quotient, remainder = uint64(x/y), uint64(x%y)
	} else if b != 0 {
		quotient, remainder = a/b, a%b
	}
	results := [...]uint64{
		a + b, a - b, a * b, quotient, a | b, a & b, a << by, a >> by, -a, remainder, a ^ b,
		uint64(y << unused >> unused), uint64(x >> by),
	}
	result, _, _, _ := operands(i, int64(results[i.Operation()>>4]), 0)
	return int64(result)
}

func jumps(i insn.Instruction, dst, src int64) bool {
	a, b, x, y := operands(i, dst, src)
	return [...]bool{
		insn.Equal: a == b, insn.Unequal: a != b, insn.SharesBits: a&b != 0,
		insn.Above: a > b, insn.AboveOrEqual: a >= b, insn.Below: a < b, insn.BelowOrEqual: a <= b,
		insn.Greater: x > y, insn.GreaterOrEqual: x >= y, insn.Less: x < y, insn.LessOrEqual: x <= y,
	}[i.Condition()]
}

// Results are fed back in, so that the operands have the shapes that only steps give.
func TestEveryValueThatARunHasIsKept(t *testing.T) {
	s := newSampler(1)
	dst, x := s.number()
	for range samples {
		if s.IntN(5) == 0 {
			dst, x = s.number()
		}
		src, y := s.number()
		if s.IntN(4) == 0 {
			dst, x, src, y = src, y, dst, x
		}
		traits, i, bytes := s.traits(), s.arithmetic(), oneOf[int64](s, 1, 2, 4, 8)
		var got Number
		var want int64
		switch unused, bigEndian := 64-8*bytes, s.IntN(2) == 0; s.IntN(10) {
		case 0:
			got, want = Truncate(traits, dst, bytes), int64(uint64(x)<<unused>>unused)
		case 1:
			got, want = Calculate(traits, insn.SignExtension(bytes), false, Any, dst), x<<unused>>unused
		case 2:
			got, want = Move(traits, dst, src), x+y
		case 3, 4, 5:
			i = s.branch()
			edge, next := Compare(traits, i, dst, src)
			if !jumps(i, x, y) {
				edge = next
			}
			if !edge.Possible || !edge.Src.Contains(Constant(y)) {
				t.Fatalf("%#x with traits %#x on %d of %v and %d of %v gives %v", i, traits, x, dst, y, src, edge)
			}
			got, want = edge.Dst, x
		default:
			got, want = Calculate(traits, i, bigEndian, dst, src), execute(i, bigEndian, x, y)
		}
		if !got.Contains(Constant(want)) {
			t.Fatalf("%#x with traits %#x on %d of %v and %d of %v gives %v, without %d",
				i, traits, x, dst, y, src, got, want)
		}
		dst, x = got, want
	}
}
