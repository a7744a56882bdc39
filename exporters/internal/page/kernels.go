package page

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// onEachKernel returns the program as each kernel judges it. Where there is only one, that has no label.
func onEachKernel(program *model.Program) []model.OnKernel {
	if len(program.OnKernels) == 0 {
		return []model.OnKernel{{Program: program}}
	}
	return program.OnKernels
}

// worstVerdict is the gravest that any kernel gives.
func worstVerdict(program *model.Program) model.Verdict {
	return slices.MaxFunc(onEachKernel(program), func(a, b model.OnKernel) int {
		return severity(a.Verdict) - severity(b.Verdict)
	}).Verdict
}

// findingsAnywhere joins those of all kernels.
func findingsAnywhere(program *model.Program) (violations, cautions []model.Violation) {
	for _, on := range onEachKernel(program) {
		violations, cautions = append(violations, on.Violations...), append(cautions, on.Cautions...)
	}
	return violations, cautions
}

// verdictGroup is a verdict with the kernels that give it, unless all do.
type verdictGroup struct {
	Verdict model.Verdict
	Kernels []string
	// Rules is for the overview, which names those that are broken, or else the one that binds.
	Rules []model.Rule
}

// verdictGroups puts the gravest first.
func verdictGroups(program *model.Program) []verdictGroup {
	var groups []verdictGroup
	verdictOf := func(on model.OnKernel) model.Verdict { return on.Verdict }
	for _, alike := range lists.Group(onEachKernel(program), verdictOf) {
		kernels := lists.Map(alike, func(on model.OnKernel) string { return on.Kernel })
		groups = append(groups, verdictGroup{Verdict: alike[0].Verdict, Kernels: kernels})
	}
	if len(groups) == 1 {
		groups[0].Kernels = nil
	}
	slices.SortFunc(groups, func(a, b verdictGroup) int { return severity(b.Verdict) - severity(a.Verdict) })
	return groups
}

// findingsOf lists the violations or the cautions of the first kernel, and then those that only others have.
func (o *object) findingsOf(program *model.Program, pick func(*model.Program) []model.Violation) []finding {
	var found []finding
	for n, on := range onEachKernel(program) {
		earlier := len(found)
		for _, v := range pick(on.Program) {
			i := slices.IndexFunc(found[:earlier], func(f finding) bool {
				return f.Rule == v.Rule && f.Function == v.Function && f.Position == v.Position &&
					f.Subject == v.Subject && f.Waived == v.Waived
			})
			if i < 0 {
				i, found = len(found), append(found, o.newFinding(v))
				found[i].elsewhere = n > 0
			}
			if found[i].elsewhere {
				found[i].Kernels = lists.AppendNew(found[i].Kernels, on.Kernel)
			}
		}
	}
	return found
}
