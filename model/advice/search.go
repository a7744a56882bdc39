package advice

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/chains"
	"github.com/bpfstack/bpfstack/model/lists"
)

// search looks for the fewest changes after which a program breaks no rule.
//
// A set that passes must ease every chain that breaks a rule. So the search takes one such chain, tries each
// change that bears on it, judges the program again, and goes on with whichever chain is then the worst.
type search struct {
	*Adviser
	program *model.Program
	// reached holds bare copies of the program's function and all that it calls, callees first.
	reached  []model.Function
	position map[model.FunctionID]int
	edits    map[editID][]*change
	// noTailCall holds the functions that cannot be split off. It is nil until splits are allowed.
	noTailCall map[model.FunctionID]bool
	// overlaps lets an inlined frame use its caller's idle slots. A plan does not count on that.
	overlaps bool

	// size is the work of one trial, allowance that of each stage, and left what remains to this stage.
	size, allowance, left, spent int
	// gaveUp says that the work ran out, and deeper that a larger set might pass.
	gaveUp, deeper bool
}

func (a *Adviser) newSearch(program *model.Program, called []*model.Function, allowance int) *search {
	s := &search{
		Adviser: a, program: program, size: trialWork(program, called), allowance: allowance,
		position: make(map[model.FunctionID]int, len(called)), edits: map[editID][]*change{},
	}
	for at, function := range called {
		s.reached, s.position[function.ID] = append(s.reached, bare(function)), at
		for _, c := range s.frame(function.ID).changes {
			s.edits[c.id()] = append(s.edits[c.id()], c)
		}
	}
	return s
}

func (s *search) spend(work int) { s.left, s.spent = s.left-work, s.spent+work }

// outOfWork also notes that the search gave up.
func (s *search) outOfWork() bool {
	s.gaveUp = s.gaveUp || s.left <= 0
	return s.left <= 0
}

// belowCallbacks returns the functions that a callback reaches, in which the kernel allows no tail call.
func (s *search) belowCallbacks() map[model.FunctionID]bool {
	below := map[model.FunctionID]bool{}
	for _, function := range slices.Backward(s.reached) {
		for _, call := range function.Calls {
			below[call.Callee] = below[call.Callee] || below[function.ID] || call.Kind != model.CallDirect
		}
	}
	return below
}

// run returns the changes of a plan, or where none are enough, those that shrink the frames at fault.
func (s *search) run() []*change {
	if found := s.fewest(); found != nil {
		return s.cheapened(found)
	}
	s.noTailCall = s.belowCallbacks()
	if found := s.fewest(); found != nil {
		return found
	}
	s.left = s.allowance
	start, _ := s.greedy(func(c *change, _ model.Rule) bool { return c.callee == "" })
	return s.withoutIdle(start)
}

// cheapened replaces each move to a map by a change that costs nothing at run time, if one saves as much depth.
func (s *search) cheapened(changes []*change) []*change {
	s.left = s.allowance
	for i := range changes {
		if changes[i].Kind != model.AdviceMoveToMap {
			continue
		}
		rest := slices.Delete(slices.Clone(changes), i, i+1)
		depth, without := s.try(changes).depth(), s.try(rest)
		if without.passes() {
			continue
		}
		for _, c := range s.bearingOn(without, without.violations()[0], rest) {
			if c.minor || comparePrice(c, changes[i]) >= 0 || s.gain(c) < s.gain(changes[i]) || s.left <= 0 {
				continue
			}
			if t := s.try(append(slices.Clip(rest), c)); t.passes() && t.depth() <= depth {
				changes[i] = c
				break
			}
		}
	}
	return changes
}

// fewest tries ever larger sets. A set that is quickly found is there for when the work runs out.
func (s *search) fewest() []*change {
	s.left = s.allowance
	quick, passes := s.greedy(func(c *change, rule model.Rule) bool {
		return c.Kind != model.AdviceFlattenCall || !c.minor || rule != model.RuleCombinedStack
	})
	if passes {
		quick = s.withoutIdle(quick)
	} else {
		quick = nil
	}
	s.left, s.deeper = s.allowance, true
	for size := 1; s.deeper && (quick == nil || size <= len(quick)); size++ {
		gaveUp := s.gaveUp
		s.deeper = false
		if found := s.extend(nil, size, map[editID]bool{}); found != nil {
			return found
		}
		if size == len(quick) {
			// This last round could only have found a cheaper set of the same size.
			s.gaveUp = gaveUp
		}
	}
	return quick
}

// extend adds at most room changes, none of them barred, to make a set that passes.
func (s *search) extend(chosen []*change, room int, barred map[editID]bool) []*change {
	if s.outOfWork() {
		return nil
	}
	t := s.try(chosen)
	violations := t.violations()
	if len(violations) == 0 {
		return chosen
	}
	var options []*change
	for i, v := range violations {
		bearing := slices.DeleteFunc(s.bearingOn(t, v, chosen), func(c *change) bool { return barred[c.id()] })
		if !s.couldMend(v, bearing, len(bearing)) {
			return nil
		}
		if !s.couldMend(v, bearing, room) {
			s.deeper = true
			return nil
		}
		if i == 0 || len(bearing) < len(options) {
			options = bearing
		}
	}
	// Every set with an option in it has been tried once that option has, so the later ones go without it.
	defer func() {
		for _, c := range options {
			delete(barred, c.id())
		}
	}()
	for _, c := range options {
		if found := s.extend(append(slices.Clip(chosen), c), room-1, barred); found != nil {
			return found
		}
		barred[c.id()] = true
	}
	return nil
}

