package narrow

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Judge is [verifier.JudgeEach] for a report that may have been narrowed. A run of tail calls goes on
// through the programs that narrowing took out, whose functions it kept for this purpose.
// Their verdicts are forgotten if they were another kernel's.
func Judge(report *model.Report, usual verifier.Kernel, kernelOf func(*model.Object) verifier.Kernel) {
	listed := make([]int, len(report.Objects))
	for i := range report.Objects {
		object := &report.Objects[i]
		listed[i] = len(object.Programs)
		if report.Omitted.Programs > 0 {
			object.Programs = slices.Concat(object.Programs, unlistedTargets(object))
		}
	}
	saved := *report
	hadSeveral := hasSeveralKernels(report)
	verifier.JudgeEach(report, usual, kernelOf)
	if saved.Kernel != report.Kernel || saved.Releases != report.Releases || saved.Arch != report.Arch ||
		saved.NoJIT != report.NoJIT || hadSeveral || hasSeveralKernels(report) {
		report.Omitted.Verdicts = model.Verdicts{}
	}
	for i := range report.Objects {
		report.Objects[i].Programs = slices.Clip(report.Objects[i].Programs[:listed[i]])
	}
}

func hasSeveralKernels(report *model.Report) bool {
	return slices.ContainsFunc(report.Objects, func(o model.Object) bool { return o.Target != model.Target{} })
}

func unlistedTargets(object *model.Object) []model.Program {
	unlisted := object.FunctionsByID()
	for _, program := range object.Programs {
		delete(unlisted, program.ID)
	}
	var programs []model.Program
	for i := range object.Functions {
		for _, call := range object.Functions[i].TailCalls {
			for _, target := range call.Targets {
				if f := unlisted[target.Program]; f != nil {
					programs = append(programs, model.Program{Name: f.Name, ID: f.ID, Section: f.Section})
					delete(unlisted, f.ID)
				}
			}
		}
	}
	return programs
}
