package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/focus"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

const mostStatements = 8

// explanation is what is told with one program, its worst build.
type explanation struct {
	worst      *budget.Program
	statements []statement
}

// explanations returns them worst first, and counts the programs that none covers.
func (v *view) explanations() (all []explanation, untold int) {
	programs := v.programs[:v.troubled]
	own := make([][]statement, len(programs))
	if v.all {
		for i, program := range programs {
			own[i] = program.statements()
		}
	} else {
		own, untold = tellOnce(programs, focus.OfCheck(v.result, false))
	}
	for i, statements := range own {
		slices.SortStableFunc(statements, func(a, b statement) int {
			return budget.GravestFirst(a.cases[0].Status, b.cases[0].Status)
		})
		if len(statements) > 0 {
			all = append(all, explanation{programs[i][0], statements})
		}
	}
	return all, untold
}

// addExplanations gives a section to each program that fails for a cause of its own, and a few lines to each warning.
func (v *view) addExplanations(lastLine int) {
	all, untold := v.explanations()
	v.Fit(lastLine, len(all), func(shown int) {
		shown = min(max(shown, 1), len(all))
		advised := adviceGiven{}
		for i, e := range all[:shown] {
			if v.all || e.worst.Status == budget.Fail {
				v.addSection(e, advised)
				continue
			}
			if i == 0 || all[i-1].worst.Status == budget.Fail {
				v.Heading("Warnings")
			}
			v.addWarnings(e, advised)
		}
		if left := untold + countPrograms(all[shown:]); left > 0 {
			v.Paragraph(table.Warning,
				fmt.Sprintf("Not explained: %s with findings. See bpfstack check --all, or --program NAME.",
					phrase.Quantity(left, "more program")))
		}
	})
}

func countPrograms(explanations []explanation) int {
	names := map[model.FunctionID]bool{}
	for _, e := range explanations {
		for _, s := range e.statements {
			for _, f := range slices.Concat(s.cases, s.others) {
				names[f.program.ID] = true
			}
		}
	}
	return len(names)
}

// addStatements returns those that it tells.
func (v *view) addStatements(e explanation, inSection bool) []statement {
	told := e.statements
	if !v.all {
		told = told[:min(len(told), mostStatements)]
	}
	// Several rules can have one chain.
	said := map[string]bool{"": true}
	say := func(tone table.Tone, text string) {
		if !said[text] {
			said[text] = true
			v.Item(tone, text)
		}
	}
	for _, s := range told {
		for i, same := range s.wordings() {
			f := same[0]
			text := v.lead(same, e.worst, inSection) + ": " + f.text()
			if i == 0 {
				text += s.otherLines() + " " + s.likewise(v.objects, f.program, 2, 2)
			}
			say(statusTones[f.Status], strings.TrimSpace(text))
			// Another kernel's rounding of the same chain is not worth a line.
			isNew := i == 0 || v.all || !slices.Equal(f.Names, s.cases[0].Names)
			if isNew && (inSection || len(f.Steps) > 1) {
				say(table.Plain, chainText(f.program, f.Finding, v.all))
			}
		}
	}
	v.leftOut(table.Warning, len(e.statements)-len(told), "finding", "")
	return told
}

// lead says what rule some findings that read the same are about, and where.
func (v *view) lead(same []finding, worst *budget.Program, inSection bool) string {
	f := same[0]
	lead := string(f.Rule)
	if f.Caution {
		lead += " (a caution)"
	}
	if !inSection {
		lead += " in " + v.qualified(f.program)
	} else if f.program.Object != worst.Object {
		lead += " in " + v.objects.Of(f.program.Object)
	}
	lead += " on Linux " + casesOfFindings(v.result, same)
	if f.Rule == budget.RuleUnknown {
		// No other part of this finding gives its line.
		return words.Located(lead, f.Position)
	}
	return lead
}

func isAboutFrames(s statement) bool { return s.cases[0].Function == "" }

func (v *view) addSection(e explanation, advised adviceGiven) {
	v.Heading(e.worst.Label + " in " + e.worst.Object)
	told := v.addStatements(e, true)
	if e.worst.Condition != "" {
		v.Item(table.Plain, conditionText(e.worst))
	}
	if v.all {
		advised = adviceGiven{}
	} else if !slices.ContainsFunc(told, isAboutFrames) && e.worst.Plan == nil {
		return
	}
	for _, sentence := range nextSteps(e.worst, v.all, advised) {
		v.Item(table.Plain, sentence)
	}
	var occupants []budget.Occupant
	var causes []diff.Cause
	for _, s := range told {
		if f := s.cases[0]; f.program.Object == e.worst.Object {
			occupants = lists.AppendNew(occupants, f.Occupants...)
		}
		causes = append(causes, s.cases[0].Causes...)
	}
	if !v.all {
		causes = cells.Weighty(causes)
	}
	v.Table(cells.CauseTable("What grew", causes, nil, v.items()))
	v.Table(occupantTable(occupants, e.worst.ID))
}

// addWarnings gives of a depth only the largest occupants and the best change, since a green run is read in passing.
func (v *view) addWarnings(e explanation, advised adviceGiven) {
	for _, part := range lists.Group(e.statements, isAboutFrames) {
		v.addStatements(explanation{e.worst, part}, false)
		if !isAboutFrames(part[0]) {
			continue
		}
		if at := slices.IndexFunc(part, func(s statement) bool { return len(s.cases[0].Occupants) > 0 }); at >= 0 {
			v.Item(table.Plain, occupantsText(part[at].cases[0].Occupants))
		}
		options := words.SortAdvice(nil, e.worst.Advice).Others
		if len(options) > 0 && advised.firstFor(options[0], e.worst) == e.worst {
			v.Item(table.Plain, adviceText("Option", options[0]))
		}
	}
}

func occupantTable(occupants []budget.Occupant, program model.FunctionID) *table.Table {
	slices.SortStableFunc(occupants, func(a, b budget.Occupant) int { return cmp.Compare(b.Size, a.Size) })
	ownFrame := !slices.ContainsFunc(occupants, func(o budget.Occupant) bool { return o.Function != program })
	rows := table.New(table.Right("Bytes"), table.Left("Largest occupants"), table.Left("Type").Optional(),
		table.Left("Function").Optional(), table.Left("Source").Optional())
	for _, o := range occupants {
		var function table.Cell
		if !ownFrame {
			function = table.Text(o.FunctionLabel)
		}
		rows.Add(table.Number(o.Size), table.Text(o.Name), table.Text(o.Type), function,
			table.Text(words.FileLine(o.Position)))
	}
	return rows
}
