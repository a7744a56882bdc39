// Package draft searches for the gate that suits some objects, as a first project file states it.
//
// This package serves the bpfstack command, and may change in any release.
package draft

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Gate is one way to gate the objects, with its outcome.
type Gate struct {
	// Report holds the objects as they were read, with any values for their constants.
	Report *model.Report
	// Own, if set, holds the objects' own values of the constants that must be fixed for them to pass.
	Own []model.Setting
	// Failures holds each program that fails, in the first case in which it does.
	// Passing is then the oldest released kernel without any, or empty.
	Failures []*budget.Program
	Passing  string
	// Max is the budget of all programs. Deepest names the deepest with its depth.
	Max, Deepest string
	// Unbounded names the programs whose depth cannot be bounded.
	Unbounded []string

	result *budget.Result
}

// Kernels returns those that an object is gated on.
type Kernels func(*model.Object) []verifier.Kernel

// Search gates all of the report on its kernels, whether or not it passes. It fixes constants at the objects' own
// values if fewer programs then fail. With returns the report under other settings, or nil if it cannot take them.
func Search(report *model.Report, kernels Kernels, with func(model.Settings) *model.Report) (*Gate, error) {
	best, err := try(report, kernels)
	if err != nil {
		return nil, err
	}
	if own := ownValues(report, best.result); len(own) > 0 {
		if report := with(model.Settings{Set: own}); report != nil {
			fixed, err := try(report, kernels)
			if err != nil {
				return nil, err
			}
			if len(fixed.Failures) < len(best.Failures) {
				best, fixed.Own = fixed, own
			}
		}
	}
	best.setBudget()
	if len(best.Failures) > 0 {
		best.Passing, err = best.oldestPassing(kernels)
	}
	return best, err
}

func try(report *model.Report, kernels Kernels) (*Gate, error) {
	assessed, err := budget.Assess(budget.Policy{KernelsOf: kernels, AllowUnknown: true}, budget.Build{Report: report})
	if err != nil {
		return nil, err
	}
	g := &Gate{Report: report, result: assessed.Result}
	for i := range g.result.Programs {
		p, listed := &g.result.Programs[i], len(g.Failures)
		// The cases of one program follow each other.
		isListed := listed > 0 && g.Failures[listed-1].Variant() == p.Variant()
		if p.Status == budget.Fail && !isListed {
			g.Failures = append(g.Failures, p)
		}
	}
	return g, nil
}

// oldestPassing returns the first release after one that fails on which every program passes, on the architectures
// of all the kernels, or "".
func (g *Gate) oldestPassing(kernels Kernels) (string, error) {
	failed, err := verifier.ParseKernel(cmp.Or(g.Failures[0].Releases, g.Failures[0].Kernel))
	if err != nil {
		return "", err
	}
	for _, later := range failed.Later() {
		targets := func(object *model.Object) (moved []verifier.Kernel) {
			for _, kernel := range kernels(object) {
				moved = append(moved, later.On(kernel.Arch()))
			}
			return moved
		}
		if tried, err := try(g.Report, targets); err != nil || len(tried.Failures) == 0 {
			return later.String(), err
		}
	}
	return "", nil
}

// ownValues returns the initial values of the constants that failures depend on, where the objects agree on one.
func ownValues(report *model.Report, result *budget.Result) []model.Setting {
	initial := map[string]string{}
	for i := range report.Objects {
		for _, constant := range report.Objects[i].Constants {
			if value, known := initial[constant.Name]; known && value != constant.Initial {
				constant.Initial = ""
			}
			initial[constant.Name] = constant.Initial
		}
	}
	var own []model.Setting
	for _, program := range result.Programs {
		for _, name := range program.DependsOn {
			setting := model.Setting{Name: name, Value: initial[name]}
			if program.Status == budget.Fail && setting.Value != "" && !slices.Contains(own, setting) {
				own = append(own, setting)
			}
		}
	}
	return own
}

// setBudget leaves a tenth of the limit free if the programs do, and allows the depths that are unknown.
func (g *Gate) setBudget() {
	programs := g.result.Programs
	deepest := slices.MaxFunc(programs, func(a, b budget.Program) int {
		return cmp.Compare(a.Depth*b.Limit, b.Depth*a.Limit)
	})
	g.Deepest = fmt.Sprintf("%s, with %d of %d bytes", deepest.Label, deepest.Depth, deepest.Limit)
	for _, program := range programs {
		if program.Unbounded {
			g.Unbounded = append(g.Unbounded, program.Label)
		}
	}
	slices.Sort(g.Unbounded)
	g.Unbounded = slices.Compact(g.Unbounded)
	g.Max = "90%"
	if deepest.Depth > deepest.Limit*9/10 {
		g.Max = "100%"
	}
}
