package advice

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// finder returns a function as it is, or as it is in a trial.
type finder func(model.FunctionID) *model.Function

// isAboutChain reports whether a rule sets a ceiling on something that the frames of a chain add up to.
func isAboutChain(rule model.Rule) bool {
	return rule == model.RuleCombinedStack || rule == model.RuleTailCallStack || rule == model.RuleCallDepth
}

// callChange starts a change to the way in which one function gets to another.
func (a *Adviser) callChange(kind model.AdviceKind, caller model.FunctionID, call model.Call) *change {
	return &change{target: string(call.Callee), callee: call.Callee, Advice: model.Advice{
		Kind: kind, Subject: a.functions[call.Callee].Label(), UpTo: true, Function: caller, Position: call.Position,
	}}
}

func (a *Adviser) inlining(caller model.FunctionID, call model.Call, reason string) *change {
	if a.functions[call.Callee].Global {
		reason += ", though the kernel will no longer verify it on its own"
	}
	c := a.callChange(model.AdviceFlattenCall, caller, call)
	c.Message = "Inline " + c.Subject + " into " + a.functions[caller].Label() + ": " + reason + "."
	return c
}

func (a *Adviser) split(caller model.FunctionID, call model.Call, reason string) *change {
	c := a.callChange(model.AdviceSplitTailCall, caller, call)
	c.Message = "Make " + c.Subject + " a program of its own, reached from " + a.functions[caller].Label() +
		" by a tail call with any state in a per-CPU map: " + reason + "."
	return c
}

// directCall returns the call that leads to a step of a chain, unless a helper makes it
// or the callee is not the user's to change.
func directCall(steps []model.Step, at int, find finder) (model.Call, bool) {
	var direct *model.Call
	calls := find(steps[at-1].Function).Calls
	for i := range calls {
		if calls[i].Callee != steps[at].Function {
			continue
		}
		if calls[i].Kind != model.CallDirect {
			return model.Call{}, false
		}
		direct = &calls[i]
	}
	if direct == nil || !find(direct.Callee).IsOwn() || !find(steps[at-1].Function).IsOwn() {
		return model.Call{}, false
	}
	return *direct, true
}

// flattenings returns a change for each call of a chain that could be inlined.
func (a *Adviser) flattenings(v model.Violation, find finder) []*change {
	if !isAboutChain(v.Rule) || a.language == model.LanguageBpftrace {
		return nil
	}
	var changes []*change
	for at := 1; at < len(v.Steps); at++ {
		call, ok := directCall(v.Steps, at, find)
		if ok && v.Steps[at-1].Frame+v.Steps[at].Frame <= a.kernel.Limit() {
			changes = append(changes, a.flatten(v, at, call))
		}
	}
	return changes
}

// flatten claims a bound, at which the callee fills every slot that is idle during the call and spills no more.
func (a *Adviser) flatten(v model.Violation, at int, call model.Call) *change {
	outer, inner := v.Steps[at-1], v.Steps[at]
	caller, callee := a.functions[outer.Function], a.functions[inner.Function]
	r := a.frame(caller.ID).roomAt(call.Instruction)
	apart := outer.Counted + inner.Counted
	merged := outer.Frame + a.growth(caller.ID, callee.ID, inner.Frame, r)
	likely := max(0, apart-a.kernel.Cost(merged))
	bound := max(0, apart-a.kernel.Cost(outer.Frame+max(0, inner.Frame-r.all)))

	var c *change
	switch {
	case v.Rule == model.RuleTailCallStack && at == len(v.Steps)-1:
		c = a.inlining(caller.ID, call, "the frame that makes a tail call does not count as in front of it")
		bound, likely = outer.Counted, outer.Counted
	case v.Rule == model.RuleCallDepth || likely == 0:
		c = a.inlining(caller.ID, call, "that takes one frame off the chain")
		c.minor = v.Rule != model.RuleCallDepth
	default:
		reason := fmt.Sprintf("their frames of %d and %d bytes count as %d apart and %d together",
			inner.Frame, outer.Frame, apart, a.kernel.Cost(merged))
		if outer.Frame != caller.Frame.Bytes() || inner.Frame != callee.Frame.Bytes() {
			reason = "that saves the rounding of one frame"
		} else if merged < outer.Frame+inner.Frame {
			reason += ", since they can share slots"
		}
		lead := a.lead(caller, callee, merged-outer.Frame)
		c = a.inlining(caller.ID, call, reason)
		c.minor, c.tied = lead <= 0, lead == 0 && !callee.Global
	}
	c.Bytes, c.likely, c.minor = bound, likely, c.minor || callee.Global
	return c
}

