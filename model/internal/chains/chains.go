// Package chains says which part of a chain a rule is about, for advice and a check's findings alike.
package chains

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// Counted returns the steps whose frames must shrink for the rule to hold.
func Counted(rule model.Rule, steps []model.Step) []model.Step {
	last := len(steps) - 1
	switch rule {
	case model.RuleCallDepth, model.RuleRecursion:
		return nil
	case model.RuleFrameSize:
		return steps[last:]
	case model.RuleTailCallStack:
		steps = steps[:last]
	}
	return slices.DeleteFunc(slices.Clone(steps), func(step model.Step) bool { return step.Counted == 0 })
}
