package flow

import (
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
)

func (a *activation) noteCallback(s *state, callback value, use CallbackUse) {
	if callback.kind != functionRef {
		return
	}
	callbacks := a.Callbacks
	if a.summary != nil {
		callbacks = a.summary.callbacks
	}
	old := callbacks[int(callback.fixed)]
	callbacks[int(callback.fixed)] = CallbackUse{old.Sync || use.Sync, old.Async || use.Async, old.Live || !s.doomed}
}

// schedule interprets a call that has a function run later, on a stack of its own.
func (a *activation) schedule(s *state, to callee) {
	arguments := s.registers[insn.R1 : insn.R5+1]
	for _, v := range arguments {
		a.noteCallback(s, v, CallbackUse{Async: true})
	}
	a.trail[a.block].Schedules = a.trail[a.block].Schedules || !s.doomed
	if to.id != 0 && s.registers[insn.R2].isConstant() {
		a.doubt(model.UnknownCallbackRelocation)
	}
}

// repeat interprets a helper that calls back any number of times.
func (a *activation) repeat(s *state, h *helper.Helper) (results bag) {
	callback, rounds := s.registers[h.Callback], uint64(math.MaxUint64)
	if callback.kind != functionRef {
		return a.repeatUnknown(s, h)
	}
	if count := s.registers[h.Rounds].asNumber(); h.Rounds != 0 {
		a.relyOn(s, count)
		_, rounds = a.numberOf(count).Unsigned()
		s.walked = s.walked && (!count.is(unsure) || !a.some.Has(dialect.RepeatsCallbacks))
	}
	// Older kernels verify the callback once, and go on with what it has left.
	once := !a.some.Has(dialect.RepeatsCallbacks)
	if disputed := a.disputes(dialect.RepeatsCallbacks); once {
		rounds = 1
	} else if disputed {
		rounds, s.walked = max(rounds, 1), false
	}
	if rounds > 0 {
		a.noteCallback(s, callback, CallbackUse{Sync: true})
	}
	arguments := [insn.R5]value{anything, anything, anything, anything, anything}
	if h.Rounds != 0 {
		arguments[0] = value{}
	} else if s.registers[insn.R1].kind == mapRef {
		arguments[0] = s.registers[insn.R1]
	}
	if h.Context != 0 {
		arguments[h.CallbackContext-1] = s.registers[h.Context].unlinked()
	}
	s.clobber(value{})
	l := loop{passed: map[hash]bool{}}
	pending := bagOf(s)
	if !once {
		results.append(a.clone(s))
		a.mark(results, true)
		a.mark(pending, false)
	}
	for ; rounds > 0 && !a.Exhausted; rounds-- {
		a.admit(&l, &pending, a.within())
		if pending.first == nil {
			break
		}
		pending = a.round(pending, a.code.Functions[callback.fixed], arguments, !once)
		for done := range pending.all {
			leaving := bag{a.clone(done)}
			a.mark(leaving, true)
			a.put(&results, leaving.first, a.within())
		}
	}
	a.empty(&pending)
	a.empty(&l.merged)
	return results
}

// round calls a callback once from each of some states.
func (a *activation) round(from bag, callback *code.Function, arguments [insn.R5]value, forgets bool) (after bag) {
	if forgets {
		a.mark(from, false)
	}
	for s := range from.drain {
		exits := a.descend(s, callback, arguments)
		for exit := range exits.drain {
			exit.clobber(value{})
			if forgets {
				a.forget(exit)
			}
			a.put(&after, exit, a.within())
		}
	}
	return after
}

// repeatUnknown is for a callback that is not one known function. Whoever loaded its address is charged with the call.
func (a *activation) repeatUnknown(s *state, h *helper.Helper) bag {
	loadsUndefined := slices.ContainsFunc(a.function.References, func(to code.Reference) bool {
		return to.Kind == code.ToExtern && !a.function.Insn(to.At).IsCall() && !a.types.IsKfunc(to.Name)
	})
	if loadsUndefined {
		a.doubt(model.UnknownCallback)
	} else if s.registers[h.Callback].isConstant() {
		a.doubt(model.UnknownCallbackRelocation)
	}
	a.Incomplete = a.Incomplete || a.Effort != Alone
	if h.Context != 0 && s.registers[h.Context].kind == stack {
		a.pass(s, h, 0, &blind.Buffers[h.Context-1])
	}
	s.clobber(value{})
	return bagOf(s)
}
