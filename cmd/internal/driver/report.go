package driver

import (
	"errors"
	"os"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/advice"
	"github.com/bpfstack/bpfstack/model/focus"
	"github.com/bpfstack/bpfstack/model/narrow"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// View says how much of a report will be shown.
type View struct {
	Choice narrow.Choice
	// Short says that only what is in focus needs slots, lines and advice.
	Short bool
	// NoAdvice says that no program needs advice.
	NoAdvice bool
	// EachKernel says that the verdicts of all the target's kernels are shown, and not only those of the first.
	EachKernel bool
}

// Report takes the paths through every step. If only some inputs could be read, it returns both their report and
// an error that names the others.
func (d *Driver) Report(paths []string, view View) (*model.Report, error) {
	inputs, c, err := d.open(paths, collect.Options{FramesOnly: !view.describesAll(paths)})
	if err != nil {
		return nil, err
	}
	report := inputs.Report
	if nothingRead(report) {
		return nil, unreadable(report)
	}
	defer d.warn(report.Objects)
	if err := d.verify(paths, report, c); err != nil {
		return nil, err
	}
	kernel, err := d.judge(report)
	if err != nil {
		return nil, errors.Join(err, unreadable(report))
	}
	chosen, err := narrow.Choose(report, view.Choice)
	if err != nil {
		return nil, errors.Join(suggest(err, report), unreadable(report))
	}
	described := focus.Of(report, chosen, !view.Short).Objects
	d.addWaivable(described, report)
	for _, object := range inputs.Describe(described) {
		verifier.JudgeObject(object, kernel.For(object)) // Its findings can now name variables and lines.
	}
	d.Project.Waivers.Mark(report, d.Folder)
	narrowed := chosen.Cut(report)
	if !view.NoAdvice {
		advice.Add(narrowed, kernel, focus.Of(narrowed, nil, !view.Short).NeedsAdvice)
	}
	if view.EachKernel {
		for i := range narrowed.Objects {
			object := &narrowed.Objects[i]
			d.judgeOnEach(object, kernelsOf(d.targetOf(object), kernel.For(object)))
		}
	}
	d.rename(narrowed.Objects)
	return narrowed, unreadable(report)
}

// describesAll reports whether every object is likely to be described, so that no file need be opened twice.
func (v View) describesAll(paths []string) bool {
	if len(paths) == 1 {
		if info, err := os.Stat(paths[0]); err != nil || !info.IsDir() {
			return true
		}
	}
	return !v.Short && len(v.Choice.Globs) == 0 && v.Choice.Top == 0
}

// StackMaps is [Driver.Report] for native code, which has no programs to judge or advise.
func (d *Driver) StackMaps(paths []string, choice narrow.Choice) (*model.Report, error) {
	if err := d.reading(paths); err != nil {
		return nil, err
	}
	report := collect.StackMaps(paths, collect.Options{Stdin: d.Stdin, Sources: d.Sources})
	if err := d.admit(report, configuration{}); err != nil {
		return nil, err
	}
	d.warn(report.Objects)
	if len(report.Objects) == 0 {
		return nil, unreadable(report)
	}
	if err := narrow.Apply(report, choice); err != nil {
		return nil, errors.Join(err, unreadable(report))
	}
	return report, unreadable(report)
}
