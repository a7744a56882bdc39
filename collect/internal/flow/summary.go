package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// summary is what a callee of a function alone does when it is entered in one way. Summaries keep the work linear
// where many functions lend addresses to the same ones.
type summary struct {
	// accesses are those to the first frame, each once.
	accesses []Access
	noted    map[Access]bool
	// exits hold the frames that were lent, and an empty one for each of the others.
	exits     bag
	lent      uint64
	callbacks map[int]CallbackUse
	doubtful  bool
}

// lend keeps an access to the first frame for the callers.
func (a *activation) lend(x *Access) {
	x.Owner, x.At, x.Walked = 0, 0, false
	// One instruction stands for all that use the same bytes in the same way.
	key := *x
	if !x.Open {
		key.Maker.At = 0
	}
	if !a.summary.noted[key] {
		a.spend(newNumberCost)
		a.summary.noted[key], a.summary.accesses = true, append(a.summary.accesses, *x)
	}
}

// makePortable drops all that means something only within one run.
func (s *state) makePortable() {
	for v := range s.values {
		if v.origin() != 0 {
			*v = vague
		}
	}
}

// lentFrames has a bit for each frame that a callee can reach. A frame holds no address of a later one.
func (a *activation) lentFrames(s *state, arguments [insn.R5]value) (lent uint64) {
	note := func(v value) {
		switch v.kind {
		case stack:
			lent |= 1 << v.place
		case lost:
			lent = ^uint64(0)
		default:
		}
	}
	for _, v := range arguments {
		note(v)
	}
	for _, v := range s.own().kept {
		note(v)
	}
	for depth := len(s.frames) - 1; depth >= 0; depth-- {
		for i := 0; lent>>depth&1 != 0 && i < len(s.frames[depth].slots); i++ {
			note(s.frames[depth].slots[i].value)
			a.PassesConstants = a.PassesConstants || a.tellsOfConstants(s.frames[depth].slots[i].value)
		}
	}
	return lent
}

func (a *activation) summarize(s *state, function *code.Function, arguments [insn.R5]value) *summary {
	start, lent := a.clone(s), a.lentFrames(s, arguments)
	for depth := range start.frames {
		if lent>>depth&1 == 0 {
			start.frames[depth].slots = start.frames[depth].slots[:0]
		}
	}
	start.push()
	copy(start.registers[insn.R1:], arguments[:])
	start.makePortable()
	start.path = path{}
	key := start.digest().add(uint64(function.Number))
	if known := a.summaries[key]; known != nil {
		a.release(start)
		return known
	}
	callee := a.activate(function)
	callee.summary = &summary{noted: map[Access]bool{}, lent: lent, callbacks: map[int]CallbackUse{}}
	callee.summary.exits = callee.solve(start)
	for exit := range callee.summary.exits.all {
		exit.makePortable()
	}
	callee.summary.noted = nil
	if !a.Exhausted {
		a.summaries[key] = callee.summary
	}
	return callee.summary
}

func (a *activation) applySummary(s *state, done *summary) (results bag) {
	a.spend(len(done.accesses))
	for _, x := range done.accesses {
		x.Doomed = x.Doomed || s.doomed
		if a.summary != nil {
			a.lend(&x)
		} else {
			x.Owner, x.At, x.Argument, x.Direct = int32(a.function.Number), a.at, a.argumentFor(&x), false
			a.record(&x)
		}
	}
	for function, use := range done.callbacks {
		a.noteCallback(s, reference(functionRef, function), use)
	}
	if done.doubtful {
		a.doubt(model.UnknownInCallee)
	}
	s.own().kept = s.own().kept[:0]
	for exit := range done.exits.all {
		after := a.clone(s)
		after.clobber(exit.registers[insn.R0])
		after.doomed = s.doomed || exit.doomed
		for depth := range after.frames {
			if done.lent>>depth&1 != 0 {
				after.frames[depth].slots = append(after.frames[depth].slots[:0], exit.frames[depth].slots...)
			}
		}
		a.put(&results, after, a.within())
	}
	if results.first != nil {
		a.release(s)
		return results
	}
	s.doomed = true
	s.clobber(vague)
	return bagOf(s)
}
