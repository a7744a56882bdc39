package verifier

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// weighed is one program under one row of rules.
type weighed struct {
	reach *reach
	*weights
}

// bounds holds the rules that set a ceiling on a measure, in the order in which violations are listed.
var bounds = []struct {
	rule    model.Rule
	measure measure
	most    func(*rules) int64
}{
	{model.RuleFrameSize, frameBytes, func(r *rules) int64 { return int64(r.limit) }},
	{model.RuleCombinedStack, chainBytes, func(r *rules) int64 { return int64(r.limit) }},
	{model.RuleTailCallStack, keptBytes, func(r *rules) int64 { return int64(r.mostKept()) }},
	{model.RuleCallDepth, mostFrames, func(r *rules) int64 { return int64(r.frames) }},
}

// deepest returns the heaviest chain. A private frame is held to the limit alone, so one that outweighs
// every chain is the answer by itself, as it is in the kernel's log.
func (t weighed) deepest() (model.Chain, model.Bytes) {
	root, shared := t.worst(t.reach.roots, chainBytes)
	owner, private := t.worst(t.reach.roots, privateBytes)
	if private <= shared {
		return t.chain(t.path(root, chainBytes))
	}
	path := t.path(owner, privateBytes)
	chain, _ := t.chain(path[len(path)-1:])
	chain.Steps[0].Counted = model.Bytes(private)
	return chain, model.Bytes(private)
}

// violations applies the rules about a program's frames and calls.
func (t weighed) violations() (found []finding) {
	if t.reach.recursive {
		found = append(found, t.finding(model.RuleRecursion, t.reach.cycle()))
	}
	for _, bound := range bounds {
		root, value := t.worst(t.reach.roots, bound.measure)
		if most := bound.most(&t.rules); value > most {
			found = append(found, t.overrun(bound.rule, bound.measure, root, value, most))
		}
	}
	if jumper := t.mixedJumper(); jumper != nil {
		found = append(found, t.mixture(jumper))
	}
	return found
}

// finding returns one with its chain.
func (t weighed) finding(rule model.Rule, path []int) (f finding) {
	f.Rule, f.Culprit = rule, t.nodes[path[len(path)-1]].function
	f.Chain, f.Bytes = t.chain(path)
	return f
}

func (t weighed) overrun(rule model.Rule, by measure, root int, value, most int64) finding {
	path := t.path(root, by)
	f := t.finding(rule, path)
	if by == mostFrames {
		f.Frames, f.FrameLimit = int(value), int(most)
		return f
	}
	f.Bytes, f.Excess, f.Limit = model.Bytes(value), model.Bytes(value-most), model.Bytes(most)
	if rule == model.RuleTailCallStack {
		f.Limit = TailCallStackLimit
	} else if t.rules.extent(f.Culprit) != f.Steps[len(path)-1].Frame {
		f.MayGoto, f.Fastcall = t.rules.interpreted, !t.rules.interpreted
	}
	return f
}

// tailCallSites lists the sites that the program reaches, callers first.
func (t weighed) tailCallSites(program model.FunctionID) (sites []model.TailCallSite) {
	inFront := make(map[int]model.Bytes, len(t.reach.notable))
	for _, at := range t.reach.notable {
		n := &t.nodes[at]
		for _, call := range n.function.TailCalls {
			if call.MadeBy(program) {
				sites = append(sites, model.TailCallSite{Function: n.function.ID, Kept: inFront[at], TailCall: call})
			}
		}
		for _, callee := range n.callees {
			inFront[callee] = max(inFront[callee], inFront[at]+t.steps[at].Counted)
		}
	}
	// The order of the walk depends on the object's other programs, which must not show in this one.
	slices.SortStableFunc(sites, func(a, b model.TailCallSite) int { return cmp.Compare(a.Function, b.Function) })
	return sites
}
