// Package explain renders the cause and cure of a kernel's refusal.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/explain"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/place"
)

// mostCandidates is how many places are listed without --all.
const mostCandidates = 20

type view struct{ table.Document }

// Document lays a refusal out for people.
func Document(result *explain.Result, options render.Options) *table.Document {
	v := &view{table.Document{Bounded: !options.All && len(result.Command) < table.Columns}}
	program, speaker := cmp.Or(result.Program, "The program"), "Kernel: "
	switch {
	case result.Compiler:
		v.Heading("The build failed")
		speaker = "Compiler: "
	case len(result.Candidates) > 0:
		v.Heading(fmt.Sprintf("The log fits %d places", len(result.Candidates)))
	case result.Rule == explain.RuleOther:
		v.Heading(program + " is refused")
	default:
		v.Heading(fmt.Sprintf("%s is refused: %s", program, result.Rule))
	}
	for line := range strings.Lines(result.Message) {
		v.Note(table.Bad, speaker+strings.TrimSpace(line))
	}
	switch {
	case len(result.Candidates) > 0:
		v.addCandidates(result, options.All)
	case result.Object == "":
		v.addTold(&result.Finding)
	default:
		v.addFinding(&result.Finding)
	}
	for _, note := range result.Notes {
		v.Paragraph(table.Faint, note)
	}
	return &v.Document
}

// baseLine gives a position by the name of its file alone, as the messages do.
func baseLine(file string, line int) string {
	if file == "" {
		return ""
	}
	return words.FileLine(model.Position{File: words.BaseName(file), Line: line})
}

// addField leaves out one that is empty.
func (v *view) addField(tone table.Tone, name, value string) {
	if value != "" {
		v.Note(tone, name+": "+value)
	}
}

// addTold shows what a log says without its object.
func (v *view) addTold(f *explain.Finding) {
	where := f.Function
	if f.File != "" {
		where = strings.TrimSpace(f.File + fmt.Sprintf(":%d ", f.Line) + f.Function)
	}
	v.addField(table.Plain, "Where", where)
	v.addField(table.Strong, "Source", f.Source)
	v.addField(table.Faint, "Instruction", f.Assembly)
	if f.Cause != "" {
		v.Paragraph(table.Plain, f.Cause)
	}
	if f.Command != "" {
		v.Paragraph(table.Strong, f.Command)
	}
	if len(f.Quoted) > 1 {
		rows := table.New(table.Left("Source").Optional(), table.Left("Line"))
		for _, site := range f.Quoted {
			rows.Add(table.Text(baseLine(site.File, site.Line)), table.Text(site.Source))
		}
		v.Subheading("The last lines on the path")
		v.Table(rows)
	}
}

func (v *view) addFinding(f *explain.Finding) {
	where := "in " + f.Function
	if f.File != "" {
		where = words.FileLine(model.Position{File: f.File, Line: f.Line}) + " " + where
	}
	v.addField(table.Plain, "Where", where+", of "+f.Object)
	v.addField(table.Strong, "Source", f.Source)
	if f.Instruction != nil {
		v.Note(table.Faint, fmt.Sprintf("Instruction %d of %s: %s", *f.Instruction, f.Function, f.Assembly))
	}
	for _, call := range slices.Backward(f.Inlined) {
		v.Item(table.Plain, fmt.Sprintf("in %s, inlined at %s", call.Function, baseLine(call.File, call.Line)))
	}
	for _, call := range slices.Backward(f.Callers) {
		v.Item(table.Plain, strings.TrimSpace("called from "+call.Function+" "+baseLine(call.File, call.Line)))
	}
	if f.Cause != "" {
		v.Paragraph(table.Plain, f.Cause)
	}
	if f.Rule != explain.RuleOther {
		v.addOccupants(f.Occupants)
	}
	v.addRecent(f)
	v.addLinks(f)
	v.addPlan(f.Plan)
}

func (v *view) addOccupants(occupants []explain.Occupant) {
	rows := table.New(table.Left("Stack"), table.Left("Address"), table.Right("Bytes"), table.Left("Frame of"),
		table.Left("Variable's type").Optional(), table.Left("Source").Optional())
	for _, o := range occupants {
		rows.Add(table.Text(o.Label), table.Text(place.Address(o.Offset)), table.Number(o.Size),
			table.Text(o.Function), table.Text(o.Type), table.Text(baseLine(o.File, o.Line)))
	}
	v.Table(rows)
}

func (v *view) addRecent(f *explain.Finding) {
	if len(f.Recent) == 0 {
		if f.Rule == explain.RuleOther && len(f.Occupants) == 0 {
			v.Note(table.Faint, "The last instructions use no stack.")
		}
		return
	}
	rows := table.New(table.Left("Stack"), table.Left("Address"), table.Left("Use"), table.Left("Instruction"),
		table.Left("Source").Optional())
	for _, use := range f.Recent {
		rows.Add(table.Text(use.Occupant.Label), table.Text(place.Address(use.Occupant.Offset)), table.Text(use.Use),
			table.Textf("%d: %s", *use.Instruction, use.Assembly), table.Text(baseLine(use.File, use.Line)))
	}
	v.Subheading("The stack that the last instructions used")
	v.Table(rows)
}

func (v *view) addLinks(f *explain.Finding) {
	if len(f.Chain) == 0 {
		return
	}
	rows := table.New(table.Left("Function"), table.Right("Frame"), table.Right("Rounded"), table.Right("Total"),
		table.Left("Called at").Optional())
	var total model.Bytes
	for _, link := range f.Chain {
		total += link.Counted
		rows.Add(table.Text(link.Label), table.Number(link.Frame), table.Number(link.Counted), table.Number(total),
			table.Text(baseLine(link.File, link.Line)))
	}
	v.Subheading("The chain, by the rules of Linux " + f.Kernel)
	v.Table(rows)
}

func (v *view) addPlan(plan *model.Plan) {
	if plan == nil {
		return
	}
	v.Subheading("Plan")
	v.Note(table.Plain, plan.Message)
	for _, change := range plan.Changes {
		where := strings.TrimSpace(string(change.Function) + " " + baseLine(change.File, change.Line))
		v.Item(table.Plain, fmt.Sprintf("%s, saves %s: %s", where, words.SavingText(change), change.Message))
	}
}

func (v *view) addCandidates(result *explain.Result, all bool) {
	shown := result.Candidates
	if !all {
		shown = shown[:min(len(shown), mostCandidates)]
	}
	rows := table.New(table.Left("Object").Optional(), table.Left("Program"), table.Left("Function").Optional(),
		table.Right("Instruction").Optional(), table.Left("Source").Optional(), table.Left("Stack").Optional())
	for _, f := range shown {
		var object, function, instruction table.Cell
		if result.Object == "" {
			object = table.Text(f.Object)
		}
		if f.Function != f.Program {
			function = table.Text(f.Function)
		}
		if f.Instruction != nil {
			instruction = table.Number(*f.Instruction)
		}
		labels := lists.Map(f.Occupants, func(o explain.Occupant) string { return o.Label })
		rows.Add(object, table.Text(f.Program), function, instruction, table.Text(baseLine(f.File, f.Line)),
			table.Text(phrase.Join(labels, ", ", 2)))
	}
	v.Table(rows)
	if left := len(result.Candidates) - len(shown); left > 0 {
		v.Note(table.Faint, "--all adds "+phrase.Quantity(left, "more place")+".")
	}
}
