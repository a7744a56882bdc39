package words

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Located adds the position to a text, if it is known.
func Located(text string, at model.Position) string {
	if at.File == "" {
		return text
	}
	return text + " (" + FileLine(at) + ")"
}

// AnalysisNotes says that a comparison is across analyses, what that means, and how to end it.
func AnalysisNotes(changes diff.AnalysisChanges) []string {
	return lists.Map(changes, func(change diff.AnalysisChange) string {
		note := fmt.Sprintf("This compares across analyses: for %s, the old figures are of analysis %d and the new "+
			"of analysis %d, and those whose code is unchanged count as the same.",
			phrase.Quantity(change.Programs, "program"), change.Old, change.New)
		if change.Presumed > 0 {
			note += fmt.Sprintf(" A report does not tell its code, so %d that look alike are presumed unchanged, "+
				"which can hide growth.", change.Presumed)
		}
		if max(change.Old, change.New) > model.Analysis {
			return note + " Upgrade bpfstack, since a later release saved that report."
		}
		return note + " To renew the baseline, run this release's bpfstack report --brief -o FILE on the old build."
	})
}

// Sentence ends a clause with one full stop.
func Sentence(clause string) string { return strings.TrimSuffix(clause, ".") + "." }

// SlotAddress returns the likes of "R10-8".
func SlotAddress(base string, offset model.Offset) string { return fmt.Sprintf("%s%+d", base, offset) }

// TargetName words a report's kernel to follow "Linux".
func TargetName(report *model.Report) string { return budget.CaseOf(report, "").Spelled().String() }

// FileLine returns "FILE:LINE", or as much of it as is known.
func FileLine(position model.Position) string {
	if position.File == "" || position.Line == 0 {
		return position.File
	}
	return position.File + ":" + strconv.Itoa(position.Line)
}

// OmissionNote says in one sentence what narrowing took out of a report. It is empty if nothing was.
func OmissionNote(omitted model.Omitted) string {
	if text := Omitted(omitted); text != "" {
		return "This report is narrowed. Left out: " + text + "."
	}
	return ""
}

// TargetNotes says where an object's kernel is not that of its report, and which types it was relocated against.
func TargetNotes(object *model.Object) (notes []string) {
	if object.Target.Kernel != "" {
		notes = append(notes, JudgedFor(object.Target))
	}
	if object.BTF.Digest != "" {
		notes = append(notes, "Relocated against "+object.BTF.Name+".")
	}
	return notes
}

// JudgedFor is a sentence about an object that has a kernel of its own.
func JudgedFor(own model.Target) string {
	in := budget.Case{Kernel: own.Kernel, Releases: own.Releases, Arch: cmp.Or(own.Arch, verifier.DefaultArch.String())}
	return "Judged for Linux " + in.Spelled().String() + "."
}
