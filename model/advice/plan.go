package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/chains"
	"github.com/bpfstack/bpfstack/model/lists"
)

// plan returns the plan for a rejected program, and its changes.
func (a *Adviser) plan(program *model.Program) (*model.Plan, []*change) {
	plan := &model.Plan{Cuts: []model.Cut{}, Changes: []model.Advice{}, Depth: program.Depth}
	var sentences, faults []string
	for _, v := range program.Violations {
		switch {
		case v.Excess > 0:
			cut := model.Cut{Rule: v.Rule, Bytes: v.Excess, FrameBytes: a.leastShrinking(v)}
			plan.Cuts, sentences = append(plan.Cuts, cut), append(sentences, describeCut(cut))
		case v.Rule == model.RuleCallDepth:
			sentences = append(sentences, "The longest chain must lose frames, whatever their size.")
		case v.Rule == model.RuleTailCallWithCalls:
			sentences = append(sentences, "Either the calls or the tail calls must go, whatever the frames' size.")
		case v.Rule.IsLocal():
			faults = lists.AppendNew(faults, string(v.Rule))
		}
	}

	var changes []*change
	switch {
	case breaks(program, model.RuleRecursion):
		plan.Exhaustive = true
		sentences = append(sentences, "No saving is enough until the recursion is rewritten as a bounded loop.")
	case !needsSearch(program):
		plan.Exhaustive = true
		sentences = append(sentences, "No bytes need to go.")
	default:
		found := a.outcome(program)
		changes = found.changes
		plan.Enough, plan.Exhaustive, plan.Depth = found.enough() && faults == nil, found.exhaustive, found.depth
		for _, c := range changes {
			plan.Changes, plan.UpTo = append(plan.Changes, c.Advice), plan.UpTo || c.UpTo
		}
		sentences = append(sentences, found.describe(program, plan.UpTo, faults != nil)...)
	}
	if faults != nil {
		sentences = append(sentences, fmt.Sprintf("No saving mends %s: the access itself must change.", listOf(faults)))
	}
	plan.Message = strings.Join(sentences, " ")
	return plan, changes
}

func breaks(program *model.Program, rule model.Rule) bool {
	return slices.ContainsFunc(program.Violations, func(v model.Violation) bool { return v.Rule == rule })
}

// needsSearch reports whether the program breaks a rule that changes can mend.
func needsSearch(program *model.Program) bool {
	return !breaks(program, model.RuleRecursion) &&
		slices.ContainsFunc(program.Violations, func(v model.Violation) bool { return !v.Rule.IsLocal() })
}

// needsOtherChains reports whether some change is to a function outside the chains that the violations show.
func needsOtherChains(program *model.Program, changes []*change) bool {
	shown := map[model.FunctionID]bool{}
	for _, v := range program.Violations {
		for _, step := range v.Steps {
			shown[step.Function] = true
		}
	}
	return slices.ContainsFunc(changes, func(c *change) bool { return !shown[cmp.Or(c.callee, c.Function)] })
}

// leastShrinking returns the fewest bytes by which a chain's frames can shrink to lose its excess, or 0 if they cannot.
// A frame's first step down is the cheap one, since it also sheds what the frame was rounded up by.
func (a *Adviser) leastShrinking(v model.Violation) model.Bytes {
	if v.Rule == model.RuleFrameSize {
		return v.Excess
	}
	rounding := a.kernel.Cost(1)
	var spare model.Bytes
	var shed []model.Bytes
	for _, step := range chains.Counted(v.Rule, v.Steps) {
		if above := step.Counted - a.kernel.Cost(0); above > 0 {
			spare, shed = spare+above, append(shed, step.Counted-step.Frame)
		}
	}
	if spare < v.Excess {
		return 0
	}
	slices.Sort(shed)
	least := v.Excess
	for _, bytes := range shed[max(0, len(shed)-int(v.Excess/rounding)):] {
		least -= bytes
	}
	return least
}

var cutPlaces = map[model.Rule]string{
	model.RuleFrameSize:     "the largest frame",
	model.RuleCombinedStack: "the worst chain",
	model.RuleTailCallStack: "the frames in front of the tail call",
}

func describeCut(cut model.Cut) string {
	text := fmt.Sprintf("%d bytes must go from %s", cut.Bytes, cutPlaces[cut.Rule])
	switch {
	case cut.FrameBytes == 0:
		text += ", which smaller frames alone cannot do"
	case cut.FrameBytes < cut.Bytes:
		text += fmt.Sprintf(" (with rounding, cutting as few as %d can do it)", cut.FrameBytes)
	}
	return text + "."
}

// describe says what the changes achieve. With faults, they can be enough only for the other rules.
func (o *outcome) describe(program *model.Program, upTo, faults bool) []string {
	if o.untried {
		return []string{"No changes were tried, since the object has many rejected programs: " +
			"bpfstack report --program searches one alone."}
	}
	count := len(o.changes)
	changes := plural(count, "One change", fmt.Sprintf("%d changes", count))
	depth := fmt.Sprintf("a depth of %d", o.depth)
	if upTo {
		depth += " at best"
	}
	if !o.enough() {
		text := "No set of the changes that bpfstack knows is enough"
		if !o.exhaustive {
			text = "The search stopped before it found a set of changes that is enough"
		}
		if count > 0 {
			text += fmt.Sprintf(": %s %s %s, which still breaks %s",
				strings.ToLower(changes), plural(count, "gives", "give"), depth, listOf(o.stillBroken))
		}
		return []string{text + "."}
	}

	verb, enough := plural(count, "is", "are"), "enough"
	if upTo {
		verb = "can be"
	}
	if faults {
		enough = "enough for that"
	}
	text := fmt.Sprintf("%s %s %s, for %s", changes, verb, enough, depth)
	if !o.exhaustive {
		text += "; the search stopped early, so fewer may do"
	}
	sentences := []string{text + "."}
	if count > 1 && !breaks(program, model.RuleTailCallWithCalls) && needsOtherChains(program, o.changes) {
		sentences = append(sentences, "Other chains break a rule too, and the changes cover them.")
	}
	if len(program.Unknowns) > 0 {
		sentences = append(sentences, "That holds for the known part of the depth.")
	}
	return sentences
}
