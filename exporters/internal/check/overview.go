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
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// overviewRow is a program's variants, worst first, and the cases in which they all fare as they do in these entries.
type overviewRow struct {
	entries
	cases    []budget.Case
	variants int
}

func (v *view) large() bool { return !v.all && len(v.programs) > fewPrograms }

// addTally gives each rule a line, so that none goes unseen among the rows that a large check leaves out.
func (v *view) addTally() {
	if !v.large() {
		return
	}
	findings := worstFirst(v.result).findings()
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(a.rank(), b.rank()) })
	for _, same := range lists.Group(findings, func(f finding) topic {
		return topic{rule: f.Rule, status: f.Status}
	}) {
		builds := lists.Group(same, func(f finding) budget.Variant { return f.program.Variant() })
		verb := "fails"
		if same[0].Status == budget.Warn {
			verb = "warns of"
		}
		v.Item(table.Plain, fmt.Sprintf("Rule %s %s %s on Linux %s.",
			same[0].Rule, verb, phrase.Quantity(len(builds), "program"), casesOfFindings(v.result, same)))
	}
}

// addOverview returns how many programs it lists.
func (v *view) addOverview(lastLine int) int {
	listed := len(v.programs)
	if v.large() {
		listed = min(listed, v.troubled+mostPassing)
	}
	return v.Fit(lastLine, listed, func(shown int) {
		var rows []overviewRow
		for _, program := range v.programs[:shown] {
			rows = append(rows, v.overviewRows(program)...)
		}
		v.Table(v.overviewTable(rows))
		hidden := lists.Group(slices.Concat(v.programs[shown:]...), (*budget.Program).Variant)
		troubled := lists.Count(hidden, func(cases []*budget.Program) bool { return cases[0].Status != budget.Pass })
		if troubled > 0 {
			v.leftOut(table.Warning, len(hidden), "program", fmt.Sprintf(", %d with findings", troubled))
		} else if len(hidden) > 0 {
			v.Footnote(table.Faint, phrase.Quantity(len(hidden), "more program")+" passed. --all lists them.")
		}
	})
}

// overviewRows makes one row of the cases that give the same result for every variant.
// In a large check, a program has rows only where it fares worst, and one that passes has one row for all.
func (v *view) overviewRows(program entries) []overviewRow {
	builds := len(lists.Group(program, (*budget.Program).Variant))
	// Objects that each have one target of their own are variants like any others.
	if v.large() && program[0].Status == budget.Pass || builds == len(program) && !v.all {
		var cases []budget.Case
		for _, entry := range program {
			cases = lists.AppendNew(cases, entry.Case)
		}
		return []overviewRow{{program, cases, builds}}
	}
	outcome := func(inCase []*budget.Program) string {
		if v.all {
			return fmt.Sprint(inCase[0].Case)
		}
		return strings.Join(lists.Map(inCase, func(p *budget.Program) string {
			return fmt.Sprintln(p.Object, p.Status, p.Depth, p.Unbounded, p.Limit, p.Margin, growthOf(p), rulesOf(p))
		}), "")
	}
	var rows []overviewRow
	byCase := lists.Group(program, func(p *budget.Program) budget.Case { return p.Case })
	for _, alike := range lists.Group(byCase, outcome) {
		if v.large() && alike[0][0].Status != program[0].Status {
			break
		}
		row := overviewRow{entries: alike[0], variants: len(alike[0])}
		for _, inCase := range alike {
			row.cases = append(row.cases, inCase[0].Case)
		}
		rows = append(rows, row)
	}
	return rows
}

func growthOf(p *budget.Program) model.Bytes {
	if p.Baseline == nil {
		return 0
	}
	return p.Depth - *p.Baseline
}

func rulesOf(programs ...*budget.Program) string {
	var rules []string
	for _, p := range programs {
		for _, finding := range p.Findings {
			if finding.Waived == "" {
				rules = lists.AppendNew(rules, string(finding.Rule))
			}
		}
	}
	return strings.Join(rules, ", ")
}

func (v *view) overviewTable(rows []overviewRow) *table.Table {
	builds := make([]entries, len(rows))
	for i, row := range rows {
		builds[i] = row.entries[:row.variants]
	}
	spare := func(column table.Column) table.Column {
		if len(v.result.Programs) > fewPrograms {
			return column.Spare()
		}
		return column
	}
	overview := table.New(table.Left("Result"), table.Left("Program"), table.Right("Variants").Optional(),
		cells.ObjectColumn(builds), table.Left("Kernel").Optional(), table.Right("Depth"),
		spare(table.Right("Warn").Optional()), table.Right("Max").Optional(), spare(table.Right("Limit")),
		table.Right("Margin"), table.Left("Margin under").Optional(),
		table.Right("Growth").Optional(), spare(table.Left("Rules").Optional()))
	casesDiffer := slices.ContainsFunc(rows, func(row overviewRow) bool {
		return slices.ContainsFunc(v.result.Cases, func(c budget.Case) bool { return !slices.Contains(row.cases, c) })
	})
	compared := hasBaseline(v.result)
	for _, row := range rows {
		worst := row.entries[0]
		var object, cases, growth table.Cell
		if len(v.objects) > 1 {
			object = table.Text(v.objects.Of(worst.Object))
		}
		if casesDiffer {
			cases = table.Text(casesText(v.result.Cases, row.cases))
		}
		if worst.Baseline != nil {
			_, most := cells.Span(row.entries, growthOf)
			growth = table.Signed(most)
		} else if compared {
			growth = table.Text("new")
		}
		alike := lists.Count(row.entries, func(p *budget.Program) bool { return p.Status == worst.Status })
		least, most := cells.Span(row.entries, func(p *budget.Program) model.Bytes { return p.Depth })
		unbounded := slices.ContainsFunc(row.entries, func(p *budget.Program) bool { return p.Unbounded })
		status := cells.SomeOf(alike, len(row.entries), string(worst.Status))
		overview.Add(table.Text(status).With(statusTones[worst.Status]),
			table.Text(worst.Label), cells.VariantCount(row.variants), object, cases,
			table.Text(words.Range(least, most, unbounded)), budgetCell(worst.Warn), budgetCell(worst.Max),
			table.Number(worst.Limit), cells.Margin(worst.Margin, worst.Unbounded), marginRule(worst), growth,
			table.Text(rulesOf(row.entries...)))
	}
	return overview
}

// marginRule names the rule of a margin that is not simply the limit less the depth.
func marginRule(p *budget.Program) table.Cell {
	if p.Margin == p.Limit-p.Depth && p.MarginRule != budget.RuleGrowth {
		return table.Cell{}
	}
	return table.Text(p.MarginRule)
}

func budgetCell(bytes *model.Bytes) table.Cell {
	if bytes == nil {
		return table.Cell{}
	}
	return table.Number(*bytes)
}
