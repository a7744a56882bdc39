package flow

import (
	"math"
	"math/bits"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// activation interprets one call of a function.
type activation struct {
	*run
	function *code.Function
	*shape
	hints   *Hints
	patched dataflow.Set
	trail   []Trail
	// apart holds the positions at which paths are kept apart. It is nil for all or none, as everywhere says.
	apart      dataflow.Set
	everywhere bool
	// waiting is by block, and exits holds the states in which the function returns.
	waiting []bag
	exits   bag
	// loops are those that the current block is in, outermost first.
	loops []loop

	block code.BlockID
	at    code.Index
	// peers are the states at the current instruction, and arguments what the call that is being followed is given.
	peers     bag
	arguments [insn.R5]value

	// summary gathers what a callee of a function alone does.
	summary *summary
}

func (r *run) activate(function *code.Function) *activation {
	a := &activation{
		run: r, function: function, shape: r.shapes[function.Number](), hints: &noHints,
		patched: r.patched[function.Number], trail: r.Trails[function.Number],
	}
	blocks := len(a.graph.Blocks)
	a.waiting = make([]bag, blocks)
	if a.trail == nil {
		r.spend(blocks)
		a.trail = make([]Trail, blocks)
	}
	if r.Effort != Alone {
		a.hints = r.Hints(function.Number)
	}
	if r.Effort != Alone || len(r.active) == 0 {
		r.Trails[function.Number] = a.trail
	}
	a.findNear()
	return a
}

// solve runs the function from a state whose last frame is its own, and returns the states in which it returns.
func (a *activation) solve(start *state) bag {
	a.active = append(a.active, a)
	for id := range a.graph.Blocks {
		if id > 0 && a.graph.Blocks[id].Root && a.Effort == Alone && len(a.active) == 1 {
			// No edge is known to lead here, so anything may.
			a.enter(code.BlockID(id), a.clone(start))
		}
	}
	if len(a.order) > 0 {
		a.enter(0, start)
	}
	for position := int32(0); int(position) < len(a.order) && !a.Exhausted; {
		position = a.advance(position)
	}
	for id := range a.graph.Blocks {
		a.Incomplete = a.Incomplete || a.waiting[id].first != nil
		a.empty(&a.waiting[id])
	}
	a.active = a.active[:len(a.active)-1]
	return a.exits
}

// advance visits the block at a position if any state waits there, and returns the position to go on with.
func (a *activation) advance(position int32) int32 {
	id := a.order[position]
	waiting, end := &a.waiting[id], a.blocks[id].loopEnd
	a.spend(1)
	if end > 0 {
		if len(a.loops) == 0 || a.loops[len(a.loops)-1].head != position {
			a.loops = append(a.loops, loop{head: position, end: end, passed: map[hash]bool{}})
		}
		a.admit(&a.loops[len(a.loops)-1], waiting, a.sieveAt(id))
	}
	if waiting.first != nil {
		states := *waiting
		*waiting = bag{}
		a.visit(id, states)
	}
	position++
	for len(a.loops) > 0 && a.loops[len(a.loops)-1].end == position {
		l := &a.loops[len(a.loops)-1]
		if a.waiting[a.order[l.head]].first != nil {
			return l.head
		}
		a.empty(&l.merged)
		a.loops = a.loops[:len(a.loops)-1]
	}
	return position
}

func (a *activation) sieveAt(id code.BlockID) sieve {
	decisive := insn.Registers(a.live[id].Reads >> decisiveBits)
	by := sieve{decisive: decisive, live: math.MaxUint64, apart: a.keepsApart(id)}
	if a.hints.Live != nil {
		by.live = a.hints.Live[id].Reads
	}
	return by
}

// enter has a state wait at a block, which then owns it.
func (a *activation) enter(id code.BlockID, s *state) {
	switch {
	case id == code.NoBlock:
		a.release(s)
	case a.blocks[id].joins:
		by := a.sieveAt(id)
		s.dropUnused(insn.Registers(a.live[id].Reads), by.live)
		a.put(&a.waiting[id], s, by)
	default:
		a.waiting[id].append(s)
	}
}

// dropUnused keeps what nothing reads from telling states apart.
func (s *state) dropUnused(registers insn.Registers, slots uint64) {
	for register := range insn.FramePointer {
		if v := &s.registers[register]; !registers.Has(register) {
			*v = value{tag: tag{kind: unused, link: v.link}}
		}
	}
	own := s.own().slots
	for dead := ^slots & dataflow.Span(0, len(own)); dead != 0; dead &= dead - 1 {
		c := &own[bits.TrailingZeros64(dead)]
		c.value, c.width, c.zero = value{tag: tag{link: c.link}}, 0, 0
		if c.link != 0 {
			c.kind = unused
		}
	}
	s.renumberLinks()
}

// visit takes states through a block side by side, and hands them on.
func (a *activation) visit(id code.BlockID, states bag) {
	block := &a.graph.Blocks[id]
	a.block, a.peers = id, states
	a.trail[id].Reached = a.trail[id].Reached || !states.first.doomed
	a.at = block.Start
	for ; a.at < block.End && a.peers.first != nil && !a.Exhausted; a.at++ {
		switch i := a.function.Insn(a.at); i.Kind() {
		case insn.Call, insn.CallRegister:
			a.call(i)
		case insn.Branch, insn.MayGoto, insn.Jump, insn.JumpRegister, insn.Exit:
			a.leave(block, i)
			return
		default:
			for s := range a.peers.all {
				a.Work++
				a.noteAbsent(s)
				a.step(s, i)
			}
			if i.Kind() == insn.LoadWide {
				a.at++
			}
		}
	}
	for s := range a.peers.drain {
		a.enter(block.Next, s)
	}
}

func (a *activation) leave(block *code.Block, i insn.Instruction) {
	kind := i.Kind()
	if kind == insn.MayGoto {
		leaving := a.converge()
		for s := range leaving.drain {
			a.enter(block.Taken, s)
		}
	}
	for s := range a.peers.drain {
		switch kind {
		case insn.Branch:
			a.branch(block, s, i)
		case insn.MayGoto:
			a.enter(block.Next, s)
		case insn.Jump:
			a.enter(block.Taken, s)
		case insn.JumpRegister:
			s.walked = false
			if len(a.graph.TableTargets) == 0 {
				a.doubt(model.UnknownJumpTable)
			}
			for _, target := range a.graph.TableTargets {
				a.enter(target, a.clone(s))
			}
			a.release(s)
		default:
			a.exit(s)
		}
	}
}

// site is the current instruction.
func (a *activation) site() Site { return Site{a.function.Number, a.at} }

func (a *activation) doubt(d model.UnknownKind) {
	if a.summary != nil {
		a.summary.doubtful = true
	} else {
		a.Doubts[a.site()] = d
	}
}
