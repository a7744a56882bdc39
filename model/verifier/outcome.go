package verifier

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

// outcome is what is found of a program. Its fields are as in [model.Program].
type outcome struct {
	figures
	violations, cautions []finding
	unknowns             []unknown
	tailCalls            []model.TailCallSite
	dependsOn            []string
	condition            *wording.Condition
	// failing holds the periods that are not known to accept the program.
	failing periods
}

type figures struct {
	depth, limit, margin model.Bytes
	chain                model.Chain
	marginRule           model.Rule
	marginChain          *model.Chain
}

func (f *figures) headroom() model.Bytes { return f.limit - f.depth }

// finding is a violation or a caution, with all that is still to be said of where it holds.
type finding struct {
	wording.Finding
	periods periods
	// byBackports says that it is a caution only because an enterprise kernel's verifier is not known.
	byBackports bool
	// loader is set where only that one meets it.
	loader string
	// joined says that the outcome with the worst figures lacked it, and another brought it.
	joined bool
}

// unknown is a reason why the depth cannot be bounded in some of the judged periods.
type unknown struct {
	wording.Obstacle
	periods periods
}

func (o *outcome) verdict() model.Verdict {
	switch {
	case len(o.violations) > 0:
		return model.Rejected
	case len(o.unknowns) > 0:
		return model.Undecided
	}
	return model.Accepted
}

// worstOf returns a new outcome with the worst of every figure. The earlier wins a tie.
func worstOf(all []*outcome) *outcome {
	worst := *slices.MinFunc(all, func(a, b *outcome) int {
		return cmp.Or(cmp.Compare(a.headroom(), b.headroom()), cmp.Compare(a.margin, b.margin))
	})
	if len(all) == 1 {
		return &worst
	}
	worst.violations, worst.cautions = slices.Clone(worst.violations), slices.Clone(worst.cautions)
	worst.tailCalls, worst.unknowns = slices.Clone(worst.tailCalls), slices.Clone(worst.unknowns)
	for _, other := range all {
		if other.margin < worst.margin {
			worst.margin, worst.marginRule, worst.marginChain = other.margin, other.marginRule, other.marginChain
			if other.marginChain == nil && other.margin >= 0 {
				worst.marginChain = &other.chain
			}
		}
		worst.violations = unite(worst.violations, other.violations)
		worst.cautions = unite(worst.cautions, other.cautions)
		worst.unknowns = append(worst.unknowns, other.unknowns...)
		worst.failing |= other.failing
		for i := range min(len(worst.tailCalls), len(other.tailCalls)) {
			worst.tailCalls[i].Kept = max(worst.tailCalls[i].Kept, other.tailCalls[i].Kept)
		}
	}
	worst.cautions = slices.DeleteFunc(worst.cautions, func(f finding) bool {
		return slices.ContainsFunc(worst.violations, f.isLike)
	})
	return &worst
}

// isLike reports whether two findings are of one rule, and where that is about one access or call, of the same.
func (f *finding) isLike(other finding) bool {
	return f.Rule == other.Rule && f.Fault == other.Fault && f.Jumping == other.Jumping &&
		(f.Function == other.Function || !f.Rule.IsLocal())
}

func unite(findings, others []finding) []finding {
	for _, other := range others {
		if i := slices.IndexFunc(findings, other.isLike); i >= 0 {
			findings[i].absorb(other)
		} else {
			other.joined = true
			findings = append(findings, other)
		}
	}
	return findings
}

// absorb makes a finding hold wherever either does, with the figures of the worse.
func (f *finding) absorb(other finding) {
	f.periods |= other.periods
	if f.loader != other.loader {
		f.loader = ""
	}
	if other.Excess > f.Excess {
		f.Finding, f.byBackports = other.Finding, other.byBackports
	}
}
