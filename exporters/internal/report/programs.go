package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

func (v *view) addPrograms() {
	lastLine := lastProgramLine
	if len(v.reasons) == 0 {
		lastLine = lastReasonLine
	}
	v.fit(lastLine, len(v.programRows), func(shown int) {
		v.Table(v.programTable(v.programRows[:shown]))
		var hidden model.Omitted
		for _, program := range slices.Concat(v.programRows[shown:]...) {
			hidden.Programs++
			hidden.Count(program.Verdict)
		}
		v.leftOut("%s"+words.NotAccepted(hidden), hidden.Programs, "program")
	})
}

func (v *view) programTable(programs [][]rankedProgram) *table.Table {
	rows := table.New(table.Left("Program"), table.Right("Variants").Optional(), cells.ObjectColumn(programs),
		table.Right("Depth"), v.spare(table.Right("Limit")), table.Right("Margin"), table.Left("Verdict"),
		v.spare(table.Left("Oldest rules")), v.spare(table.Left("Tail-call depth").Optional()),
		table.Left("Margin under").Optional())
	// A column that only says "unknown" says no more than the line about tail calls does.
	resolved := v.options.All || slices.ContainsFunc(v.programs, func(p rankedProgram) bool {
		return p.TailCallDepth > 0
	})
	for _, row := range programs {
		worst := row[0]
		least, most := cells.Span(row, func(p rankedProgram) model.Bytes { return p.Depth })
		unbounded := slices.ContainsFunc(row, rankedProgram.unbounded)
		var tailCalls, rule table.Cell
		if resolved {
			tailCalls = table.Text(words.TailCallDepth(slices.MaxFunc(row, compareTailCallDepths).Program))
		}
		if worst.Margin != worst.Headroom {
			rule = table.Text(worst.MarginRule)
		}
		rows.Add(table.Text(worst.label), cells.VariantCount(len(row)), v.objectCell(worst.object),
			table.Text(words.Range(least, most, unbounded)), table.Number(worst.Limit),
			cells.Margin(worst.Margin, unbounded), gravestVerdict(row),
			table.Text(oldestRules(row)), tailCalls, rule)
	}
	return rows
}

func compareTailCallDepths(a, b rankedProgram) int {
	return cmp.Or(a.TailCallDepth-b.TailCallDepth, len(a.TailCalls)-len(b.TailCalls))
}

// gravestVerdict says how many variants have it, unless all do.
func gravestVerdict(row []rankedProgram) table.Cell {
	for _, verdict := range cells.VerdictsByGravity {
		if count := lists.Count(row, func(p rankedProgram) bool { return p.Verdict == verdict }); count > 0 {
			return table.Text(cells.SomeOf(count, len(row), string(verdict))).With(cells.VerdictTones[verdict])
		}
	}
	return table.Cell{}
}

// oldestRules names the oldest rules that accept every variant.
func oldestRules(row []rankedProgram) string {
	oldest := ""
	for _, program := range row {
		recursive := slices.ContainsFunc(program.Violations, func(violation model.Violation) bool {
			return violation.Rule == model.RuleRecursion
		})
		switch {
		case program.OldestKernel == "" && program.unbounded() && !recursive:
			return "unknown"
		case program.OldestKernel == "":
			return "none"
		case isLaterVersion(program.OldestKernel, oldest):
			oldest = program.OldestKernel
		}
	}
	return oldest
}

func isLaterVersion(a, b string) bool {
	numbers := func(version string) []int {
		var major, minor int
		_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // What is no version is the earliest.
		return []int{major, minor}
	}
	return a != b && slices.Compare(numbers(a), numbers(b)) >= 0
}
