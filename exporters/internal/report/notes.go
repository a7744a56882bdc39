package report

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// settingsNotes is empty if every constant may have any value.
func settingsNotes(settings model.Settings) []string {
	if settings.Like(model.Settings{}) {
		return nil
	}
	return []string{"Load-time constants: " + settings.String() + "."}
}

// objectNotes says once what several objects have to say of themselves and of their constants.
func objectNotes(report *model.Report, names words.ShortPaths, most int) []string {
	type note struct{ text, object string }
	var all []note
	for i := range report.Objects {
		object := &report.Objects[i]
		for _, text := range slices.Concat(settingsNotes(object.Settings), words.TargetNotes(object), object.Notes) {
			all = append(all, note{text, names.Of(object.Path)})
		}
	}
	var texts []string
	for _, same := range lists.Group(all, func(n note) string { return n.text }) {
		text := same[0].text
		if len(same) < len(report.Objects) {
			text = phrase.Join(lists.Map(same, func(n note) string { return n.object }), ", ", most) + ": " + text
		}
		texts = append(texts, text)
	}
	return texts
}

// Caveats returns what folded stacks have no room for, in a few sentences: an unusual target, the values of
// constants, and what else qualifies a program's depth and verdict. The text is untrusted.
func Caveats(report *model.Report) []string {
	var caveats []string
	if report.Arch != "" || report.NoJIT {
		caveats = append(caveats,
			"These are the figures of Linux "+words.TargetName(report)+".")
	}
	for i := range report.Objects {
		caveats = lists.AppendNew(caveats, settingsNotes(report.Objects[i].Settings)...)
	}
	for i := range report.Objects {
		for _, note := range words.TargetNotes(&report.Objects[i]) {
			caveats = append(caveats, words.BaseName(report.Objects[i].Path)+": "+note)
		}
	}
	v := view{selection: selectFrom(report, render.Options{}), report: report, items: render.MostItems}
	// Unlike a short text, folded stacks have every object in detail, so all findings are told by their cause.
	for i := range report.Objects {
		v.detailed[&report.Objects[i]] = true
	}
	left := 0
	for _, reason := range v.reasonsOf(render.Options{}) {
		switch {
		case reason.kind == unknownReason, reason.kind == violationReason && reason.violation.Excess > 0:
			// The stacks show these.
		case len(caveats) >= mostReasons:
			left++
		default:
			caveats = append(caveats, v.reasonText(reason))
		}
	}
	if left > 0 {
		caveats = append(caveats, fmt.Sprintf("bpfstack report --all has %s.", phrase.Quantity(left, "more remark")))
	}
	return caveats
}
