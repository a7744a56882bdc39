package check

import (
	"fmt"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// Notes returns what qualifies a check as a whole. The text is untrusted.
func Notes(result *budget.Result) []string { return notesOf(result, render.MostItems) }

func notesOf(result *budget.Result, most int) []string {
	var notes []string
	skipped := model.Omitted{Programs: result.Skipped, Verdicts: result.SkippedVerdicts}
	if troubled := words.NotAccepted(skipped); troubled != "" {
		notes = append(notes, "Skipped: "+phrase.Quantity(result.Skipped, "program")+troubled+".")
	}
	notes = append(notes, words.AnalysisNotes(result.Analyses)...)
	if result.Outdated > 0 {
		notes = append(notes, fmt.Sprintf("The figures of %s come from a report that another analysis saved, "+
			"and may be wrong. Check the objects themselves.", phrase.Quantity(result.Outdated, "program")))
	}
	if result.WaiverRefused {
		notes = append(notes, "A waiver matches a violation. It excuses only cautions.")
	}
	if len(result.Vanished) > 0 {
		vanished := lists.Map(result.Vanished, func(v budget.Vanished) string { return v.Label + " in " + v.Object })
		notes = append(notes, "Vanished since the baseline: "+phrase.List(vanished, most)+".")
	}
	return notes
}
