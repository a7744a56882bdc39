package diff

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// explainBreaches says what changed along the chain of each newly broken rule,
// unless the causes of the depth say it all.
func explainBreaches(before, after subject, ofDepth []Cause) []Breach {
	breaches := []Breach{}
	if before.program == nil || after.program == nil {
		return breaches
	}
	for _, v := range after.program.Violations {
		// The chain of that rule is the one that gives the depth.
		ofWorstChain := v.Rule == model.RuleCombinedStack && v.Bytes == after.depth() && len(ofDepth) > 0
		if ofWorstChain || v.Function != "" || len(v.Steps) == 0 || slices.Contains(before.state.Violations, v.Rule) {
			continue
		}
		causes := explainViolation(before, after, v)
		if slices.ContainsFunc(causes, func(cause Cause) bool { return !slices.Contains(ofDepth, cause) }) {
			chain := lists.Map(v.Steps, func(step model.Step) string { return after.find(step.Function).Label() })
			breaches = append(breaches, Breach{Rule: v.Rule, Chain: chain, Causes: causes})
		}
	}
	return breaches
}

// explainViolation compares a chain with as much of it as the old side had.
func explainViolation(before, after subject, v model.Violation) []Cause {
	before.steps, after.steps = before.retrace(v.Steps), v.Steps
	last := len(v.Steps) - 1
	var counted []model.Step
	switch v.Rule {
	case model.RuleFrameSize:
		return explainLargeFrame(before, after, v.Steps[last].Function)
	case model.RuleTailCallStack:
		counted = v.Steps[:last]
	case model.RuleCombinedStack:
		counted = v.Steps
	}

	var causes []Cause
	for at, step := range v.Steps {
		old, current := before.part(step.Function), after.part(step.Function)
		if at < len(counted) {
			causes = append(causes, explainFunction(old, current)...)
		}
		if joined := at < len(counted) && !old.onChain(); at > 0 && !joined {
			causes = append(causes, newCall(before, after, v.Steps[at-1].Function, step.Function)...)
		}
	}
	if jumper := after.find(v.Steps[last].Function); v.Rule == model.RuleTailCallStack {
		if old := before.find(jumper.ID); old == nil || len(old.TailCalls) == 0 {
			position, message := jumper.TailCalls[0].Position, jumper.Label()+" now makes a tail call"
			causes = append(causes, Cause{Kind: CauseCall, Function: jumper.ID, Position: position, Message: message})
		}
	}
	return largestFirst(slices.DeleteFunc(causes, func(cause Cause) bool {
		return cause.Bytes == 0 && cause.Kind != CauseCall
	}))
}

// explainLargeFrame leaves rounding out, as the rule for one frame does.
func explainLargeFrame(before, after subject, id model.FunctionID) []Cause {
	old, current := before.part(id), after.part(id)
	if !old.onChain() {
		return []Cause{current.moved(current.step.Frame, "joined the chain", false, "")}
	}
	return largestFirst(explainFrame(old, current))
}

// newCall returns a cause if only the new side has the call.
func newCall(before, after subject, caller, callee model.FunctionID) []Cause {
	if callTo(before.find(caller), callee) != nil {
		return nil
	}
	label := after.find(callee).Label()
	return []Cause{{
		Kind: CauseCall, Function: callee, Subject: label, Position: callTo(after.find(caller), callee).Position,
		Message: after.find(caller).Label() + " now calls " + label,
	}}
}

// retrace returns those of another side's steps that this one reaches in the same order, with its own frames.
func (s subject) retrace(steps []model.Step) []model.Step {
	var own []model.Step
	from := s.function
	for _, step := range steps {
		function := s.find(step.Function)
		if function == nil {
			continue
		}
		if callTo(from, function.ID) == nil && !slices.Contains(model.Called(s.side.byID, from.ID), function) {
			continue
		}
		from, step.Frame = function, function.LeastFrame()
		if !step.Private {
			step.Counted = s.side.kernel.Cost(step.Frame)
		}
		own = append(own, step)
	}
	return own
}
