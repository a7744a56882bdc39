package budget

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/advice"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Build is the objects of a check as they are with one configuration of their constants.
type Build struct {
	// Configuration is a name for people, and may be empty.
	Configuration string
	// Baseline may be nil. It must have been read with the same settings as Report.
	Report, Baseline *model.Report
}

// Gate is a check whose outcome is known, and whose findings can be explained when their objects have slots.
type Gate struct {
	// Result has every status and finding, but occupants, lines and advice only where they have been explained.
	Result *Result

	policy Policy
	// kernels holds those of any object.
	kernels []verifier.Kernel
	// rows has the place in the result of each chosen program, in each build, on each of its kernels.
	rows map[[3]int]int
	// chosen holds the same programs for each build.
	chosen [][]*candidate
	// skipped holds the others, and skippedVerdicts the gravest that each has had so far.
	skipped         [][]*candidate
	skippedVerdicts []model.Verdict

	compared map[*model.Object]bool
	vanished map[Vanished]bool
	// matched has an entry for each waiver.
	matched []bool
}

// Assess applies a policy to at least one build, and all must have the same programs. It needs only frames, and
// judges each report and baseline in place, for each kernel in turn.
//
// The error for a glob that matches no program wraps a narrow.NoMatchError, and that for one that matches
// no object a [*NoObjectError].
func Assess(policy Policy, builds ...Build) (*Gate, error) {
	if policy.Locate == nil {
		policy.Locate = func(string, string) string { return "" }
	}
	g := &Gate{
		Result:   &Result{Schema: model.Schema, Vanished: []Vanished{}, Analyses: diff.AnalysisChanges{}},
		policy:   policy,
		compared: map[*model.Object]bool{}, vanished: map[Vanished]bool{},
		matched: make([]bool, len(policy.Waivers)),
	}
	saved := *builds[0].Report
	for _, build := range builds {
		if err := g.choose(build); err != nil {
			return nil, err
		}
	}
	g.layOut()
	for b, build := range builds {
		for k := range g.kernels {
			g.assess(build, b, k)
		}
	}
	g.countUnchecked(&saved)
	failed := slices.ContainsFunc(g.Result.Programs, func(p Program) bool { return p.Status == Fail })
	g.Result.Passed = len(g.Result.Unreadable) == 0 && !failed
	return g, nil
}

func (g *Gate) choose(build Build) error {
	all := candidates(build.Report, g.policy.Folder)
	for _, c := range all {
		if c.kernels == nil {
			c.kernels = g.policy.kernelsOf(c.object)
		}
	}
	chosen, err := g.policy.choose(all)
	if err != nil {
		return err
	}
	isSame := func(a, b *candidate) bool { return a.object.Path == b.object.Path && a.program().ID == b.program().ID }
	skipped := slices.DeleteFunc(all, g.policy.wants)
	if len(g.chosen) > 0 && (!slices.EqualFunc(chosen, g.chosen[0], isSame) || len(skipped) != len(g.skipped[0])) {
		return fmt.Errorf("configuration %s does not have the programs of the others", build.Configuration)
	}
	for _, c := range chosen {
		c.max, c.warn = applying(g.policy.Max, c), applying(g.policy.Warn, c)
	}
	g.chosen, g.skipped = append(g.chosen, chosen), append(g.skipped, skipped)
	g.skippedVerdicts = make([]model.Verdict, len(skipped))
	g.Result.Unreadable = append([]model.Unreadable{}, build.Report.Unreadable...)
	g.Result.NativeObjects = build.Report.NativeObjects
	g.Result.Skipped = len(skipped) + build.Report.Omitted.Programs
	if build.Baseline == nil {
		return nil
	}
	return g.pairWithBaseline(build, chosen)
}

