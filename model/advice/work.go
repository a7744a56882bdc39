package advice

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// Work is counted in functions and calls put before the verifier's rules,
// so that the same input stops at the same place.
const (
	// searchWork bounds each stage of a search, until the searches of an object have spent objectWork.
	searchWork = 40_000
	objectWork = 200_000
	// lateWork bounds each stage after that. It is enough for a program of a few functions.
	lateWork = 400
	// leastTrials is the fewest trials for which a late search is worth starting.
	leastTrials = 8
)

// trialWork is the work of judging a program once, given all that it calls.
func trialWork(program *model.Program, called []*model.Function) int {
	work := 0
	for _, function := range called {
		work += 1 + len(function.Calls)
	}
	return work * max(1, len(program.Loadings))
}

// outcome is the result of a search.
type outcome struct {
	changes []*change
	// depth and stillBroken hold after the changes.
	depth       model.Bytes
	stillBroken []string
	exhaustive  bool
	// untried says that no work was left for the search.
	untried bool
}

func (o *outcome) enough() bool { return !o.untried && o.stillBroken == nil }

// outcome returns the result of a program's search. The object's work goes to its worst programs first,
// whichever of them are asked for.
func (a *Adviser) outcome(program *model.Program) *outcome {
	if a.outcomes == nil {
		a.outcomes, a.waiting = map[model.FunctionID]*outcome{}, worstFirst(a.object)
	}
	for a.outcomes[program.ID] == nil {
		next := program
		if a.work > 0 && len(a.waiting) > 0 {
			next, a.waiting = a.waiting[0], a.waiting[1:]
		}
		a.outcomes[next.ID] = a.find(next)
	}
	return a.outcomes[program.ID]
}

func worstFirst(object *model.Object) []*model.Program {
	var programs []*model.Program
	for i := range object.Programs {
		if needsSearch(&object.Programs[i]) {
			programs = append(programs, &object.Programs[i])
		}
	}
	slices.SortStableFunc(programs, func(x, y *model.Program) int {
		return cmp.Or(cmp.Compare(x.Margin, y.Margin), cmp.Compare(y.Depth, x.Depth))
	})
	return programs
}

func (a *Adviser) find(program *model.Program) *outcome {
	called, allowance := model.Called(a.functions, program.ID), searchWork
	if a.work <= 0 {
		allowance = lateWork
		if leastTrials*trialWork(program, called) > lateWork {
			return &outcome{depth: program.Depth, untried: true}
		}
	}
	s := a.newSearch(program, called, allowance)
	changes := s.run()
	slices.SortStableFunc(changes, largestFirst)
	after := s.try(changes)
	a.work -= s.spent
	found := &outcome{changes: changes, depth: after.depth(), exhaustive: !s.gaveUp}
	for _, v := range after.violations() {
		found.stillBroken = lists.AppendNew(found.stillBroken, string(v.Rule))
	}
	return found
}
