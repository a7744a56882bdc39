package driver

import (
	"errors"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/focus"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Gate says what a check asks of its inputs.
type Gate struct {
	// Policy lacks its kernels and its baseline, which the driver knows.
	Policy budget.Policy
	// Baselines holds paths. Each configuration is compared with all that can take its values, as one.
	Baselines []string
	// Short says that only the findings in focus need occupants, lines and advice.
	Short bool
}

// build is the inputs and the baseline in one configuration.
type build struct {
	configuration
	inputs *collect.Inputs
	// baseline may be nil. Otherwise its objects are those of its parts.
	baseline *model.Report
	parts    []baselinePart
}

// Check applies a gate to each configuration on each kernel.
// Like [Driver.Report], it may return both a result and an error.
func (d *Driver) Check(paths []string, gate Gate) (*budget.Result, error) {
	builds, err := d.openBuilds(paths)
	if err != nil {
		return nil, err
	}
	report := builds[0].inputs.Report
	defer d.warn(report.Objects)
	for _, b := range builds {
		if err := d.verify(paths, b.inputs.Report, b.configuration); err != nil {
			return nil, err
		}
	}
	baselines := distinctPaths(gate.Baselines)
	if err := d.openBaselines(baselines, builds); err != nil {
		return nil, err
	}
	assessed, err := d.assess(gate.Policy, builds)
	if err != nil {
		return nil, errors.Join(unreadable(report), suggest(err, report))
	}
	if err := refuseUnused(baselines, builds, assessed); err != nil {
		return nil, errors.Join(unreadable(report), err)
	}

	var stale error
	if len(d.Project.Waivers) > 0 && d.checksAllCases(builds) && d.isWhole(paths, report) {
		stale = d.Project.RefuseWaivers(assessed.DemandMatches())
	}

	explained := focus.OfCheck(assessed.Result, !gate.Short)
	for i, b := range builds {
		objects := assessed.Objects(i, explained)
		b.inputs.Describe(objects)
		for _, part := range b.parts {
			part.Describe(objects)
		}
	}
	assessed.Explain(explained)
	return assessed.Result, errors.Join(unreadable(report), stale)
}

func (d *Driver) openBuilds(paths []string) ([]build, error) {
	configurations, err := d.configurations(d.Project.ConfigurationNames())
	if err != nil {
		return nil, err
	}
	first, err := d.load(paths, collect.Options{FramesOnly: true, Spared: d.olderDialects()}, configurations[0])
	if err != nil {
		return nil, err
	}
	if nothingRead(first.Report) {
		return nil, unreadable(first.Report)
	}
	builds := []build{{configuration: configurations[0], inputs: first}}
	for _, c := range configurations[1:] {
		inputs := first.With(c.settings)
		if err := d.admit(inputs.Report, c); err != nil {
			return nil, err
		}
		if len(inputs.Report.Unreadable) > len(first.Report.Unreadable) {
			return nil, unreadable(inputs.Report)
		}
		builds = append(builds, build{configuration: c, inputs: inputs})
	}
	return builds, nil
}

func (d *Driver) assess(policy budget.Policy, builds []build) (*budget.Gate, error) {
	saved, err := d.Target.saved(builds[0].inputs.Report)
	if err != nil {
		return nil, err
	}
	// A gate does not loosen because its input was once reported on for a newer kernel.
	policy.Kernels, policy.Folder = kernelsOf(d.targets()[0], saved.WithDefaultReleases()), d.Folder
	policy.KernelsOf = func(object *model.Object) []verifier.Kernel {
		return kernelsOf(d.targetOf(object), saved.For(object).WithDefaultReleases())
	}
	policy.Waivers = d.Project.Waivers
	reports := make([]budget.Build, len(builds))
	for i, b := range builds {
		d.describeWaivable(b, policy.KernelsOf)
		reports[i] = budget.Build{Configuration: b.Name, Report: b.inputs.Report, Baseline: b.baseline}
	}
	return budget.Assess(policy, reports...)
}
