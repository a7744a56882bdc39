package flow

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// maxCallDepth is twice the frames that any kernel allows in a chain.
const maxCallDepth = 64

// callFunction interprets a call of a function of the object, once a global one has been passed its arguments.
func (a *activation) callFunction(s *state, function *code.Function) bag {
	for _, v := range s.registers[insn.R1 : insn.R5+1] {
		a.PassesConstants = a.PassesConstants || a.tellsOfConstants(v)
	}
	a.GuessesCalls = a.GuessesCalls || !s.walked
	if a.IsGlobal(function.Number, a.Loader) {
		s.clobber(value{})
		return bagOf(s)
	}
	return a.descend(s, function, a.arguments)
}

func (r *run) tellsOfConstants(v value) bool {
	return v.origin() != 0 || v.kind == datum && r.constants.IsSettable(constants.Address(v.n))
}

// isLent reports whether a callee's use of a value bears on its caller's frame or calls.
func (v value) isLent() bool { return v.leadsToStack() || v.kind == functionRef }

// descend follows a call, and returns the caller's states after it.
func (a *activation) descend(s *state, function *code.Function, arguments [insn.R5]value) bag {
	isActive := slices.ContainsFunc(a.active, func(other *activation) bool { return other.function == function })
	lends := slices.ContainsFunc(arguments[:], value.isLent) || slices.ContainsFunc(s.own().kept, value.isLent)
	switch {
	case a.Effort == Alone && !lends:
	case isActive || len(a.active) >= maxCallDepth:
		// The kernel refuses either, and the call graph shows why.
		a.Incomplete = a.Incomplete || a.Effort != Alone
		copy(s.registers[insn.R1:], arguments[:])
		a.passArguments(s, callee{helper: blind})
	case a.Effort == Alone:
		return a.applySummary(s, a.summarize(s, function, arguments))
	default:
		copy(s.own().keeps(), s.registers[insn.R6:insn.FramePointer])
		s.push()
		copy(s.registers[insn.R1:], arguments[:])
		return a.activate(function).solve(s)
	}
	s.clobber(vague)
	return bagOf(s)
}

// exit leaves the function, and takes its frame off the state.
func (a *activation) exit(s *state) {
	result := s.registers[insn.R0]
	if len(s.frames) == 1 {
		a.noteResult(s, result)
		a.release(s)
		return
	}
	if result.kind == stack {
		a.emit(a.handle(s, result, Returned))
		if int(result.place) == len(s.frames)-1 {
			result = vague
		}
	}
	s.frames = s.frames[:len(s.frames)-1]
	s.pointAtOwnFrame()
	s.clobber(result)
	copy(s.registers[insn.R6:insn.FramePointer], s.own().keeps())
	s.own().kept = s.own().kept[:0]
	s.renumberLinks()
	by := a.within()
	by.decisive = 1 << insn.R0
	a.put(&a.exits, s, by)
}

// returnEarly has a copy of a state leave a callee, as the dialects with some trait do.
func (a *activation) returnEarly(s *state, result value, trait dialect.Traits) {
	if len(a.active) > 1 && a.some.Has(trait) {
		early := a.clone(s)
		early.registers[insn.R0], early.walked = result, s.walked && !a.disputes(trait)
		a.exit(early)
	}
}

// noteResult is for the function that a run has started in.
func (a *activation) noteResult(s *state, result value) {
	if result.kind == stack && !a.function.IsProgram() {
		a.emit(a.handle(s, result, Returned))
	}
	a.ReturnsConstants = a.ReturnsConstants || a.tellsOfConstants(result) || result.isConstant() && s.facts != facts{}
}

// stackArgument returns the place among a frame's kept values of the argument at a distance from R11.
func stackArgument(distance int64) (int, bool) {
	n := distance/slotSize - 1
	return calleeSaved + int(n), distance%slotSize == 0 && n >= 0 && n < maxStackArguments
}

func (a *activation) outgoing(s *state, i insn.Instruction) {
	if place, ok := stackArgument(-i.Offset()); ok && i.Width() == slotSize {
		s.own().keeps()[place] = a.operand(s, i)
	} else {
		a.doubt(model.UnknownInstruction)
	}
}

func (a *activation) incoming(s *state, i insn.Instruction) value {
	place, ok := stackArgument(i.Offset())
	switch {
	case !ok || i.Width() != slotSize:
		a.doubt(model.UnknownInstruction)
	case len(s.frames) > 1:
		return s.frames[len(s.frames)-2].keeps()[place]
	}
	return anything
}
