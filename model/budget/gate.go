package budget

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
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
	// entries has one for each of the result's programs.
	entries []entry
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

// entry is a chosen program of one build, on one of its kernels.
type entry struct {
	*candidate
	build  int
	kernel verifier.Kernel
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
		for _, kernel := range g.kernels {
			g.assess(build, b, kernel)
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
	for i := range g.chosen[0] {
		for b, chosen := range g.chosen {
			for _, kernel := range g.kernels {
				if slices.Contains(chosen[i].kernels, kernel) {
					g.entries = append(g.entries, entry{chosen[i], b, kernel})
				}
			}
		}
	}
	g.Result.Programs = make([]Program, len(g.entries))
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

func (g *Gate) assess(build Build, b int, kernel verifier.Kernel) {
	verifier.Judge(build.Report, kernel)
	if build.Baseline != nil {
		verifier.Judge(build.Baseline, kernel)
	}
	r, in := g.Result, CaseOf(build.Report, build.Configuration)
	for i, e := range g.entries {
		if e.build != b || e.kernel != kernel {
			continue
		}
		r.Cases, r.Kernels = lists.AppendNew(r.Cases, in), lists.AppendNew(r.Kernels, in.Kernel)
		r.Programs[i] = g.policy.assess(e.candidate, in)
		g.noteWaivers(e.candidate)
	}
	for i, c := range g.skipped[b] {
		if !slices.Contains(c.kernels, kernel) {
			continue
		}
		g.noteWaivers(c)
		if verdict := c.program().Verdict; verdict == model.Rejected || isHarmless(g.skippedVerdicts[i]) {
			g.skippedVerdicts[i] = verdict
		}
	}
}

func isHarmless(verdict model.Verdict) bool { return verdict == "" || verdict == model.Accepted }
