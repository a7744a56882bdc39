package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

const (
	// mostOccupants bounds the rows of one slot in a shortened report, and longestValue the name of a spilled value.
	mostOccupants = 3
	longestValue  = 32
)

// addSlots shows whole frames while they fit, or else the largest slots of the first.
func (v *view) addSlots(lastLine int) {
	functions := v.slotOrder()
	if len(functions) == 0 {
		return
	}
	if v.cropped && slices.ContainsFunc(v.functions, hasRecords) {
		lastLine = (v.Height() + lastLine) / 2
	}
	v.Heading("Slots")
	// What an object holds is not known until it is read in detail, but any frame has slots.
	total := lists.Count(v.functions, func(f rankedFunction) bool {
		return f.LeastFrame() > 0 && !f.Declared || v.detailed[f.object.Object] && len(f.Slots) > 0
	})
	occupants := math.MaxInt
	if v.shortened {
		occupants = mostOccupants
	}
	shown := v.fit(lastLine, len(functions), func(shown int) {
		for _, function := range functions[:shown] {
			v.addFrame(function, v.slotRuns(function.Slots), occupants)
		}
		if shown > 0 {
			v.leftOut("the slots of %s", total-shown, "function")
		}
	})
	if shown == 0 {
		v.addLargestSlots(functions[0], lastLine, total-1)
	}
}

// addLargestSlots shows what fits of one frame, with only the largest occupant of each slot.
func (v *view) addLargestSlots(function rankedFunction, lastLine, otherFunctions int) {
	bySize := v.slotRuns(function.Slots)
	slices.SortStableFunc(bySize, func(a, b slotRun) int { return cmp.Compare(b.size(), a.size()) })
	v.Fit(lastLine, len(bySize), func(shown int) {
		runs := slices.Clone(bySize[:shown])
		slices.SortFunc(runs, func(a, b slotRun) int { return cmp.Compare(a.index, b.index) })
		v.addFrame(function, runs, 1)
		slots, bytes := 0, model.Bytes(0)
		for _, run := range bySize[shown:] {
			slots, bytes = slots+len(run.slots), bytes+run.size()
		}
		left := words.Join(", and ",
			words.IfAny(slots, fmt.Sprintf("%s of %d bytes in all", phrase.Quantity(slots, "more slot"), bytes)),
			words.IfAny(otherFunctions, "the slots of "+phrase.Quantity(otherFunctions, "more function")))
		v.sayLeftOut(cmp.Or(left, "all but the largest occupant of each slot"))
	})
}

// slotOrder returns the functions that have slots: those that break a rule, those on the worst
// chains of the worst programs, and then the rest by size. It has one variant of each.
func (v *view) slotOrder() []rankedFunction {
	var order []rankedFunction
	seen, seenIDs := map[*model.Function]bool{}, map[model.FunctionID]bool{}
	add := func(function rankedFunction) {
		repeated := seen[function.Function] || seenIDs[function.ID] && !v.options.All
		if !repeated && v.detailed[function.object.Object] && len(function.Slots) > 0 {
			order, seen[function.Function], seenIDs[function.ID] = append(order, function), true, true
		}
	}
	addChain := func(object *indexedObject, chain model.Chain) {
		for _, step := range chain.Steps {
			add(rankedFunction{object.function(step.Function), object})
		}
	}
	for _, program := range v.programs {
		for _, violation := range program.Violations {
			addChain(program.object, violation.Chain)
		}
	}
	for _, program := range v.programs {
		addChain(program.object, program.Chain)
	}
	for _, function := range v.functions {
		add(function)
	}
	return order
}

func (v *view) slotTitle(function rankedFunction) string {
	size := words.Frame(function.Function) + " bytes"
	if function.Frame == model.UnknownFrame {
		size = "frame of unknown size"
	}
	title := v.qualified(function.Label(), function.object) + ": " + size
	if peak := function.Peak; peak != nil {
		title += fmt.Sprintf(", at most %d live at once", peak.Bytes)
		if peak.File != "" {
			title += " (" + v.sources.At(peak.Position) + ")"
		}
	}
	return title
}

// slotRun is a slot, or in a shortened report, neighbouring spills of one line.
type slotRun struct {
	index int
	slots []model.Slot
}

func (r slotRun) size() model.Bytes { return r.slots[0].Size * model.Bytes(len(r.slots)) }