// layOut finds the kernels that some program has, and makes room for the entries.
func (g *Gate) layOut() {
	var used []verifier.Kernel
	for _, c := range slices.Concat(g.chosen[0], g.skipped[0]) {
		used = distinctKernels(append(used, c.kernels...))
	}
	g.kernels = slices.DeleteFunc(distinctKernels(slices.Concat(g.policy.Kernels, used)), func(k verifier.Kernel) bool {
		return !slices.Contains(used, k)
	})
	g.rows = map[[3]int]int{}
	for i, c := range g.chosen[0] {
		for b := range g.chosen {
			for k, kernel := range g.kernels {
				if slices.Contains(c.kernels, kernel) {
					g.rows[[3]int{i, b, k}] = len(g.rows)
				}
			}
		}
	}
	g.Result.Programs = make([]Program, len(g.rows))
}

// countUnchecked says what the result does not vouch for. It is given the report as it was before it was judged.
func (g *Gate) countUnchecked(saved *model.Report) {
	r := g.Result
	if slices.Equal(r.Cases, []Case{CaseOf(saved, r.Cases[0].Configuration)}) {
		r.SkippedVerdicts = saved.Omitted.Verdicts
	}
	for _, verdict := range g.skippedVerdicts {
		r.SkippedVerdicts.Count(verdict)
	}
	for _, c := range g.chosen[0] {
		if c.object.Analysis != 0 && c.object.Analysis != model.Analysis {
			r.Outdated++
		}
	}
}

func (g *Gate) assess(build Build, b, k int) {
	verifier.Judge(build.Report, g.kernels[k])
	if build.Baseline != nil {
		verifier.Judge(build.Baseline, g.kernels[k])
	}
	in := CaseOf(build.Report, build.Configuration)
	if slices.ContainsFunc(g.chosen[b], func(c *candidate) bool { return slices.Contains(c.kernels, g.kernels[k]) }) {
		g.Result.Cases = append(g.Result.Cases, in)
		if !slices.Contains(g.Result.Kernels, in.Kernel) {
			g.Result.Kernels = append(g.Result.Kernels, in.Kernel)
		}
	}
	for i, c := range g.chosen[b] {
		row := g.row(i, b, k)
		if row == nil {
			continue
		}
		*row = g.policy.assess(c, in)
		for j := range row.Findings {
			c.word(&row.Findings[j])
		}
		g.noteWaivers(c)
	}
	for i, c := range g.skipped[b] {
		if !slices.Contains(c.kernels, g.kernels[k]) {
			continue
		}
		g.noteWaivers(c)
		if verdict := c.program().Verdict; verdict == model.Rejected || isHarmless(g.skippedVerdicts[i]) {
			g.skippedVerdicts[i] = verdict
		}
	}
}

func isHarmless(verdict model.Verdict) bool { return verdict == "" || verdict == model.Accepted }

// row returns nil if the program is not checked on the kernel.
func (g *Gate) row(program, build, kernel int) *Program {
	if at, ok := g.rows[[3]int{program, build, kernel}]; ok {
		return &g.Result.Programs[at]
	}
	return nil
}

func hasGrown(p *Program) bool {
	return slices.ContainsFunc(p.Findings, func(f Finding) bool { return f.Rule == RuleGrowth })
}

// Objects returns the objects of one build that hold a wanted program with findings, and those of its baseline
// that such a program has outgrown. They may be described before [Gate.Explain].
func (g *Gate) Objects(build int, wanted func(*Program) bool) map[*model.Object]bool {
	objects := map[*model.Object]bool{}
	for i, c := range g.chosen[build] {
		for k := range g.kernels {
			row := g.row(i, build, k)
			if row == nil || len(row.Findings) == 0 || !wanted(row) {
				continue
			}
			objects[c.object] = true
			if hasGrown(row) {
				objects[c.before.object] = true
			}
		}
	}
	return objects
}

// Explain gives the wanted programs their advice, and their findings names, occupants, causes and lines.
// It changes no status.
func (g *Gate) Explain(wanted func(*Program) bool) {
	for b, chosen := range g.chosen {
		for k, kernel := range g.kernels {
			var e *explainer
			for i, c := range chosen {
				row := g.row(i, b, k)
				if row == nil || len(row.Findings) == 0 || !wanted(row) {
					continue
				}
				if e == nil || e.indexed != c.indexed {
					e = newExplainer(c.indexed, kernel, &g.policy)
				}
				e.explain(row, c)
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
