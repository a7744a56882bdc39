package budget

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/advice"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/verifier"
)

func (p *Program) breaks(rules ...model.Rule) bool {
	return slices.ContainsFunc(p.Findings, func(f Finding) bool { return slices.Contains(rules, f.Rule) })
}

// Objects returns the objects of one build that hold a wanted program with findings, and those of its baseline
// that such a program has outgrown. They may be described before [Gate.Explain].
func (g *Gate) Objects(build int, wanted func(*Program) bool) map[*model.Object]bool {
	objects := map[*model.Object]bool{}
	for i, e := range g.entries {
		if row := &g.Result.Programs[i]; e.build == build && len(row.Findings) > 0 && wanted(row) {
			objects[e.object] = true
			if row.breaks(RuleGrowth) {
				objects[e.before.object] = true
			}
		}
	}
	return objects
}

// Explain gives the wanted programs their advice, and their findings names, occupants, causes and lines.
// It changes no status.
func (g *Gate) Explain(wanted func(*Program) bool) {
	for b := range g.chosen {
		for _, kernel := range g.kernels {
			var x *explainer
			for i, e := range g.entries {
				row := &g.Result.Programs[i]
				if e.build != b || e.kernel != kernel || len(row.Findings) == 0 || !wanted(row) {
					continue
				}
				if x == nil || x.indexed != e.indexed {
					x = newExplainer(e.indexed, kernel, &g.policy)
				}
				x.explain(row, e.candidate)
			}
		}
	}
}

// explainer keeps what the programs of one object have in common on one kernel.
type explainer struct {
	*indexed
	kernel  verifier.Kernel
	policy  *Policy
	judged  *model.Report
	adviser *advice.Adviser
	// causes has an entry for each object of the baseline that a program has outgrown.
	causes map[*model.Object]map[model.FunctionID][]diff.Cause
}

func newExplainer(object *indexed, kernel verifier.Kernel, policy *Policy) *explainer {
	judged := object.judge(kernel)
	return &explainer{
		indexed: object, kernel: kernel, policy: policy, judged: judged, adviser: advice.New(object.object, kernel),
		causes: map[*model.Object]map[model.FunctionID][]diff.Cause{},
	}
}

func (e *explainer) explain(row *Program, c *candidate) {
	row.Findings = e.policy.findings(row, c)
	for i := range row.Findings {
		finding := &row.Findings[i]
		if finding.Rule == RuleGrowth {
			finding.Causes = e.causesOfGrowth(c)
			finding.growth.OldCompiler, finding.growth.Compiler = c.before.object.Compiler, c.object.Compiler
		}
		c.word(finding)
		c.explain(finding, e.policy.Locate)
	}
	e.advise(row, c)
}

func (e *explainer) causesOfGrowth(c *candidate) []diff.Cause {
	before := c.before.object
	if e.causes[before] == nil {
		e.causes[before] = map[model.FunctionID][]diff.Cause{}
		// Two single objects always pair, and both have just been judged, so no error is left to happen.
		if result, err := diff.Compare(c.before.judge(e.kernel), e.judged); err == nil {
			for _, change := range result.Programs {
				e.causes[before][change.Name] = change.Causes
			}
		}
	}
	return e.causes[before][c.program().ID]
}

// advise gives a program with findings its advice and plan, with their files placed in the repository.
func (e *explainer) advise(program *Program, c *candidate) {
	judged := *c.program()
	if program.breaks(RuleMax, RuleWarn, RuleGrowth) {
		e.adviser.AdviseOnDepth(&judged)
	} else if slices.ContainsFunc(program.Findings, func(f Finding) bool { return f.Function == "" && !f.Caution }) {
		e.adviser.Advise(&judged)
	}
	program.Advice, program.Plan = judged.Advice, judged.Plan
	lists := [][]model.Advice{program.Advice}
	if program.Plan != nil {
		lists = append(lists, program.Plan.Changes)
	}
	for _, list := range lists {
		for i := range list {
			list[i].File = cmp.Or(e.policy.Locate(c.object.Path, list[i].File), list[i].File)
		}
	}
}
