package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// alert is one cause: the findings that one change to the source would mend, gravest first.
// It becomes one annotation or one SARIF result, whatever the number of programs, variants and kernels.
type alert []finding

// alertKey is equal for the findings of one alert.
type alertKey struct {
	rule model.Rule
	// place is a line, or where none is known, a program.
	place   string
	subject string
	waived  string
}

// ruleOfWeight stands for all the rules that say of a line that it takes too much stack.
const ruleOfWeight model.Rule = "weight"

var rulesOfWeight = []model.Rule{model.RuleCombinedStack, model.RuleFrameSize, budget.RuleMax, budget.RuleWarn}

// place is the line to annotate. For an access that has none, it is the variable's.
func (f finding) place() model.Position {
	if f.Line == 0 && f.Root.Line > 0 {
		return f.Root.Position
	}
	return f.Position
}

func (f finding) alertKey() alertKey {
	key := alertKey{rule: f.Rule, place: string(f.program.ID), subject: f.Subject, waived: f.Waived}
	if at := f.place(); at.Line > 0 {
		key.place = words.FileLine(at)
	}
	if slices.Contains(rulesOfWeight, f.Rule) {
		key.rule = ruleOfWeight
	}
	return key
}

// rank puts a refusal by the kernel before a failure of the project's own rules, and that before a warning.
func (f finding) rank() int {
	switch {
	case f.Status == budget.Pass:
		return 3
	case f.Status == budget.Warn:
		return 2
	case f.Caution, slices.ContainsFunc(budget.Rules, func(row model.RuleRow) bool { return row.Rule == f.Rule }):
		return 1
	}
	return 0
}

func alertsOf(result *budget.Result) []alert {
	findings := worstFirst(result).allFindings()
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(a.rank(), b.rank()) })
	var alerts []alert
	for _, same := range lists.Group(findings, finding.alertKey) {
		alerts = append(alerts, same)
	}
	return alerts
}

func (a alert) title() string {
	programs := lists.Group(a, func(f finding) model.FunctionID { return f.program.ID })
	labels := lists.Map(programs, func(same []finding) string { return same[0].program.Label })
	return fmt.Sprintf("%s in %s", a[0].Rule, phrase.List(labels, 2))
}

const (
	// longestMessage is where GitHub's runner cuts an annotation.
	// It counts UTF-16 units, of which text never has more than it has bytes.
	longestMessage      = 4096
	mostAlertedPrograms = 20
	mostAlertedObjects  = 4
)

// text tells all of an alert, since each stands alone. What matters most comes first, as the end may be cut.
func (a alert) text(result *budget.Result, objects words.ShortPaths) string {
	var lines []string
	for i, same := range lists.Group(a, func(f finding) model.Rule { return f.Rule }) {
		s := newStatement(same)
		for _, alike := range s.wordings() {
			f := alike[0]
			line := fmt.Sprintf("%s in %s, on Linux %s: %s",
				f.program.Label, f.program.Object, casesOfFindings(result, alike), f.text())
			if i > 0 {
				line = fmt.Sprintf("Also %s: %s", f.Rule, line)
			}
			lines = append(lines, line)
		}
		lines = append(lines, s.likewise(objects, nil, mostAlertedPrograms, mostAlertedObjects))
	}
	lead := a[0]
	if lead.program.Condition != "" {
		lines = append(lines, conditionText(lead.program))
	}
	lines = append(lines, chainText(lead.program, lead.Finding, false))
	if len(lead.Causes) > 0 {
		lines = append(lines, "What grew: "+phrase.Join(lists.Map(lead.Causes, func(cause diff.Cause) string {
			return words.Located(fmt.Sprintf("%+d %s", cause.Bytes, cause.Message), cause.Position)
		}), "; ", render.MostItems)+".")
	}
	if len(lead.Occupants) > 0 {
		lines = append(lines, occupantsText(lead.Occupants))
	}
	if lead.Function == "" {
		lines = append(lines, nextSteps(lead.program, false, adviceGiven{})...)
	}
	if entries := waiversFor(a); entries != nil {
		lines = slices.Concat(lines, []string{howToWaive}, waiverYAML(entries))
	}
	return message(lines)
}

func occupantsText(occupants []budget.Occupant) string {
	return "Largest occupants: " + strings.Join(lists.Map(occupants, func(o budget.Occupant) string {
		return words.Located(fmt.Sprintf("%s %d", o.Name, o.Size), o.Position)
	}), ", ") + "."
}

// message joins the lines that are not empty, as printable text of at most [longestMessage] bytes.
func message(lines []string) string {
	const ending = "…\nCut. See bpfstack check --all."
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	text := strings.Join(lists.Map(lines, table.Printable), "\n")
	if len(text) <= longestMessage {
		return text
	}
	return strings.ToValidUTF8(text[:longestMessage-len(ending)], "") + ending
}

func unreadableText(input model.Unreadable) string { return input.Path + ": " + input.Cause }
