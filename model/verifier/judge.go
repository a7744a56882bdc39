// Package verifier applies the Linux BPF verifier's stack rules to a report.
//
// The releases of Linux fall into periods. Each has a row of a table of rules, less what the architecture or the
// interpreter lacks, and the dialects that its verifier may have. A [Kernel] picks some periods, and a program gets
// the worst that any of them gives.
//
// [Judge] sorts each object's call graph so that callees come first, and one pass over it finds the
// worst path from every function by every measure that a rule looks at. The programs of an object
// share that pass, and no path is ever enumerated. That yields an outcome for each program, which is only data.
// words.go is the last step, and has package wording make its sentences.
//
// docs/kernels.md has the table and its evidence.
//
// Only the names that the manual and its examples show are promised. The others may change.
package verifier

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Judge records the kernel in the report, and sets each function's Frame and Dialects, and all of each program but
// what the collector found. It can be run again for another kernel.
//
// It writes to nothing else, and reads slots only to word a fault. So to ask what a change would bring, judge
// an object whose Functions and Programs are shallow copies, with FullFrame or Calls replaced. Only what the
// copy's programs reach is weighed.
func Judge(report *model.Report, kernel Kernel) {
	JudgeEach(report, kernel, func(*model.Object) Kernel { return kernel })
}

// JudgeObject is [Judge] for one object.
func JudgeObject(object *model.Object, kernel Kernel) {
	Judge(&model.Report{Objects: []model.Object{*object}}, kernel)
}

// Weigh is a quick [Judge] of one object, for trying many changes. Of each program it sets only the depth with its
// chain, the headroom, the margin, the verdict and the violations, which have no words. It takes no notice of the
// rules about one access.
func Weigh(object *model.Object, kernel Kernel) {
	j := newJudge(kernel)
	j.brief = true
	j.object(object)
}

// judge applies one kernel's rules.
type judge struct {
	kernel  Kernel
	history history
	// judged holds the kernel's periods. considered adds the candidates for a program's oldest kernel.
	judged, considered periods
	// brief leaves out what [Weigh] does.
	brief bool
}

func newJudge(kernel Kernel) *judge {
	judged := kernel.periods()
	return &judge{kernel: kernel, history: kernel.history(), judged: judged, considered: judged}
}

func (j *judge) object(object *model.Object) {
	b, functions := j.newBench(object.Functions), object.FunctionsByID()
	for i := range object.Functions {
		b.setFrame(&object.Functions[i])
	}
	var entries []*model.Function
	for i := range object.Programs {
		if entry := functions[object.Programs[i].ID]; entry != nil && len(object.Programs[i].Loadings) == 0 {
			entries = append(entries, entry)
		}
	}
	shared := newGraph(functions, nil, entries...)
	for i := range object.Programs {
		program := &object.Programs[i]
		var o *outcome
		switch entry := functions[program.ID]; {
		case entry == nil:
			o = j.lacking()
		case len(program.Loadings) > 0:
			o = j.loadings(functions, program, object.Constants)
		default:
			o = b.program(program, newSubject(shared, entry, program.Section), nil)
		}
		j.record(program, o)
		if !j.brief {
			j.word(object, program, o)
		}
	}
	if !j.brief {
		followTailCalls(object.Programs)
	}
}

func (b *bench) setFrame(f *model.Function) {
	f.Frame, f.Dialects = model.UnknownFrame, 0
	for _, u := range f.Unknowns {
		if dialects := b.kernel.Dialects(); !u.HoldsFor(dialects) {
			f.Dialects = dialects
		}
	}
	for n := range b.judging {
		f.Frame = max(f.Frame, b.judging[n].frame(f))
	}
}

func (j *judge) lacking() *outcome {
	limit := j.kernel.Limit()
	return &outcome{failing: j.considered, figures: figures{
		limit: limit, margin: limit, marginRule: model.RuleCombinedStack,
		chain: model.Chain{Names: []string{}, Steps: []model.Step{}},
	}, unknowns: []unknown{{obstacle(model.UnknownProgram, nil), j.judged}}}
}

// program judges it with its functions as they stand, and without the faults that are spared.
func (b *bench) program(program *model.Program, s *subject, spared []int) *outcome {
	tried := make([]*outcome, len(b.judging))
	for i, r := range b.judging {
		t := s.under(r)
		tried[i] = &outcome{figures: t.figures(), violations: t.violations()}
		if !b.brief {
			tried[i].tailCalls = t.tailCallSites(program.ID)
		}
	}
	o := worstOf(tried)
	if !b.brief || b.kernel.enterprise != "" {
		broken := b.broken(s)
		for i := range o.violations {
			o.violations[i].periods = broken[o.violations[i].Rule]
		}
		for _, refusing := range broken {
			o.failing |= refusing
		}
	}
	if b.kernel.enterprise != "" {
		b.allowForBackports(o, tried)
	}
	for _, u := range s.reach.unknowns() {
		where := b.history.with(cmp.Or(u.Kernels, dialect.All))
		o.failing |= where
		if where&b.judged != 0 {
			o.unknowns = append(o.unknowns, unknown{u, where & b.judged})
		}
	}
	if !b.brief {
		t := s.under(b.judging[0])
		b.addStackArguments(o, t)
		b.addFaults(o, t, program.Faults, spared)
		b.addMischarges(o, s.reach.functions, program)
	}
	return o
}

// allowForBackports goes by the verifiers that take a program, if an enterprise kernel may have one of them.
func (j *judge) allowForBackports(o *outcome, tried []*outcome) {
	taking := slices.DeleteFunc(slices.Clone(tried), func(t *outcome) bool { return len(t.violations) > 0 })
	if len(taking) == 0 || len(taking) == len(tried) {
		return
	}
	for _, f := range o.violations {
		f.byBackports = true
		o.cautions = append(o.cautions, f)
	}
	o.violations, o.figures = nil, worstOf(taking).figures
}

// record puts an outcome's figures into the program, and keeps of that only what the collector found.
func (j *judge) record(p *model.Program, o *outcome) {
	*p = model.Program{
		Name: p.Name, ID: p.ID, Section: p.Section, Loaders: p.Loaders, Loadings: p.Loadings,
		Mischarges: p.Mischarges, Faults: p.Faults,
		Depth: o.depth, Chain: o.chain, Limit: o.limit, Headroom: o.headroom(), Verdict: o.verdict(),
		Margin: o.margin, MarginRule: o.marginRule, MarginChain: o.marginChain,
		DependsOn: append([]string{}, o.dependsOn...), Violations: []model.Violation{}, Cautions: []model.Violation{},
		TailCalls: append([]model.TailCallSite{}, o.tailCalls...), Advice: []model.Advice{},
	}
	if j.brief {
		for _, f := range o.violations {
			p.Violations = append(p.Violations, f.Violation)
		}
	} else if from := max(o.failing.end(), j.history.at(DefaultKernel.version)); from < len(j.history) {
		p.OldestKernel = j.history[from].since.String()
	}
}
