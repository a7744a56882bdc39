// Package verifier applies the Linux BPF verifier's stack rules to a report.
//
// A [Kernel] picks a row of a table of rules. [Judge] sorts each object's call graph so that callees
// come first, and one pass over it finds the worst path from every function by every measure that a
// rule looks at. The programs of an object share that pass, and no path is ever enumerated.
//
// The rules are those of x86-64 with the JIT on. docs/kernels.md has the table and its evidence.
package verifier

import "github.com/bpfstack/bpfstack/model"

// Judge sets the report's Kernel, each function's Frame, and all of each program but its Name, ID and
// Section. It can be run again for another kernel.
//
// It writes to nothing else, and reads no slots. So to ask what a change would bring, judge an object
// whose Functions and Programs are shallow copies, with FullFrame or Calls replaced. Only what the
// copy's programs reach is weighed.
func Judge(report *model.Report, kernel Kernel) {
	report.Kernel = kernel.String()
	for i := range report.Objects {
		judgeObject(&report.Objects[i], kernel.rules())
	}
}

func judgeObject(object *model.Object, r *rules) {
	for i := range object.Functions {
		object.Functions[i].Frame = r.frame(&object.Functions[i])
	}
	functions := object.FunctionsByID()
	var entries []*model.Function
	for i := range object.Programs {
		if entry := functions[object.Programs[i].ID]; entry != nil {
			entries = append(entries, entry)
		}
	}
	shared := newGraph(functions, entries...)

	for i := range object.Programs {
		program := &object.Programs[i]
		*program = model.Program{
			Name: program.Name, ID: program.ID, Section: program.Section,
			Limit: r.limit, Headroom: r.limit, Verdict: model.Undecided,
			Chain:      model.Chain{Names: []string{}, Steps: []model.Step{}},
			Violations: []model.Violation{}, TailCalls: []model.TailCallSite{}, Advice: []model.Advice{},
		}
		if entry := functions[program.ID]; entry != nil {
			newSubject(functions, shared, entry, program.Section).judge(program, r)
		} else {
			program.Unknowns = []string{"the report lacks the program's own function"}
		}
	}
	followTailCalls(object.Programs, functions)
}

// subject is a program, ready to be tried under any row of rules.
type subject struct {
	functions functionIndex
	entry     *model.Function
	section   string
	reach     *reach
}

func newSubject(functions functionIndex, shared *graph, entry *model.Function, section string) subject {
	s := subject{functions, entry, section, shared.reach(entry)}
	if s.reach.recursive {
		// Which call closes a cycle depends on where it is entered.
		s.reach = s.alone()
	}
	return s
}

func (s subject) alone() *reach { return newGraph(s.functions, s.entry).reach(s.entry) }

func (s subject) try(r *rules) trial {
	key := weighing{r, r.private.include(s.section) && !s.reach.tailCalls}
	if key.private && len(s.reach.roots) > 1 {
		// What a callback reaches stays on the shared stack, but only in programs that have that callback.
		own := s.alone()
		below := own.belowCallbacks()
		return trial{r, own, own.weigh(r, func(at int) bool { return !below[at] })}
	}
	if s.reach.weights[key] == nil {
		s.reach.weights[key] = s.reach.weigh(r, func(int) bool { return key.private })
	}
	return trial{r, s.reach, s.reach.weights[key]}
}

func (s subject) judge(program *model.Program, r *rules) {
	t := s.try(r)
	program.Chain, program.Depth = t.deepest()
	program.Headroom = r.limit - program.Depth
	program.Violations = t.violations()
	program.TailCalls = t.tailCallSites(program.ID)
	program.Unknowns = s.reach.unknowns()

	if len(program.Violations) > 0 {
		program.Verdict = model.Rejected
	} else if len(program.Unknowns) == 0 {
		program.Verdict = model.Accepted
	}
	if len(program.Unknowns) == 0 {
		program.OldestKernel = s.oldestKernel()
	}
}

func (s subject) oldestKernel() string {
	for i := range table {
		if s.try(&table[i]).withinBounds() {
			return Kernel{table[i].since}.String()
		}
	}
	return ""
}
