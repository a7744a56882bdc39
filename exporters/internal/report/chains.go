package report

import (
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// deepestIndent keeps the rows of a very long chain short.
const deepestIndent = 16

func (v *view) addChains() {
	if len(v.programs) == 0 {
		return
	}
	v.Heading("Worst chains")
	known := lists.Leading(v.programRows, func(row []rankedProgram) bool { return v.detailed[row[0].object.Object] })
	v.fit(v.share(lastChainLine), known, func(shown int) {
		rows := table.New(table.Left("Chain"), table.Left("Object").Optional(),
			table.Right("Frame"), table.Right("Rounded"), table.Right("Total"),
			table.Left("Called at").Optional(), table.Left("Note").Optional())
		for _, row := range v.programRows[:shown] {
			v.addChain(rows, row[0])
		}
		v.Table(rows)
		v.leftOut("%s", len(v.programs)-shown, "chain")
	})
}

func (v *view) addChain(rows *table.Table, program rankedProgram) {
	object, level := v.objectCell(program.object), 0
	if len(program.Steps) > 0 && program.Steps[0].Function != program.ID {
		rows.Add(table.Text(program.label), object, table.Cell{}, table.Cell{}, table.Cell{}, table.Cell{},
			table.Text("its own frame is not in the chain"))
		object, level = table.Cell{}, 1
	}
	var total model.Bytes
	var unbounded bool
	for i, step := range program.Steps {
		if i == max(v.items, render.MostChainSteps) {
			rows.Add(table.Text("… " + phrase.Quantity(len(program.Steps)-i, "more frame")).With(table.Faint))
			return
		}
		function := program.object.function(step.Function)
		total, unbounded = total+step.Counted, unbounded || function.Unbounded()
		name, call := function.Label(), model.Call{}
		if level > 0 {
			name = strings.Repeat("  ", min(level, deepestIndent)-1) + "└ " + name
			call = words.CallTo(program.object.byID, program.ID, program.Steps, i)
		}
		note := words.StepNote(step, call)
		if note == "" && function.Declared {
			note = "declared in the project file"
		}
		rows.Add(table.Text(name), object, table.Text(words.Figure(step.Frame, function.Unbounded())),
			table.Text(words.Figure(step.Counted, function.Unbounded())), table.Text(words.Figure(total, unbounded)),
			table.Text(v.sources.At(call.Position)), table.Text(note))
		object, level = table.Cell{}, level+1
	}
}
