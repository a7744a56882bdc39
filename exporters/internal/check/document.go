package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

const (
	// A check of more than fewPrograms names lists only mostPassing of those that pass.
	fewPrograms       = 20
	mostPassing       = 10
	lastNoteLine      = 16
	lastOverviewLine  = 42
	lastConditionLine = 46
	// A check that passes ends by lastPassingLine, but for its warnings. The other two are kept back from the table.
	lastPassingLine       = 25
	passingConditionLines = 6
	warningFrameLines     = 4
)

var statusTones = map[budget.Status]table.Tone{
	budget.Pass: table.Good, budget.Warn: table.Warning, budget.Fail: table.Bad,
}

// view lays a check's result out for people.
type view struct {
	table.Document
	result  *budget.Result
	all     bool
	objects words.ShortPaths
	// programs holds the variants and cases of each name, worst first. With all, each variant stands alone.
	programs []entries
	// troubled counts the first of programs, which do not pass.
	troubled int
}

func newView(result *budget.Result, options render.Options) *view {
	v := &view{result: result, all: options.All, objects: objectPaths(result)}
	v.Bounded = !options.All
	for _, same := range lists.Group(worstFirst(result), func(p *budget.Program) budget.Variant {
		if options.All {
			return p.Variant()
		}
		return budget.Variant{ID: p.ID}
	}) {
		v.programs = append(v.programs, same)
	}
	v.troubled = lists.Leading(v.programs, func(e entries) bool { return e[0].Status != budget.Pass })
	return v
}

// Document lays a check's result out for people.
func Document(result *budget.Result, options render.Options) *table.Document {
	v := newView(result, options)
	tone := table.Bad
	if result.Passed {
		tone = table.Good
	}
	v.Note(tone, Summary(result))
	v.Fit(lastNoteLine, len(result.Unreadable), func(shown int) {
		for _, input := range result.Unreadable[:shown] {
			v.Item(table.Bad, unreadableText(input))
		}
		v.leftOut(table.Bad, len(result.Unreadable)-shown, "unreadable input", "")
	})
	for _, note := range notesOf(result, v.items()) {
		v.Note(table.Warning, note)
	}
	v.addTally()
	v.addFigures()
	entries, lastLine := waiversFor(worstFirst(result).findings()), table.Lines
	if entries != nil {
		lastLine -= min(len(waiverYAML(entries))+2, waiverLines)
	}
	v.addExplanations(lastLine)
	v.addEntries(entries)
	if v.all {
		v.addWaived()
	}
	return &v.Document
}

func (v *view) leftOut(tone table.Tone, count int, noun, detail string) {
	if count > 0 {
		v.Footnote(tone, fmt.Sprintf("Left out: %s%s. See bpfstack check --all.", phrase.Quantity(count, "more "+noun),
			detail))
	}
}

// addFigures adds the table, and below it the constants that its figures hold for.
func (v *view) addFigures() {
	lastRow, lastCondition := lastOverviewLine, lastConditionLine
	if v.result.Passed {
		lastCondition = lastPassingLine
		if v.troubled > 0 {
			lastCondition -= warningFrameLines
		}
		lastRow = lastCondition
		if len(v.conditions(v.programs)) > 0 {
			lastRow -= passingConditionLines
		}
	}
	conditions := v.conditions(v.programs[:v.addOverview(lastRow)])
	v.Fit(lastCondition, len(conditions), func(shown int) {
		for _, item := range conditions[:shown] {
			v.Item(table.Plain, item)
		}
		v.leftOut(table.Faint, len(conditions)-shown, "condition", " on constants")
	})
}

// conditions leaves out the programs whose sections have theirs, and tells once what several share.
func (v *view) conditions(programs []entries) []string {
	var conditional entries
	for _, program := range programs {
		hasSection := program[0].Status == budget.Fail || v.all && program[0].Status == budget.Warn
		at := slices.IndexFunc(program, func(p *budget.Program) bool { return p.Condition != "" })
		if at >= 0 && !hasSection {
			conditional = append(conditional, program[at])
		}
	}
	rows := render.Rows(conditional, render.Options{All: v.all}, func(p *budget.Program) [2]string {
		return [2]string{p.Object, p.Condition}
	})
	return lists.Map(rows, func(same []*budget.Program) string {
		all := *same[0]
		all.Label = phrase.List(lists.Map(same, func(p *budget.Program) string { return p.Label }), 2)
		return v.qualified(&all) + ": " + words.Sentence(all.Condition)
	})
}

func (v *view) qualified(p *budget.Program) string {
	if len(v.objects) > 1 {
		return p.Label + " in " + v.objects.Of(p.Object)
	}
	return p.Label
}

func (v *view) items() int {
	if v.all {
		return math.MaxInt
	}
	return render.MostItems
}
