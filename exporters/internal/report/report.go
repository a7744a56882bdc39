// Package report renders a report as a document for people, as CSV and as folded stacks.
package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/wording"
)

// The line by which each section of a cropped report ends. What one does not need goes to the next.
const (
	lastNoteLine     = 8
	lastProgramLine  = 40
	lastReasonLine   = 47 // so that what to cut starts within the first 50
	lastAdviceLine   = 82
	lastCautionLine  = 96
	lastChainLine    = 108
	lastTailCallLine = 118
	lastFunctionLine = 126
	// warningLines is the most that the warnings take from the end.
	warningLines = 12
	// sectionLines is the most that chains or functions take, so that slots get a share.
	sectionLines = 24
)

// view lays a report out for people, answers first.
type view struct {
	table.Document
	selection
	report  *model.Report
	options render.Options
	// shortened says that lists and notes are abridged, and cropped that sections end by their lines too.
	shortened, cropped bool
	// items bounds a list inside one cell or sentence.
	items   int
	sources words.ShortPaths
	objects words.ShortPaths
}

// Document shows the whole of a report that fits. It shortens one that does not, and failing that, crops it.
func Document(report *model.Report, options render.Options) *table.Document {
	paths := lists.Map(report.Objects, func(o model.Object) string { return o.Path })
	v := view{selection: selectFrom(report, options), report: report, options: options, items: math.MaxInt}
	v.sources, v.objects = words.NewShortPaths(sourceFiles(v.detailed)), words.NewShortPaths(slices.Values(paths))
	v.Bounded = !options.All
	if whole := v; v.small && whole.fitsUncropped() {
		return &whole.Document
	}
	v.shortened, v.items = true, render.MostItems
	if short := v; v.small && short.fitsUncropped() {
		return &short.Document
	}
	v.cropped = true
	v.addSections()
	return &v.Document
}

func (v *view) fitsUncropped() bool {
	answerLine := v.addSections()
	return v.options.All || answerLine <= lastReasonLine && v.Height() <= table.Lines
}

// addSections returns the number of lines before the advice.
func (v *view) addSections() int {
	v.addSummary()
	v.addPrograms()
	told := v.fit(lastReasonLine, v.toldReasons, func(shown int) { v.addReasons(v.reasons[:shown]) })
	answerLine := 0
	if v.Bounded {
		answerLine = v.Height()
	}
	v.addAdvice()
	v.addOtherReasons(told)
	v.addChains()
	v.addTailCalls()
	v.addFunctions()

	end := table.Lines
	if v.cropped {
		warnings := view{report: v.report, options: v.options, items: v.items}
		warnings.Bounded = true
		warnings.addWarnings()
		end -= min(warnings.Height()+1, warningLines)
	}
	v.addSlots(end)
	v.addRecords(end)
	v.addWarnings()
	return answerLine
}

// fit is [table.Document.Fit] for a cropped report. Any other gets every entry.
func (v *view) fit(lastLine, entries int, add func(shown int)) int {
	if v.cropped {
		return v.Fit(lastLine, entries, add)
	}
	add(entries)
	return entries
}

// share returns the line by which a section ends that starts here.
func (v *view) share(lastLine int) int {
	switch {
	case !v.cropped:
		return lastLine
	case len(v.programs) == 0:
		return lastReasonLine // The functions are the answer.
	}
	return min(lastLine, v.Height()+sectionLines)
}

// leftOut counts what a section does not show, if that is anything. The format words it, from "3 more programs".
func (v *view) leftOut(format string, count int, noun string) {
	if count > 0 {
		v.sayLeftOut(fmt.Sprintf(format, phrase.Quantity(count, "more "+noun)))
	}
}

func (v *view) sayLeftOut(what string) {
	command := "--all"
	if len(v.programs) > 0 {
		command = "bpfstack report --all"
	}
	v.Footnote(table.Faint, fmt.Sprintf("Left out: %s. See %s.", what, command))
}

// spare lets a column go from a cropped report that is too wide.
func (v *view) spare(column table.Column) table.Column {
	if v.cropped {
		return column.Spare()
	}
	return column
}

// objectCell names an object, where there are several to tell apart.
func (v *view) objectCell(object *indexedObject) table.Cell {
	if len(v.report.Objects) == 1 {
		return table.Cell{}
	}
	return table.Text(v.objects.Of(object.Path))
}

// qualified adds the object to a name, where there are several to tell apart.
func (v *view) qualified(name string, object *indexedObject) string {
	if len(v.report.Objects) == 1 {
		return name
	}
	return name + " in " + v.objects.Of(object.Path)
}

func (v *view) addSummary() {
	subject := phrase.Quantity(len(v.report.Objects), "object")
	if len(v.report.Objects) == 1 {
		subject = v.report.Objects[0].Path
	}
	v.Note(table.Strong, subject+": "+v.outcome()+".")
	if note := words.OmissionNote(v.report.Omitted); note != "" {
		v.Note(table.Plain, note)
	}
	if count := v.report.NativeObjects; count > 0 {
		v.Note(table.Plain, phrase.Quantity(count, "native object")+" skipped.")
	}
	if count := len(v.report.Unreadable); count > 0 {
		v.Note(table.Bad, phrase.Quantity(count, "input")+" could not be read; see the warnings at the end.")
	}
	v.addItems(lastNoteLine, table.Plain, objectNotes(v.report, v.objects, v.items), "note")
}

// addItems adds those that fit, and counts the rest by the noun.
func (v *view) addItems(lastLine int, tone table.Tone, items []string, noun string) {
	v.fit(lastLine, len(items), func(shown int) {
		for _, item := range items[:shown] {
			v.Item(tone, item)
		}
		v.leftOut("%s", len(items)-shown, noun)
	})
}

func (v *view) outcome() string {
	if len(v.programs) == 0 {
		return phrase.Quantity(len(v.functions), "function") + ", no programs"
	}
	var verdicts model.Verdicts
	var cautioned words.Cautioned
	for _, program := range v.programs {
		verdicts.Count(program.Verdict)
		cautioned.Add(program.Cautions)
	}
	outcome := fmt.Sprintf("%s under the stack rules of Linux %s: %s", phrase.Quantity(len(v.programs), "program"),
		words.TargetName(v.report), words.Join(", ", words.Tally(verdicts.Rejected, "rejected"),
			words.Tally(verdicts.Unknown, "unknown"), words.Tally(verdicts.Accepted, "accepted")))
	outcome = words.Join("; ", outcome, words.Tally(cautioned.Open, "with a caution"),
		words.Tally(cautioned.Waived, "with a waived caution"))
	if troubled := words.NotAccepted(v.report.Omitted); troubled != "" {
		outcome += fmt.Sprintf("; %d left out%s", v.report.Omitted.Programs, troubled)
	}
	return outcome
}

// addWarnings keeps warnings with the figures that they qualify, wherever the document is pasted.
func (v *view) addWarnings() {
	var warnings []string
	for _, input := range v.report.Unreadable {
		warnings = append(warnings, input.Path+": "+input.Cause)
	}
	if !v.options.NoWarnings {
		warnings = append(warnings, wording.Warnings(v.report.Objects, v.items)...)
	}
	if warnings == nil {
		return
	}
	v.Heading("Warnings")
	v.addItems(table.Lines, table.Warning, warnings, "warning")
}
