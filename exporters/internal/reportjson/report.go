// Package reportjson writes a report as JSON, whole or brief, in the form that package collect reads back.
package reportjson

import (
	"io"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/model"
)

// Write streams a report, indented down to the slot and with one occupant on a line.
// It means the same as json.Marshal(report), but for empty lists in place of nil ones.
func Write(w io.Writer, report *model.Report, options render.Options) error {
	if options.Brief {
		brief, err := briefOf(report)
		if err != nil {
			return err
		}
		report = brief
	}
	pieces := []jsonPiece{func(out *jsonBuffer) { out.openReport(report) }}
	for i := range report.Objects {
		object := &report.Objects[i]
		if options.Brief {
			pieces = append(pieces, func(out *jsonBuffer) { out.briefObject(object, i) })
			continue
		}
		pieces = append(pieces, func(out *jsonBuffer) { out.openObject(object, i) })
		for j := range object.Programs {
			pieces = append(pieces, func(out *jsonBuffer) { out.program(&object.Programs[j], j) })
		}
		pieces = append(pieces, func(out *jsonBuffer) {
			out.closeList(objectDepth, len(object.Programs))
			out.openList(objectDepth, "functions")
		})
		for j := range object.Functions {
			pieces = append(pieces, func(out *jsonBuffer) { out.function(&object.Functions[j], j) })
		}
		pieces = append(pieces, func(out *jsonBuffer) { out.closeObject(object) })
	}
	return writePieces(w, append(pieces, func(out *jsonBuffer) { out.closeReport(report) }))
}

func (b *jsonBuffer) closeReport(report *model.Report) {
	b.closeList(reportDepth, len(report.Objects))
	b.add("\n}\n")
}

func (b *jsonBuffer) openReport(report *model.Report) {
	head := *report
	head.Unreadable = orEmpty(head.Unreadable)
	b.openStruct(reportDepth, struct {
		*model.Report
		Objects hidden `json:"objects,omitempty"`
	}{Report: &head})
	b.openList(reportDepth, "objects")
}

// objectHead is an object without its long lists.
type objectHead struct {
	*model.Object
	Programs  hidden `json:"programs,omitempty"`
	Functions hidden `json:"functions,omitempty"`
	Layouts   hidden `json:"layouts,omitempty"`
}

func (b *jsonBuffer) openObject(object *model.Object, index int) {
	head := *object
	head.Warnings = orEmpty(head.Warnings)
	b.startEntry(objectDepth, index)
	b.openStruct(objectDepth, objectHead{Object: &head})
	b.openList(objectDepth, "programs")
}

// program gives each tail call one line, since a site may have every program of the object for a target.
func (b *jsonBuffer) program(program *model.Program, index int) {
	head := *program
	fillProgram(&head)
	b.startEntry(functionDepth, index)
	b.openStruct(functionDepth, struct {
		*model.Program
		TailCalls hidden `json:"tail_calls,omitempty"`
	}{Program: &head})
	listOfLines(b, functionDepth, "tail_calls", head.TailCalls)
	b.closeStruct(functionDepth)
}

func (b *jsonBuffer) closeObject(object *model.Object) {
	b.closeList(objectDepth, len(object.Functions))
	if len(object.Layouts) > 0 {
		listOfLines(b, objectDepth, "layouts", filled(object.Layouts, fillLayout))
	}
	b.closeStruct(objectDepth)
}

func (b *jsonBuffer) function(function *model.Function, index int) {
	b.startEntry(functionDepth, index)
	b.openStruct(functionDepth, struct {
		*model.Function
		Calls     hidden `json:"calls,omitempty"`
		TailCalls hidden `json:"tail_calls,omitempty"`
		Slots     hidden `json:"slots,omitempty"`
		Source    hidden `json:"source,omitempty"`
		Records   hidden `json:"records,omitempty"`
	}{Function: function})
	listOfLines(b, functionDepth, "calls", function.Calls)
	listOfLines(b, functionDepth, "tail_calls", filled(function.TailCalls, fillTailCall))
	listWrittenBy(b, functionDepth, "slots", function.Slots, b.slot)
	if len(function.Source) > 0 {
		listOfLines(b, functionDepth, "source", filled(function.Source, fillSource))
	}
	if len(function.Records) > 0 {
		listOfLines(b, functionDepth, "records", filled(function.Records, fillRecord))
	}
	b.closeStruct(functionDepth)
}

// slot gives each occupant a line.
func (b *jsonBuffer) slot(slot *model.Slot) {
	b.openLine(struct {
		*model.Slot
		Occupants hidden `json:"occupants,omitempty"`
	}{Slot: slot})
	b.add(`,"occupants":[`)
	for i := range slot.Occupants {
		b.startEntry(slotDepth+1, i)
		b.occupant(&slot.Occupants[i])
	}
	b.add("]}")
}