func (v *view) slotRuns(slots []model.Slot) []slotRun {
	var runs []slotRun
	for start := 0; start < len(slots); {
		end := start + 1
		for v.shortened && end < len(slots) && continuesSpills(&slots[end-1], &slots[end]) {
			end++
		}
		runs, start = append(runs, slotRun{start, slots[start:end]}), end
	}
	return runs
}

// continuesSpills reports whether two slots are neighbours that each hold one spill of the same line.
func continuesSpills(upper, lower *model.Slot) bool {
	oneSpill := func(slot *model.Slot) bool { return slot.Kind == model.KindSpill && len(slot.Occupants) == 1 }
	return oneSpill(upper) && oneSpill(lower) && upper.Base == lower.Base && upper.Size == lower.Size &&
		lower.Offset.Add(lower.Size) == upper.Offset &&
		words.FileLine(upper.Occupants[0].Position) == words.FileLine(lower.Occupants[0].Position)
}

// merged returns one slot that stands for the run, and a note that says what it holds.
func (r slotRun) merged() (model.Slot, string) {
	slot := r.slots[len(r.slots)-1]
	var values []string
	for i := range r.slots {
		if name := occupantName(&r.slots[i].Occupants[0]); name != "" {
			values = lists.AppendNew(values, name)
		}
	}
	note := fmt.Sprintf("%d slots of %d bytes", len(r.slots), slot.Size)
	if values != nil {
		values = lists.Map(values, func(value string) string { return table.Clip(value, longestValue) })
		note += ": " + phrase.List(values, 2)
	}
	slot.Size = r.size()
	slot.Occupants = []model.Occupant{
		{Kind: model.KindSpill, Offset: slot.Offset, Size: slot.Size, Position: slot.Occupants[0].Position},
	}
	return slot, note
}

func (v *view) addFrame(function rankedFunction, runs []slotRun, occupants int) {
	rows := table.New(table.Left("Offset"), table.Right("Size"), table.Left("Kind"), table.Left("Name").Optional(),
		v.spare(table.Left("Type").Optional()), table.Left("Source").Optional(), table.Left("Note").Optional())
	for _, run := range runs {
		slot, notes := run.slots[0], []string(nil)
		if len(run.slots) > 1 {
			merged, note := run.merged()
			slot, notes = merged, append(notes, note)
		}
		if beyond := slot.Size - slot.Within(function.Frame.Bytes()); slot.Base == model.BaseR10 && beyond > 0 {
			notes = append(notes, phrase.Quantity(beyond, "byte")+" not in the frame")
		}
		if slot.InCaller {
			notes = append(notes, "in the caller's frame")
		}
		v.addSlot(rows, &slot, notes, occupants)
	}
	v.Subheading(v.slotTitle(function))
	v.Table(rows)
}

func (v *view) addSlot(rows *table.Table, slot *model.Slot, notes []string, most int) {
	place := table.Text(words.SlotAddress(slot.Base, slot.Offset))
	size := table.Text(words.Figure(slot.Size, slot.SizeUnknown))
	groups := groupOccupants(slot.Occupants)
	if len(groups) == 0 {
		rows.Add(place, size, table.Text(slot.Kind).With(table.Faint), table.Cell{}, table.Cell{}, table.Cell{},
			table.Text(strings.Join(notes, "; ")))
	}
	left := len(slot.Occupants)
	for i, group := range groups {
		// A row that only counts one more occupant might as well show it.
		if i == most && len(groups)-1 > most {
			rows.Add(place, size, table.Textf("+%d more", left).With(table.Faint))
			return
		}
		name, typeName := occupantName(group.Occupant), group.Type
		if name != group.Title() {
			typeName = "" // It is that of the variable, not of the value that is derived from it.
		}
		if v.shortened && group.Spill != nil {
			name = table.Clip(name, longestValue)
		}
		if most == 1 && left > group.count {
			notes = append(notes, fmt.Sprintf("+%d more", left-group.count))
		}
		notes = append(notes, v.occupantNotes(group, slot)...)
		rows.Add(place, size, table.Text(group.Kind), table.Text(name), table.Text(typeName),
			table.Text(v.sources.At(group.Position)), table.Text(strings.Join(notes, "; ")))
		if most == 1 {
			return
		}
		place, size, notes, left = table.Cell{}, table.Cell{}, nil, left-group.count
	}
}
