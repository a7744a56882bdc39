package flow

import (
	"slices"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
)

// maxCallDepth is twice the frames that any kernel allows in a chain.
const maxCallDepth = 64

// view relates a callee's regions to its caller's. Offsets count from the first pointer into each,
// so that calls which differ only in where a buffer lies share one summary.
type view struct {
	sets *sets
	// windows holds the callee's regions from 1 on.
	windows []window
}

type window struct {
	region region
	origin int64
}

// inward keeps origins on a multiple of eight, so that a callee can tell which addresses are aligned.
func (v *view) inward(outer value) value {
	if !v.sets.holds(outer, pointer) {
		return outer
	}
	return v.sets.transform(outer, func(p value) value {
		if p.kind != pointer {
			return p
		}
		i := slices.IndexFunc(v.windows, func(w window) bool { return w.region == p.region })
		if i < 0 {
			i, v.windows = len(v.windows), append(v.windows, window{p.region, int64(p.anchor) &^ (cellSize - 1)})
		}
		p.region = region(i + 1)
		return advance(p, constant(-v.windows[i].origin))
	})
}

func (v *view) outward(inner value) value {
	if !v.sets.holds(inner, pointer) {
		return inner
	}
	return v.sets.transform(inner, func(p value) value {
		if p.kind != pointer {
			return p
		} else if p.region == ownFrame {
			return unknown
		}
		w := v.windows[p.region-1]
		p.region = w.region
		return advance(p, constant(w.origin))
	})
}

func (r *run) callFunction(s *state, callee *code.Function) value {
	arguments := s.registers[asm.R1 : asm.R5+1]
	for _, argument := range arguments {
		r.notePassed(argument)
	}
	if !r.follows(arguments) {
		return unknown
	}
	isGlobal := r.IsGlobal(callee, r.Loader)
	if isGlobal || r.Loader == EitherLoader && r.IsGlobal(callee, Cilium) {
		r.callGlobal(s, r.linkages[callee.Number]().Arguments)
	}
	if isGlobal || r.ended {
		// The kernel verifies it by itself.
		return unknown
	}
	return r.descend(s, callee, arguments)
}

// follows reports whether a call matters to the run. Once in a watched function, only the frame does.
func (r *run) follows(arguments []value) bool {
	return r.Mode.passesNumbers() && !r.sight.sees || slices.ContainsFunc(arguments, r.sets.isReference)
}

// maxCountedRounds is the most calls of a callback that are followed one by one.
const maxCountedRounds = 64

// iterate interprets a helper that calls back any number of times.
func (r *run) iterate(s *state, it *helper.Helper) {
	r.doubtCallback(s.registers[it.Callback])
	if count := s.registers[it.Rounds]; it.Rounds != 0 && r.Mode.prunes() && count.isConstant() && count.lo == 0 {
		r.SkipsCallback = true
		if r.Era > Older {
			return
		}
	}
	r.noteCallbacks(s.registers[it.Callback], false)
	for _, p := range r.sets.members(s.registers[it.Context]) {
		// The verifier wants the context on the stack, whatever the callback does with it.
		if p.kind == pointer {
			start := model.Offset(p.anchor)
			origin := r.here()
			origin.Argument = uint8(it.Context)
			r.log = append(r.log, Access{
				At: r.at, Use: Address, Start: start, End: start, Anchor: start,
				Argument: origin.Argument, Origin: origin, region: p.region,
			})
		}
	}
	arguments := [argumentCount]value{unknown, unknown, unknown, unknown, unknown}
	arguments[it.CallbackContext-1] = s.registers[it.Context]
	rounds := int64(noHigh)
	if count := r.sets.asScalar(s.registers[it.Rounds]); it.Rounds != 0 && count.lo >= 0 && r.Mode.unrolls() {
		rounds = count.hi
	}
	for _, callback := range r.sets.members(s.registers[it.Callback]) {
		if callback.kind == funcRef {
			r.repeat(s, r.object.Functions[callback.lo], arguments[:], rounds)
			continue
		}
		// Whoever loaded the address is charged with the call. If it may be nobody here, say so.
		r.pass(s, &helper.Buffer{Argument: it.Context, Use: helper.Updates})
		r.Incomplete = r.Incomplete || r.Mode.prunes()
		if r.loadsUndefined() {
			r.doubt("a callback may not be defined in this object")
		}
	}
}

