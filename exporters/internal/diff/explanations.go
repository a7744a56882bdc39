package diff

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/wording"
)

// explanation holds the rows whose gravest variants have changed for the same causes.
type explanation [][]diff.Change

func (e explanation) matters() bool { return slices.ContainsFunc(slices.Concat(e...), matters) }

// explanations puts those that matter first.
func (v *view) explanations(rows [][]diff.Change) []explanation {
	rows = slices.DeleteFunc(rows, func(row []diff.Change) bool { return !v.hasExplanation(&row[0]) })
	var first, rest []explanation
	for _, twins := range render.Rows(rows, v.options, func(row []diff.Change) string { return v.gist(&row[0]) }) {
		if explanation(twins).matters() {
			first = append(first, twins)
		} else {
			rest = append(rest, twins)
		}
	}
	return append(first, rest...)
}

// gist is equal for changes that the same lines of source have made alike.
func (v *view) gist(change *diff.Change) string {
	marks := []string{change.Object, fmt.Sprint(change.Bytes, change.Breaches), v.condition(change)}
	var placed bool
	for _, cause := range v.causes(change) {
		switch {
		case cause.Kind == diff.CauseRounding, cause.Kind == diff.CauseKind(model.KindPadding):
			// These lie at each program's own first line.
		case cause.Line > 0:
			marks, placed = append(marks, fmt.Sprint(cause.Kind, cause.Subject, cause.Bytes, cause.Position)), true
		default:
			marks = append(marks, cause.Message)
		}
	}
	for _, finding := range slices.Concat(change.NewViolations, change.NewCautions) {
		marks, placed = append(marks, finding.Message), placed || finding.Line > 0
	}
	if !placed {
		marks = append(marks, string(change.Name))
	}
	return fmt.Sprintf("%q", marks)
}

// addExplanations leaves open what matters, or else the first, and folds the rest.
func (v *view) addExplanations(lastLine int, all []explanation) {
	open := max(1, lists.Leading(all, explanation.matters))
	v.Fit(lastLine, len(all), func(shown int) {
		for _, e := range all[:min(open, shown)] {
			v.addExplanation(e)
		}
		if len(all) > 0 {
			v.FoldRest("More causes")
		}
		for _, e := range all[min(open, shown):shown] {
			v.addExplanation(e)
		}
		if left := len(slices.Concat(all[shown:]...)); left > 0 {
			v.Paragraph(table.Faint,
				fmt.Sprintf("Left out: the causes of %s. See bpfstack diff --all, or --program NAME.",
					phrase.Quantity(left, "more change")))
		}
	})
}

func (v *view) causes(change *diff.Change) []diff.Cause {
	if v.options.All {
		return change.Causes
	}
	return cells.Weighty(change.Causes)
}

func (v *view) hasExplanation(change *diff.Change) bool {
	if len(change.NewViolations)+len(change.NewCautions) > 0 || v.condition(change) != "" {
		return true
	}
	return len(v.causes(change))+len(change.Breaches) > 0 && (change.Status == diff.Changed || change.NewlyRejected())
}

// condition leaves out one that only repeats a new depth of a program that is accepted anyway.
func (v *view) condition(change *diff.Change) string {
	old, current := change.Old, change.New
	if current == nil {
		return ""
	}
	isNews := old == nil || change.Bytes == 0 || old.Verdict == model.Accepted && old.Condition == ""
	if !v.options.All && !isNews && current.Verdict == model.Accepted {
		return ""
	}
	return current.Condition
}

func (v *view) addExplanation(e explanation) {
	change := &e[0][0]
	title := phrase.List(lists.Map(e, func(row []diff.Change) string { return changeLabel(&row[0]) }),
		render.MostTwins)
	if v.severalObjects {
		title += " in " + change.Object
	}
	causes, remarks := v.causes(change), v.remarksOn(change)
	if len(causes)+len(remarks) > 0 {
		amount := "the same depth"
		if change.Bytes != 0 {
			amount = fmt.Sprintf("%+d bytes", change.Bytes)
		}
		v.Subheading(title + ": " + amount)
		v.Table(cells.CauseTable("Cause", causes, v.sources, v.items))
	}
	for _, remark := range remarks[:min(len(remarks), v.items)] {
		v.Item(table.Warning, remark)
	}
	v.leftOut(len(remarks)-v.items, "finding")
	for _, breach := range change.Breaches {
		v.Subheading(fmt.Sprintf("%s: breaks %s along %s", title, breach.Rule,
			phrase.Join(breach.Chain, words.Arrow, max(v.items, render.MostChainSteps))))
		v.Table(cells.CauseTable("Cause", breach.Causes, v.sources, v.items))
	}
}

// remarksOn gives what no table of bytes can say.
func (v *view) remarksOn(change *diff.Change) []string {
	var remarks []string
	if condition := v.condition(change); condition != "" {
		remarks = append(remarks, "It is "+words.Sentence(condition))
	}
	say := func(lead string, findings []model.Violation) {
		for _, same := range render.Rows(findings, v.options, words.KeyOfFinding) {
			f := &same[0]
			positions := make([]model.Position, len(same))
			for i := range same {
				positions[i] = same[i].Position
			}
			remarks = append(remarks, fmt.Sprintf("%s %s. %s", lead, f.Rule, f.Message)+
				wording.Evidence(string(f.Function), f.Instruction, f.Line, f.Path)+
				words.AlsoAt(positions)+wording.Waived(f))
		}
	}
	say("It now breaks", change.NewViolations)
	say("It has a new caution,", change.NewCautions)
	return remarks
}
