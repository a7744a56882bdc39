package report

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/focus"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// addAdvice says what to cut. A shortened report says it of the deepest program, and those that are short of room.
func (v *view) addAdvice() {
	candidates := slices.Clone(v.advised)
	if !v.shortened {
		candidates = nil
		for _, row := range v.programRows {
			for i, program := range row {
				if i == 0 || program.Program == v.deepest {
					candidates = append(candidates, program)
				}
			}
		}
	}
	roomy := lists.Count(v.programRows, func(row []rankedProgram) bool {
		return focus.HasAmpleRoom(row[0].Program) && row[0].Program != v.deepest
	})
	// Only the candidates are known to have advice or not.
	unseen := 0
	if v.shortened {
		unseen = max(0, len(v.programRows)-roomy-len(candidates))
	}
	candidates = slices.DeleteFunc(candidates, hasNothingToCut)
	if len(candidates) == 0 {
		return
	}
	v.Heading("What to cut")
	groups := render.Rows(candidates, v.options, gistOfAdvice)
	v.fit(lastAdviceLine, len(groups), func(shown int) {
		changes, programs := 0, unseen
		for i, twins := range groups {
			if i < shown || slices.ContainsFunc(twins, func(p rankedProgram) bool { return p.Program == v.deepest }) {
				changes += v.addProgramAdvice(twins)
			} else {
				programs += len(twins)
			}
		}
		if v.shortened {
			v.addAdviceLeftOut(changes, programs, roomy)
		}
	})
}

// gistOfAdvice is equal for twins: programs of one object and depth that the same changes would help as much.
func gistOfAdvice(program rankedProgram) string {
	marks := []string{program.object.Path, fmt.Sprint(program.Depth, program.Margin, program.Verdict)}
	for _, advice := range program.Advice {
		if advice.Kind != model.AdviceNoneKnown || len(program.Advice) == 1 {
			marks = append(marks, fmt.Sprint(words.KeyOfAdvice(advice), advice.Bytes))
		}
	}
	return fmt.Sprintf("%q", marks)
}

// hasNothingToCut passes over a plan that only says that an access must change, as its violation has said.
func hasNothingToCut(program rankedProgram) bool {
	aboutFrames := slices.ContainsFunc(program.Violations, func(v model.Violation) bool { return v.Function == "" })
	return len(program.Advice) == 0 && (program.Plan == nil || !aboutFrames)
}

func (v *view) addAdviceLeftOut(changes, short, roomy int) {
	var left []string
	if changes > 0 {
		left = append(left, phrase.Quantity(changes, "more change"))
	}
	if short > 0 {
		left = append(left, "advice for "+phrase.Quantity(short, "more program")+" short of room")
	}
	if roomy > 0 {
		left = append(left, "advice for "+phrase.Quantity(roomy, "program")+" with ample room")
	}
	if left != nil {
		v.Note(table.Faint, "--all adds "+phrase.List(left, len(left))+".")
	}
}

// addProgramAdvice returns how many changes it leaves out.
func (v *view) addProgramAdvice(twins []rankedProgram) int {
	program := twins[0]
	labels := phrase.List(lists.Map(twins, func(p rankedProgram) string { return p.label }), render.MostTwins)
	v.Subheading(fmt.Sprintf("%s: %s of %d bytes", v.qualified(labels, program.object),
		words.Depth(program.Program), program.Limit))
	if program.Plan != nil {
		v.Note(table.Plain, program.Plan.Message)
	}
	advice, left := words.SortAdvice(program.Plan, program.Advice), 0
	if v.shortened {
		left = advice.Shorten()
	}
	changes := slices.Concat(advice.Planned, advice.Others)
	ownFrame := !slices.ContainsFunc(changes, func(a model.Advice) bool { return a.Function != program.ID })
	rows := table.New(table.Left("Plan").Optional(), table.Right("Saves"), table.Left("Kind"),
		table.Left("Function").Optional(), table.Left("Source").Optional(), table.Left("Change"))
	for i, change := range changes {
		var step, function table.Cell
		if i < len(advice.Planned) {
			step = table.Number(i + 1).With(table.Strong)
		}
		if !ownFrame {
			function = table.Text(program.object.function(change.Function).Label())
		}
		rows.Add(step, table.Text(words.SavingText(change)), table.Text(change.Kind), function,
			table.Text(v.sources.At(change.Position)), table.Text(change.Message))
	}
	v.Table(rows)
	if advice.NoneKnown != "" {
		v.Note(table.Plain, advice.NoneKnown)
	}
	return left
}
