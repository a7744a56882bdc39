package verifier

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Stop is where the kernel gives up its walk over the calls, with the figures that its log then has. It goes depth
// first and stops at the first chain that is too heavy, so these may be less than a violation's.
type Stop struct {
	Rule  model.Rule
	Bytes model.Bytes
	// Frames is the length of the chain so far, or 0 for a tail call, whose message has none.
	Frames int
}

// Stops returns where the walk may end on a kernel: for the program, and for each callback that starts a chain.
func Stops(functions map[model.FunctionID]*model.Function, program *model.Program, kernel Kernel) (stops []Stop) {
	if functions[program.ID] == nil {
		return nil
	}
	s := alone(functions, program)
	for _, r := range kernel.history().variants(kernel.periods(), dialect.All) {
		t := s.under(r)
		for _, root := range t.reach.roots {
			if stop, stopped := t.walk(root); stopped {
				stops = append(stops, stop)
			}
		}
	}
	return stops
}

// walk needs no search, since the weights tell which callee is the first with too much below it.
func (t weighed) walk(at int) (Stop, bool) {
	var bytes model.Bytes
	for frames := 1; ; frames++ {
		n := &t.nodes[at]
		if len(n.function.TailCalls) > 0 && bytes > t.rules.mostKept() {
			return Stop{Rule: model.RuleTailCallStack, Bytes: bytes}, true
		}
		bytes += t.steps[at].Counted
		if bytes > t.rules.limit {
			return Stop{model.RuleCombinedStack, bytes, frames}, true
		}
		next := slices.IndexFunc(n.callees, func(callee int) bool {
			chain, kept := t.best[callee][chainBytes].value, t.best[callee][keptBytes].value
			return bytes+model.Bytes(chain) > t.rules.limit ||
				kept != none && bytes+model.Bytes(kept) > t.rules.mostKept()
		})
		if next < 0 {
			return Stop{}, false
		}
		at = n.callees[next]
	}
}
