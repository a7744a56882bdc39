package flow

import (
	"math"
	"math/bits"

	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// ideal is for settled numbers, of which the kernel knows all that is true.
const ideal = ^dialect.Traits(0)

// newNumberCost is mostly for the memory that a new number or answer takes.
const newNumberCost = 48

// numbers holds the ranges that values refer to, and what has been worked out from them.
type numbers struct {
	table   []scalar.Number
	places  map[scalar.Number]int64
	answers map[question]answer
}

// question is an arithmetic instruction or a branch, with nothing but the ranges of its operands.
type question struct {
	operation insn.Instruction
	a, b      int64
	// The marks say whether each is single or settled.
	aMarks, bMarks uint32
}

// answer has, for arithmetic, the result as the first operand of the first edge.
type answer [2]edge

// edge is one way out of a branch, and what it leaves of the operands.
type edge struct {
	possible bool
	a, b     value
}

func (r *run) numberOf(v value) scalar.Number {
	switch {
	case v.is(single):
		return scalar.Constant(v.n)
	case v.n == 0:
		return scalar.Any
	}
	return r.numbers.table[v.n-1]
}

// valueOf returns a number with no marks but single. A function alone keeps no ranges.
func (r *run) valueOf(n scalar.Number) value {
	if known, ok := n.Constant(); ok {
		return constant(known)
	} else if n == scalar.Any || r.Effort == Alone {
		return value{}
	}
	place := r.numbers.places[n]
	if place == 0 {
		r.spend(newNumberCost)
		r.numbers.table = append(r.numbers.table, n)
		place = int64(len(r.numbers.table))
		r.numbers.places[n] = place
	}
	return value{n: place}
}

// ranging returns v with the range of another value, and with that one's doubts too.
func (v value) ranging(other value) value {
	v.marks, v.n = v.marks&^single|other.marks&(single|unsure), other.n
	return v
}

// settledValue moves the ends of a range to numbers that have its stride, so that a loop's test can reach them.
func (r *run) settledValue(n scalar.Number) value {
	known, ones := n.Bits()
	stride := int64(1) << min(bits.TrailingZeros64(^known), 30)
	if least, most := n.Signed(); stride > 1 && least > math.MinInt64/2 && most < math.MaxInt64/2 && least != most {
		least, most = least+(int64(ones)-least)&(stride-1), most-(most-int64(ones))&(stride-1)
		if least <= most {
			n = scalar.Signed(least, most).WithBits(known, ones)
		}
	}
	return r.valueOf(n)
}

// ask returns what every dialect of the run knows of an instruction's outcome. Where they differ, that is blurred.
func (r *run) ask(i insn.Instruction, a, b value) answer {
	const telling = single | settled
	q := question{i.WithoutOperands(), a.n, b.n, uint32(a.marks & telling), uint32(b.marks & telling)}
	if known, ok := r.numbers.answers[q]; ok {
		return known
	}
	least := r.answerOf(r.every, i, a, b)
	if r.every != r.some && r.answerOf(r.some, i, a, b) != least {
		r.Disputed = true
		for n := range least {
			least[n].a, least[n].b = least[n].a.with(blurred), least[n].b.with(blurred)
		}
	}
	r.spend(newNumberCost)
	r.numbers.answers[q] = least
	return least
}

// disputes reports whether only some dialects of the run have a trait, and notes it.
func (r *run) disputes(trait dialect.Traits) bool {
	disputed := r.some.Has(trait) && !r.every.Has(trait)
	r.Disputed = r.Disputed || disputed
	return disputed
}

func (r *run) answerOf(traits dialect.Traits, i insn.Instruction, a, b value) answer {
	x, y := r.numberOf(a), r.numberOf(b)
	bothSettled := a.is(single|settled) && b.is(single|settled) && (a.is(settled) || b.is(settled))
	switch {
	case i.Kind() == insn.Branch && bothSettled:
		taken, next := scalar.Compare(ideal, i, x, y)
		return answer{edgeOf(taken, r.settledValue), edgeOf(next, r.settledValue)}
	case i.Kind() == insn.Branch && (a.is(settled) || b.is(settled)):
		return r.compareWithSettled(traits, i, a, b)
	case i.Kind() == insn.Branch:
		taken, next := scalar.Compare(traits, i, x, y)
		edges := answer{edgeOf(taken, r.valueOf), edgeOf(next, r.valueOf)}
		for n, e := range [...]scalar.Edge{taken, next} {
			// No two values take such an edge, and what older kernels hold there is not worth copying.
			if e.Possible && !a.is(single) && !b.is(single) && !traits.Has(dialect.ComparesVariables) &&
				(e.Dst == scalar.Any && x != scalar.Any || e.Src == scalar.Any && y != scalar.Any) {
				edges[n].a, edges[n].b = edges[n].a.with(blurred), edges[n].b.with(blurred)
			}
		}
		return edges
	case bothSettled && r.folds(traits, i, y):
		return answer{{a: r.settledValue(scalar.Calculate(ideal, i, r.bigEndian, x, y)).with(settled)}}
	}
	v := r.valueOf(scalar.Calculate(traits, i, r.bigEndian, x, y))
	// Some kernels follow a mask of all bits or none on two paths.
	least, most := x.Signed()
	if forks := least == -1 && most == 0; (forks || a.is(settled) || b.is(settled)) && !v.is(single) {
		v = v.with(blurred)
	}
	return answer{{a: v}}
}

func edgeOf(e scalar.Edge, valueOf func(scalar.Number) value) edge {
	if !e.Possible {
		return edge{}
	}
	return edge{true, valueOf(e.Dst), valueOf(e.Src)}
}

// folds reports whether the kernel works out an operation on two constants, be the second ever so large.
func (r *run) folds(traits dialect.Traits, i insn.Instruction, second scalar.Number) bool {
	_, most := second.Unsigned()
	_, known := scalar.Calculate(traits, i, r.bigEndian, scalar.Constant(3), scalar.Constant(int64(most))).Constant()
	return known
}

// compareWithSettled narrows a variable as any of the constants would that the other operand stands for.
func (r *run) compareWithSettled(traits dialect.Traits, i insn.Instruction, a, b value) answer {
	x, y := r.numberOf(a), r.numberOf(b)
	var edges, narrowed [2]scalar.Edge
	edges[0], edges[1] = scalar.Compare(traits, i, x, y)
	narrowed[0], narrowed[1] = scalar.Compare(traits|dialect.ComparesVariables, i, x, y)
	var result answer
	for n, e := range narrowed {
		isEquality := i.Condition() == insn.Equal || i.Condition() == insn.Unequal
		switch {
		case isEquality && !traits.Has(dialect.ComparesVariables):
			// Such a kernel takes the variable for the constant, be that in its range or not.
			both := scalar.Join(x, y)
			e = scalar.Edge{Dst: both, Src: both}
		case !e.Possible || i.Condition() == insn.SharesBits:
			e = scalar.Edge{Dst: x, Src: y}
		}
		e.Possible = edges[n].Possible
		if a.is(settled) {
			e.Dst = x
		} else {
			e.Src = y
		}
		result[n] = edgeOf(e, func(n scalar.Number) value { return r.valueOf(n).with(blurred) })
	}
	return result
}

// loaded returns what a load of unknown bytes yields.
func (r *run) loaded(width int64) value {
	if width == slotSize || r.Effort == Alone {
		return value{}
	}
	return r.valueOf(scalar.Loaded(width, false))
}

// fits reports whether a number loses nothing when it is cut to so many bytes.
func (r *run) fits(v value, width int64) bool {
	if width == slotSize {
		return true
	}
	_, most := r.numberOf(v).Unsigned()
	return v.kind == number && most>>(8*width) == 0
}
