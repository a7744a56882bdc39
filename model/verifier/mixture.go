package verifier

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// mixedJumper returns a function whose tail call the rules refuse because the program has other functions, or nil.
// The kernel objects when it verifies the tail call, so a dead one passes. A dead call is a function all the same.
func (t weighed) mixedJumper() *model.Function {
	entry := &t.nodes[t.reach.roots[0]]
	if t.rules.mixes || len(entry.callees)+len(entry.callbacks) == 0 {
		return nil
	}
	var jumper *model.Function
	for _, at := range t.reach.notable {
		f := t.nodes[at].function
		// The order of the nodes depends on the object's other programs, which must not show in this one.
		if len(f.TailCalls) > 0 && !f.DeadTailCalls && (jumper == nil || f.ID < jumper.ID) {
			jumper = f
		}
	}
	return jumper
}

func (t weighed) mixture(jumper *model.Function) finding {
	f := t.finding(model.RuleTailCallWithCalls, t.reach.routes()(jumper.ID))
	if entry := &t.nodes[t.reach.roots[0]]; jumper == entry.function {
		f.Other = t.nodes[slices.Concat(entry.callees, entry.callbacks)[0]].function
	}
	return f
}