// couldMend reports whether count of the changes might be enough for a violation, at their very best.
func (s *search) couldMend(v model.Violation, changes []*change, count int) bool {
	count = min(count, len(changes))
	if count == 0 || v.Excess == 0 {
		return count > 0
	}
	gains := lists.Map(changes, func(c *change) model.Bytes { return s.mostGained(c, v) })
	slices.Sort(gains)
	var total model.Bytes
	for _, gain := range gains[len(gains)-count:] {
		total += gain
	}
	return total >= v.Excess
}

// mostGained bounds what a change takes off a chain, in any company:
// with others it may free a slot that it cannot free alone.
func (s *search) mostGained(c *change, v model.Violation) (gain model.Bytes) {
	switch c.Kind {
	case model.AdviceSplitTailCall:
		return v.Excess
	case model.AdviceFlattenCall:
		if v.Rule == model.RuleCombinedStack {
			// A trial adds the frames up, and so gains no more than the rounding.
			return s.kernel.Cost(1)
		}
		// The caller's whole frame may become that of the function which makes the tail call.
		caller := slices.IndexFunc(v.Steps, func(step model.Step) bool { return step.Function == c.Function })
		return v.Steps[caller].Counted
	}
	for _, same := range s.edits[c.id()] {
		bytes := same.unspilled
		for _, at := range same.vacated {
			bytes += s.frame(same.Function).slots[at].Bytes
		}
		for _, r := range same.resizes {
			freed := r.variable.Size
			if r.host == noSlot {
				freed -= r.size
			}
			bytes += freed.RoundUp(word) * model.Bytes(len(r.variable.places))
		}
		gain += s.kernel.Cost(max(bytes, same.Bytes))
	}
	return gain
}

// bearingOn returns the changes that could ease a violation and are not chosen yet, the preferred first.
func (s *search) bearingOn(t *trial, v model.Violation, chosen []*change) []*change {
	if v.Rule == model.RuleTailCallWithCalls {
		return s.unmixing(t, chosen)
	}
	var changes []*change
	for _, step := range chains.Counted(v.Rule, v.Steps) {
		changes = append(changes, s.frame(step.Function).changes...)
		for _, id := range t.inlined[step.Function] {
			changes = append(changes, s.frame(id).changes...)
		}
	}
	changes = append(changes, s.flattenings(v, t.function)...)
	if s.noTailCall != nil {
		isBarred := func(c *change) bool { return s.noTailCall[c.callee] }
		changes = append(changes, slices.DeleteFunc(s.splits(v, t.function), isBarred)...)
	}
	s.spend(len(changes))
	slices.SortStableFunc(changes, comparePreference)
	return compatible(lists.FirstOfEach(changes, (*change).id), chosen)
}

// compatible keeps the options that can be made beside the chosen changes.
func compatible(options, chosen []*change) []*change {
	return slices.DeleteFunc(options, func(c *change) bool { return slices.ContainsFunc(chosen, c.excludes) })
}

// unmixing returns the ways to lose one call of a program that may not have both calls and tail calls.
// Every call must go, so one at a time is enough to try.
func (s *search) unmixing(t *trial, chosen []*change) []*change {
	at := slices.IndexFunc(t.programs, func(p model.Program) bool { return breaks(&p, model.RuleTailCallWithCalls) })
	caller := t.function(t.programs[at].ID)
	if len(caller.Calls) == 0 {
		return nil
	}
	call := caller.Calls[0]
	if callee := t.function(call.Callee); call.Kind != model.CallDirect || callee == nil || !callee.IsOwn() {
		return nil
	}
	const reason = "this kernel allows no calls in a program that makes a tail call"
	options := []*change{s.inlining(caller.ID, call, reason)}
	// A split is the resort where inlining makes too large a frame.
	if s.noTailCall != nil && !s.noTailCall[call.Callee] {
		options = append(options, s.split(caller.ID, call, reason))
	}
	return compatible(options, chosen)
}

// greedy takes the largest usable saving on a chain that breaks a rule, until none does or none is left.
// Each trial serves the program and all that were split off it.
func (s *search) greedy(usable func(*change, model.Rule) bool) (chosen []*change, passes bool) {
	for !s.outOfWork() {
		t, before := s.try(chosen), len(chosen)
		if t.passes() {
			return chosen, true
		}
		for i := range t.programs {
			for _, v := range t.programs[i].Violations {
				options := lists.Filter(s.bearingOn(t, v, chosen), func(c *change) bool { return usable(c, v.Rule) })
				if len(options) > 0 {
					chosen = append(chosen, slices.MaxFunc(options, compareBytes))
					break
				}
			}
		}
		if len(chosen) == before {
			break
		}
	}
	return chosen, false
}

// withoutIdle drops the changes that others make needless.
func (s *search) withoutIdle(changes []*change) []*change {
	if len(changes) == 0 {
		return nil
	}
	excessAfter := func(changes []*change) (excess model.Bytes) {
		for _, v := range s.try(changes).violations() {
			excess += 1 + v.Excess
		}
		return excess
	}
	s.left = s.allowance
	best := excessAfter(changes)
	for i := len(changes) - 1; i >= 0 && !s.outOfWork(); i-- {
		if fewer := slices.Delete(slices.Clone(changes), i, i+1); excessAfter(fewer) <= best {
			changes = fewer
		}
	}
	return changes
}
