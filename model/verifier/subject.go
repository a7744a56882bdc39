package verifier

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// subject is a program, ready to be tried under any rules.
type subject struct {
	entry   *model.Function
	section string
	reach   *reach
	// own says that the graph of reach is the program's alone.
	own bool
}

func newSubject(shared *graph, entry *model.Function, section string) *subject {
	s := &subject{entry: entry, section: section, reach: shared.reach(entry)}
	if s.reach.recursive {
		// Which call closes a cycle depends on where it is entered.
		s.separate()
	}
	if slices.ContainsFunc(s.reach.roots[1:], func(at int) bool { return s.reach.nodes[at].calledBack }) {
		// Once a function starts a chain of its own, no load of its address is an edge, even for bpf_loop.
		detached := map[*model.Function]bool{}
		for _, at := range s.reach.roots[1:] {
			detached[s.reach.nodes[at].function] = true
		}
		s.reach, s.own = newGraph(shared.functions, detached, entry).reach(entry), true
	}
	return s
}

// alone returns a program with a graph of its own.
func alone(functions functionIndex, program *model.Program) *subject {
	entry := functions[program.ID]
	return newSubject(newGraph(functions, nil, entry), entry, program.Section)
}

func (s *subject) separate() {
	if !s.own {
		s.reach, s.own = newGraph(s.reach.functions, nil, s.entry).reach(s.entry), true
	}
}

func (s *subject) under(r rules) weighed {
	key := weighing{r, r.private.include(s.section) && !s.reach.tailCalls}
	mayBePrivate := func(int) bool { return key.private }
	if key.private && len(s.reach.roots) > 1 {
		// What a callback reaches stays on the shared stack, but only in programs that have that callback.
		s.separate()
		below := s.reach.belowCallbacks()
		mayBePrivate = func(at int) bool { return !below[at] }
	}
	if s.reach.weights[key] == nil {
		s.reach.weights[key] = s.reach.weigh(r, mayBePrivate)
	}
	return weighed{s.reach, s.reach.weights[key]}
}
