package diff

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// gained returns the violations or cautions that the new side has more of than the old, but for those about bytes,
// which causes explain. They are known by their rule, since the other side may lack names and lines.
func gained(before, after []model.Violation) []model.Violation {
	surplus := map[model.Rule]int{}
	for _, v := range after {
		surplus[v.Rule]++
	}
	for _, v := range before {
		surplus[v.Rule]--
	}
	gains := []model.Violation{}
	for _, familiar := range []bool{false, true} {
		for _, v := range after {
			known := slices.ContainsFunc(before, func(old model.Violation) bool {
				return old.Rule == v.Rule && old.Function == v.Function && old.Subject == v.Subject
			})
			if known == familiar && surplus[v.Rule] > 0 && v.Excess == 0 {
				gains = append(gains, v)
				surplus[v.Rule]--
			}
		}
	}
	return gains
}

func rulesOf(violations []model.Violation) []model.Rule {
	return lists.Map(violations, func(v model.Violation) model.Rule { return v.Rule })
}

// absorbedFrames returns the functions that the programs reach, and whose frames grew within their rounding.
func absorbedFrames(path string, before, after *side, programs []subject) []Change {
	roots := lists.Map(programs, func(s subject) model.FunctionID { return s.function.ID })
	var changes []Change
	for _, function := range model.Called(after.byID, roots...) {
		old := before.byID[function.ID]
		if old == nil || old.LeastFrame() >= function.LeastFrame() ||
			after.kernel.Cost(old.LeastFrame()) != after.kernel.Cost(function.LeastFrame()) {
			continue
		}
		was, is := before.alone(old), after.alone(function)
		change := newChange(path, Absorbed, was, is)
		change.Causes = largestFirst(mergeCancelling(explainFrame(was.part(old.ID), is.part(function.ID))))
		changes = append(changes, change)
	}
	return changes
}

func (r *Result) noteCompiler(before, after *model.Object) {
	if before.Compiler == "" || after.Compiler == "" || before.Compiler == after.Compiler {
		return
	}
	at := slices.IndexFunc(r.Compilers, func(c CompilerChange) bool {
		return c.Old == before.Compiler && c.New == after.Compiler
	})
	if at < 0 {
		at, r.Compilers = len(r.Compilers),
			append(r.Compilers, CompilerChange{Old: before.Compiler, New: after.Compiler})
	}
	r.Compilers[at].Objects++
}
