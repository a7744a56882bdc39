package driver

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/bpfstack/bpfstack/cmd/internal/project"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/draft"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Draft returns a project file for the given folder that gates all the inputs on the target, whether or not they pass.
func (d *Driver) Draft(paths []string, folder string) (*project.Draft, error) {
	inputs, err := d.load(paths, collect.Options{FramesOnly: true}, configuration{})
	if err == nil {
		err = unreadable(inputs.Report)
	}
	if err != nil {
		return nil, err
	}
	kernels, named := kernelsOf(d.Target.Target, verifier.DefaultKernel), project.DraftTargets(inputs.Report.Objects)
	ownKernels := func(object *model.Object) []verifier.Kernel {
		return kernelsOf(named.TargetOf(object, "").Or(d.Target.Target), verifier.DefaultKernel)
	}
	open := project.WithPlaceholders(inputs.Report)
	gate, err := draft.Search(open, ownKernels, func(own model.Settings) *model.Report {
		report := inputs.With(own).Report
		// A saved report cannot take the values, and nor can an object that gives a name another type.
		if len(report.Unreadable) > 0 || unlike(report, own) != nil {
			return nil
		}
		return project.WithPlaceholders(report)
	})
	if err != nil {
		return nil, err
	}
	file := &project.Draft{Gate: gate, Named: named}
	for _, kernel := range kernels {
		if kernel.Arch() == kernels[0].Arch() {
			file.Kernels = append(file.Kernels, kernel)
		}
		if !slices.Contains(file.Arches, kernel.Arch()) {
			file.Arches = append(file.Arches, kernel.Arch())
		}
	}
	for _, path := range paths {
		file.Inputs = append(file.Inputs, relativeTo(folder, path))
	}
	return file, nil
}

// relativeTo returns the path as it is seen from the folder, or whole if the two are on different volumes.
func relativeTo(folder, path string) string {
	from, fromErr := filepath.Abs(folder)
	to, toErr := filepath.Abs(path)
	relative, err := filepath.Rel(from, to)
	if cmp.Or(fromErr, toErr, err) != nil {
		relative = cmp.Or(to, path)
	}
	return filepath.ToSlash(relative)
}
