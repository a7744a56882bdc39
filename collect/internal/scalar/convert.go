package scalar

import (
	"math/bits"

	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

func moved(t dialect.Traits, i insn.Instruction, src Number) Number {
	switch from := i.Offset(); {
	case from == 0 && i.Bits() == 64:
		return src
	case from == 0:
	case from != 8 && from != 16 && from != 32:
		return Any // It casts between address spaces.
	case i.Bits() == 64:
		return extended(src.wide, int(from))
	default:
		src = extended(src.low, int(from))
	}
	if src.knows(32) {
		return Constant(int64(uint32(src.bits.ones)))
	}
	src.clearHighHalf(t)
	return src.settled(t)
}

func swapped(t dialect.Traits, i insn.Instruction, bigEndian bool, n Number) Number {
	width := i.Immediate()
	if !t.Has(dialect.SwapsBytes) || width != 16 && width != 32 && width != 64 {
		return Any
	}
	if unused := 64 - width; i.ReversesBytes(bigEndian) {
		known, ones := bits.ReverseBytes64(n.bits.known), bits.ReverseBytes64(n.bits.ones)
		n = Number{bits: pattern{known >> unused, ones >> unused}}
	}
	n = Truncate(t, n, width/8)
	return n.settled(t)
}

// Truncate returns the low bytes of a number, as a narrow load of a spill does.
func Truncate(t dialect.Traits, n Number, bytes int64) Number {
	if bytes >= 8 {
		return n
	}
	n.bits = n.bits.cut(int(8 * bytes))
	if n.knows(64) {
		return Constant(int64(n.bits.ones))
	}
	mask := uint64(1)<<(8*bytes) - 1
	least, most := n.Unsigned()
	if least^most > mask {
		least, most = 0, mask
	}
	kept := between(least&mask, most&mask)
	n.wide = bounds[uint64]{kept, kept.flipped()}
	if bytes < 4 {
		n.copyLowHalf()
	} else if !t.Has(dialect.RelatesHalves) {
		return n
	}
	return n.settled(t)
}

// extended keeps bounds whose ends agree in the sign that is extended, and in all bits above it.
func extended[W word](b bounds[W], width int) Number {
	least, most := b.signedEnds()
	if (least^most)>>(width-1) != 0 {
		return Loaded(int64(width/8), true)
	}
	unused := 64 - width
	return Signed(least<<unused>>unused, most<<unused>>unused)
}
