package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// fork is what a branch does to one state.
type fork struct {
	edges answer
	// sure says that the kernel walks just the edges that are possible.
	sure bool
	// test, bit and inverted are as [run.testAt] gives them.
	test     testID
	bit      uint64
	inverted bool
}

func (a *activation) branch(block *code.Block, s *state, i insn.Instruction) {
	x, y := s.registers[i.Dst()], a.operand(s, i)
	f := a.compare(s, i, x, y)
	if x.isSettled() && y.isSettled() && f.edges[0].possible && f.edges[1].possible {
		f.recall(s, a.run, i, x, y)
	}
	if a.Effort != Alone && x.origin()|y.origin() != 0 && x.isSettled() != y.isSettled() {
		// A constant bounds a variable, which may be an index.
		a.IndexesConstants = true
	}
	if !s.doomed {
		a.noteBranch(block, s, &f, x, y)
	}
	if x.link|y.link != 0 && f.edges[0].possible && f.edges[1].possible && a.some.Has(dialect.LinksAtMostSix) {
		a.limitLinks(s, y, x)
	}
	// A function alone goes on along an edge that is ruled out.
	follows := [2]bool{f.edges[0].possible || a.Effort == Alone, f.edges[1].possible || a.Effort == Alone}
	for n, to := range [...]code.BlockID{block.Taken, block.Next} {
		along := s
		switch {
		case n == 0 && follows[0] && follows[1]:
			along = a.clone(s)
		case n == 1 && !follows[0] && !follows[1]:
			a.release(s)
			fallthrough
		case !follows[n]:
			continue
		}
		if follows[0] && follows[1] {
			a.turn(along, n == 0)
		}
		a.follow(along, i, &f, n)
		a.enter(to, along)
	}
}

// follow narrows a state to one edge: 0 for the one that is taken.
func (a *activation) follow(s *state, i insn.Instruction, f *fork, n int) {
	e := &f.edges[n]
	s.walked, s.doomed = s.walked && f.sure, s.doomed || !e.possible
	if (n == 0) != f.inverted {
		s.facts.held |= f.bit
	} else {
		s.facts.failed |= f.bit
	}
	if !e.possible || a.Effort == Alone {
		return
	}
	if i.UsesSrc() && i.Src() != i.Dst() {
		a.narrow(s, i.Src(), e.b)
	}
	a.narrow(s, i.Dst(), e.a)
}

func (a *activation) compare(s *state, i insn.Instruction, x, y value) fork {
	both := answer{{true, x, y}, {true, x, y}}
	sure := !x.is(unsure) && !y.is(unsure)
	switch {
	case x.kind == memory && y == constant(0) && i.Bits() == 64 && !i.UsesSrc() &&
		(i.Condition() == insn.Equal || i.Condition() == insn.Unequal):
		null, present := edge{x.is(orOther), constant(0), y}, edge{true, x, y}
		present.a.marks, present.a.link = 0, 0
		if i.Condition() == insn.Equal {
			return fork{edges: answer{null, present}, sure: sure}
		}
		return fork{edges: answer{present, null}, sure: sure}
	case x.kind != number || y.kind != number:
		// Newer kernels know that these are not null. An inner map may be.
		isThere := x.kind == datum || x.kind == memory && y.isConstant() ||
			x.kind == mapRef && int(x.fixed) < len(a.code.Maps)
		return fork{edges: both, sure: sure && !isThere}
	case a.Effort == Alone && (!x.isConstant() || !y.isConstant()):
		return fork{edges: both}
	}
	edges := a.ask(i, x, y)
	decided := !edges[0].possible || !edges[1].possible
	if decided || x.isSettled() && y.isSettled() {
		a.relyOn(s, x)
		a.relyOn(s, y)
	}
	disputed := (edges[0].a.marks|edges[1].a.marks)&blurred != 0
	switch {
	case decided && (x.is(opaque) || y.is(opaque)):
		return fork{edges: both}
	case decided:
		// Each path that these values stand for goes this way.
		both[0].possible, both[1].possible = edges[0].possible, edges[1].possible
		return fork{edges: both, sure: true}
	}
	for n := range edges {
		edges[n].a, edges[n].b = narrowed(x, edges[n].a, y), narrowed(y, edges[n].b, x)
	}
	return fork{edges: edges, sure: sure && !disputed}
}

// narrowed gives a value the range that a comparison with another has left it.
func narrowed(v, to, other value) value {
	if v.is(single) && to.bare() == v.bare() {
		return v
	}
	v = v.ranging(to.with(other.marks & blurred))
	if to.n != 0 && !v.is(settled) {
		v.marks |= other.marks & unsure
	}
	if v.is(single) && v.is(settled) && !v.is(relocated) {
		v.marks, v.fixed = v.marks&^(settled|blurred), 0
	}
	return v
}

// recall rules out the edge that a test of constants cannot take, since the path has passed that test before.
func (f *fork) recall(s *state, r *run, i insn.Instruction, x, y value) {
	f.test, f.bit, f.inverted = r.testAt(i, x, y)
	holds, fails := &f.edges[0], &f.edges[1]
	if f.inverted {
		holds, fails = fails, holds
	}
	holds.possible, fails.possible = s.facts.failed&f.bit == 0, s.facts.held&f.bit == 0
}

// noteBranch keeps the trail of a branch, and tells its loop where that may end.
func (a *activation) noteBranch(block *code.Block, s *state, f *fork, x, y value) {
	t, taken, next := &a.trail[a.block], f.edges[0].possible, f.edges[1].possible
	switch {
	case f.test != 0:
		t.Test = int32(f.test)
	case taken && next:
		t.Forks = true
	case s.facts != facts{} && t.Test == 0:
		// Compilers turn a test into a number by branching, and that number may decide here.
		if first, passed := a.edgeFacts[a.site()]; !passed {
			a.edgeFacts[a.site()] = s.facts
		} else if taken && t.Next || next && t.Taken {
			t.Test = int32(first.against(s.facts))
		}
	}
	t.Taken, t.Next = t.Taken || taken, t.Next || next
	if len(a.loops) == 0 || a.Effort == Alone || x.is(single) == y.is(single) && !x.isConstant() {
		return
	}
	l := &a.loops[len(a.loops)-1]
	for _, to := range [...]code.BlockID{block.Taken, block.Next} {
		if to == code.NoBlock || a.blocks[to].position < l.head || a.blocks[to].position >= l.end {
			for _, v := range [...]value{x, y} {
				if v.isConstant() && (v == y || !y.isConstant()) {
					l.stopAt(v.n)
				}
			}
		}
	}
}
