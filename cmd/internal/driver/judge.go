package driver

import (
	"errors"
	"slices"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
	"github.com/bpfstack/bpfstack/model/verifier"
)

func wasJudged(report *model.Report) bool { return report.Kernel != "" }

func hasPrograms(report *model.Report) bool {
	return slices.ContainsFunc(report.Objects, func(object model.Object) bool { return len(object.Programs) > 0 })
}

// judge applies to each object the rules of its first kernel, and returns the first report's. An object of a later
// report takes the kernel of its like in the first. No rules apply where there are no programs, unless the user or a
// saved report names a kernel.
func (d *Driver) judge(reports ...*model.Report) (verifier.Kernel, error) {
	saved, err := d.Target.saved(reports...)
	general := d.targets()[0]
	usual := kernelsOf(general, saved)[0]
	named := len(general.Kernels) > 0 || slices.ContainsFunc(reports, wasJudged)
	if err != nil || !named && !slices.ContainsFunc(reports, hasPrograms) {
		return usual, err
	}
	own := func(object *model.Object) verifier.Kernel { return kernelsOf(d.targetOf(object), saved.For(object))[0] }
	first := reports[0]
	narrow.Judge(first, usual, own)
	usual, err = verifier.KernelOf(first)
	if err != nil {
		return usual, err
	}
	for _, report := range reports[1:] {
		narrow.Judge(report, usual, func(object *model.Object) verifier.Kernel {
			isLike := func(o model.Object) bool { return o.RelativePath == object.RelativePath }
			at := slices.IndexFunc(first.Objects, isLike)
			if at < 0 && len(first.Objects) != 1 {
				return own(object)
			}
			return usual.For(&first.Objects[max(at, 0)])
		})
	}
	return usual, nil
}

// Load reads one path in as much detail as the options say, and judges it, for a command that has no use for a part
// of it. It also returns the kernel whose rules were applied.
func (d *Driver) Load(path string, options collect.Options) (*model.Report, verifier.Kernel, error) {
	inputs, c, err := d.open([]string{path}, options)
	if err != nil {
		return nil, verifier.Kernel{}, err
	}
	report := inputs.Report
	d.warn(report.Objects)
	if err := errors.Join(unreadable(report), d.verifyConstants(c, false, report.Objects)); err != nil {
		return nil, verifier.Kernel{}, err
	}
	kernel, err := d.judge(report)
	return report, kernel, err
}

// judgeOnEach gives the object's programs their OnKernels, if there are several, and changes nothing else.
func (d *Driver) judgeOnEach(object *model.Object, kernels []verifier.Kernel) {
	if len(kernels) < 2 {
		return
	}
	for _, kernel := range kernels {
		trial := *object
		trial.Functions, trial.Programs = slices.Clone(object.Functions), slices.Clone(object.Programs)
		verifier.JudgeObject(&trial, kernel)
		d.Project.Waivers.Mark(&model.Report{Objects: []model.Object{trial}}, d.Folder)
		for i := range object.Programs {
			on := model.OnKernel{Kernel: kernel.Label(), Program: &trial.Programs[i]}
			object.Programs[i].OnKernels = append(object.Programs[i].OnKernels, on)
		}
	}
}