// lead returns by how much a caller's other chains stay below its present weight once its frame has grown.
func (a *Adviser) lead(caller, callee *model.Function, growth model.Bytes) model.Bytes {
	return a.tree(caller.ID).weight - a.kernel.Cost(caller.Frame.Bytes()+growth) - a.weightBelow(caller, callee.ID)
}

// tree is what lies at and below a function.
type tree struct {
	// weight is that of the heaviest chain, as if no frame were private.
	weight model.Bytes
	// paths counts the chains that start at the function, up to just past [mostPaths].
	paths int
}

func (a *Adviser) tree(id model.FunctionID) tree {
	t, known := a.trees[id]
	if function := a.functions[id]; !known && function != nil {
		a.trees[id] = tree{} // ends a cycle
		t = tree{weight: a.kernel.Cost(function.Frame.Bytes()) + a.weightBelow(function, ""), paths: 1}
		for _, call := range function.Calls {
			t.paths = min(t.paths+a.tree(call.Callee).paths, mostPaths+1)
		}
		a.trees[id] = t
	}
	return t
}

// weightBelow returns the heaviest chain from any callee but one.
func (a *Adviser) weightBelow(function *model.Function, except model.FunctionID) (weight model.Bytes) {
	for _, call := range function.Calls {
		if call.Callee != except && !call.Kind.StartsChain() {
			weight = max(weight, a.tree(call.Callee).weight)
		}
	}
	return weight
}

// splits returns a change for each call of a chain that could become a tail call. None can below
// a callback or a function with stack arguments, or behind frames that are too heavy to stay on the stack.
func (a *Adviser) splits(v model.Violation, find finder) []*change {
	if !isAboutChain(v.Rule) || a.language == model.LanguageBpftrace {
		return nil
	}
	var total, front model.Bytes
	for _, step := range v.Steps {
		total += step.Counted
	}
	var changes []*change
	for at := 1; at < len(v.Steps) && front < verifier.TailCallStackLimit; at++ {
		call, ok := directCall(v.Steps, at, find)
		caller := v.Steps[at-1]
		if !ok || a.functions[caller.Function].StackArguments {
			break
		}
		front += caller.Counted
		c := a.split(caller.Function, call, fmt.Sprintf("the chain splits into %d and %d bytes", front, total-front))
		c.Bytes = min(front, total-front)
		c.likely = c.Bytes
		changes = append(changes, c)
	}
	return changes
}

// bestSplit returns the split, if any, that divides a chain most evenly.
// Where calls and tail calls do not mix, only a plan can tell whether a split leaves a program with both.
func (a *Adviser) bestSplit(program *model.Program, v model.Violation) []*change {
	if len(v.Steps) == 0 || v.Steps[0].Function != program.ID || !allowsMixture(a.kernel) {
		return nil
	}
	splits := a.splits(v, a.function)
	slices.SortStableFunc(splits, comparePreference)
	return splits[:min(len(splits), 1)]
}

// allowsMixture asks the rules about the smallest program that has both a call and a tail call.
func allowsMixture(kernel verifier.Kernel) bool {
	object := model.Object{Programs: []model.Program{{ID: "caller"}}, Functions: []model.Function{
		{ID: "caller", Calls: []model.Call{{Callee: "callee", Kind: model.CallDirect}}, TailCalls: anyTailCall},
		{ID: "callee"},
	}}
	verifier.Weigh(&object, kernel)
	return len(object.Programs[0].Violations) == 0
}
