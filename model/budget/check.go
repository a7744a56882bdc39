// Package budget decides whether programs pass a gate: the stack rules of some kernels, budgets that are
// tighter than those, and a bound on growth since a baseline.
//
// Nothing passes by accident. A check that would look at nothing is an error, and a depth that cannot
// be bounded fails unless the policy allows it.
//
// This package serves the bpfstack command, and may change in any release.
package budget

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/narrow"
	"github.com/bpfstack/bpfstack/model/verifier"
	"github.com/bpfstack/bpfstack/model/waiver"
)

// Policy says what passes. The zero value asks only that the default kernel accept every program.
type Policy struct {
	Kernels []verifier.Kernel
	// KernelsOf, if set, replaces them for each object. Kernels then only says which cases come first.
	KernelsOf func(*model.Object) []verifier.Kernel
	// Programs, if set, holds globs for the programs to check.
	Programs []string
	// Max fails a program and Warn warns of it. Of the budgets in a list that cover a program, one for
	// some objects wins over one for all, then an exact name over a glob and a glob over a bare value; among
	// equals, the last wins.
	Max, Warn []Budget
	// Folder is where the relative paths of objects start, for a budget that names a folder above them.
	Folder string
	// MaxGrowth is how much deeper than in its baseline a program may be.
	MaxGrowth model.Bytes
	// AllowUnknown makes a depth that cannot be bounded a warning.
	AllowUnknown bool
	// Allowances replace AllowUnknown for the programs that they cover. The last that covers one applies.
	Allowances []Allowance
	// Strict makes a caution a failure.
	Strict bool
	// Waivers excuse cautions. The objects that they bear on must have been described.
	Waivers waiver.List
	// Locate, if set, places findings in a repository.
	Locate Locator
}

// Allowance says for some programs whether a depth that cannot be bounded is only a warning.
type Allowance struct {
	// Object and Program are globs, as for [Listed].
	Object, Program string
	AllowUnknown    bool
}

func (p *Policy) allowsUnknown(c *candidate) bool {
	for _, a := range slices.Backward(p.Allowances) {
		if (Budget{object: a.Object, glob: a.Program}).covers(c) {
			return a.AllowUnknown
		}
	}
	return p.AllowUnknown
}

// Locator returns the path within the repository of a file that the object at objectPath names,
// or "" if the file is not there.
type Locator func(objectPath, file string) string

func (p *Policy) kernelsOf(object *model.Object) []verifier.Kernel {
	if p.KernelsOf == nil {
		return distinctKernels(p.Kernels)
	}
	return distinctKernels(p.KernelsOf(object))
}

func distinctKernels(given []verifier.Kernel) []verifier.Kernel {
	if len(given) == 0 {
		return []verifier.Kernel{verifier.DefaultKernel}
	}
	return lists.AppendNew(nil, given...)
}

// NoObjectError is the error for a budget whose glob matches no object with programs.
type NoObjectError struct{ Glob string }

func (e *NoObjectError) Error() string { return fmt.Sprintf("no object matches %q", e.Glob) }

// choose returns the programs to check. A budget may name a program that is not chosen,
// so that one list of budgets serves a whole run and a narrowed one.
func (p *Policy) choose(all []*candidate) ([]*candidate, error) {
	if len(all) == 0 {
		return nil, errors.New("no programs found, so there is nothing to check")
	}
	for _, glob := range p.Programs {
		if !slices.ContainsFunc(all, func(c *candidate) bool { return narrow.Matches(glob, c.function()) }) {
			return nil, &narrow.NoMatchError{Glob: glob}
		}
	}
	for _, b := range slices.Concat(p.Max, p.Warn) {
		switch {
		case b.listed: // Its list may have been made for more objects than these.
		case !slices.ContainsFunc(all, b.coversObject):
			return nil, &NoObjectError{Glob: b.object}
		case b.object != "" && !slices.ContainsFunc(all, b.covers):
			return nil, fmt.Errorf("in %q, %w", b.object, &narrow.NoMatchError{Glob: b.glob})
		case !slices.ContainsFunc(all, b.covers):
			return nil, &narrow.NoMatchError{Glob: b.glob}
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return !p.wants(c) }), nil
}

func (p *Policy) wants(c *candidate) bool { return narrow.Wants(p.Programs, c.function()) }