// repeat allows for a callback running up to so many times. Linux 6.1 verifies it once, even for none.
func (r *run) repeat(s *state, callback *code.Function, arguments []value, rounds int64) {
	after := r.newEntry(s)
	defer r.release(after)
	m := merger{sets: r.sets}
	if rounds > maxCountedRounds {
		m.manner = widening
	}
	for round := int64(0); round < max(rounds, 1) && r.spend(entryCost); round++ {
		after.copyFrom(s)
		r.descend(&after.state, callback, arguments)
		if r.ended {
			// What a callback writes counts as written. One that never returns may also never be called.
			r.ended = r.sight.sees
			return
		}
		s.unwritten = after.unwritten
		if !s.absorb(&after.state, allRegisters, m) {
			return
		}
		s.blurred = true
	}
}

// doubtCallback notes a callback that is a plain number, as one is whose relocation has been lost.
func (r *run) doubtCallback(callback value) {
	if callback.isConstant() {
		r.doubt("the address of a callback has no relocation")
	}
}

func (r *run) loadsUndefined() bool {
	return slices.ContainsFunc(r.function.References, func(reference code.Reference) bool {
		return reference.Kind == code.ToExtern && !r.function.At(reference.At).IsCall() &&
			!r.types.IsKfunc(reference.Name)
	})
}

// descend interprets a callee as far as it concerns the caller's state, and returns its result.
func (r *run) descend(s *state, callee *code.Function, arguments []value) value {
	if !r.follows(arguments) {
		return unknown
	}
	if recursive := slices.Contains(r.active, callee); recursive || len(r.active) >= maxCallDepth {
		r.Incomplete, r.recursive = r.Incomplete || !recursive || r.Mode.passesNumbers(), true
		r.passAll(s, blindBuffers())
		return unknown
	}
	v := &view{sets: r.sets}
	start := r.startOf(s, arguments, v)
	sees := r.sight.through(v)
	if sees.sees {
		start.unwritten = s.unwritten
	}
	sum := r.summarize(callee, start, sees)
	if !r.spend(len(sum.accesses) + len(sum.cells)) {
		return unknown
	}
	for _, a := range sum.accesses {
		w := v.windows[a.region-1]
		a = a.moved(model.Offset(w.origin))
		a.At, a.region, a.Doomed = r.at, w.region, a.Doomed || s.doomed
		a.Argument = r.argumentFor(s, a)
		r.log = append(r.log, a)
		r.apply(s, &a)
	}
	for _, c := range sum.cells {
		w := v.windows[c.region-1]
		c.region, c.offset, c.value = w.region, int32(clamp(int64(c.offset)+w.origin)), v.outward(c.value)
		s.restore(c)
	}
	for function, use := range sum.callbacks {
		r.noteCallback(function, use)
	}
	for i, argument := range arguments {
		if sum.testedArguments&(1<<i) != 0 {
			// The kernel narrows the caller's copies along with it, and knows which result goes with which range.
			r.noteTested(argument)
			s.blurred = s.blurred || sum.forks
		}
	}
	if sees.sees {
		s.unwritten = sum.unwritten
	}
	s.blurred, r.ended = s.blurred || sum.blurred, r.Mode.prunes() && !sum.returns
	return v.outward(sum.returned)
}

// argumentFor returns the argument that points nearest below an access that a callee makes, or 0.
func (r *run) argumentFor(s *state, a Access) (argument uint8) {
	nearest := int64(noLow)
	for register := asm.R1; register <= argumentCount; register++ {
		for _, p := range r.sets.members(s.registers[register]) {
			anchor := int64(p.anchor)
			if p.kind == pointer && p.region == a.region && anchor <= int64(a.Anchor) && anchor > nearest {
				nearest, argument = anchor, uint8(register)
			}
		}
	}
	return argument
}

// startOf returns the state in which a callee starts. A quick run leaves out all numbers.
func (r *run) startOf(s *state, arguments []value, v *view) *state {
	start := &state{}
	start.reset()
	start.blurred = r.Mode == Paths && s.blurred
	for i, argument := range arguments {
		if !r.Mode.passesNumbers() && !r.sets.isReference(argument) {
			continue
		}
		given := v.inward(r.unlinked(argument))
		if argument.isNumber() && argument.link != 0 && !argument.isConstant() {
			given.link = argumentLink + uint8(i)
		}
		start.registers[asm.R1+asm.Register(i)] = given
	}
	// Cells may lead to further frames, which adds windows on the way.
	for i := 0; i < len(v.windows); i++ { //nolint:intrange // the length grows
		w := v.windows[i]
		for _, c := range s.cells {
			r.notePassed(c.value)
			if c.region == w.region && (r.Mode.passesNumbers() || r.sets.isReference(c.value)) {
				offset := int32(clamp(int64(c.offset) - w.origin))
				start.cells = append(start.cells, cell{region(i + 1), c.width, offset, v.inward(r.unlinked(c.value))})
			}
		}
	}
	return start
}
