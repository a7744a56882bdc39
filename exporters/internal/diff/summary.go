package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// consequences are the ways in which a change matters to a reviewer, gravest first. Each is of one with a new side.
var consequences = []struct {
	title string
	holds func(*diff.Change) bool
}{
	{"Newly rejected", (*diff.Change).NewlyRejected},
	{"Newly unknown", func(c *diff.Change) bool {
		return c.New.Verdict == model.Undecided && (c.Old == nil || c.Old.Verdict != model.Undecided)
	}},
	{"Still rejected", func(c *diff.Change) bool { return c.New.Verdict == model.Rejected && !c.NewlyRejected() }},
	{"No margin left", func(c *diff.Change) bool {
		return c.New.Verdict == model.Accepted && c.New.Margin == 0 && (c.Old == nil || c.Old.Margin != 0)
	}},
	{"New cautions", func(c *diff.Change) bool {
		return slices.ContainsFunc(c.NewCautions, func(v model.Violation) bool { return v.Waived == "" })
	}},
	{"Now accepted", func(c *diff.Change) bool {
		return c.New.Verdict == model.Accepted && c.Old != nil && c.Old.Verdict != model.Accepted
	}},
}

func matters(change diff.Change) bool {
	for _, consequence := range consequences {
		if change.New != nil && consequence.holds(&change) {
			return true
		}
	}
	return false
}

// consequencesText says whether the changes of programs matter.
func consequencesText(programs []diff.Change) string {
	var text string
	for _, consequence := range consequences {
		count := lists.Count(programs, func(c diff.Change) bool { return c.New != nil && consequence.holds(&c) })
		if count > 0 {
			text += " " + consequence.title + ": " + phrase.Quantity(count, "program") + "."
		}
	}
	if text == "" && len(programs) > 0 {
		return " No verdict changed."
	}
	return text
}

func diffSummary(result *diff.Result) string {
	var rules, frames string
	if result.Kernel != "" {
		target := model.Report{Kernel: result.Kernel, Releases: result.Releases, Arch: result.Arch, NoJIT: result.NoJIT}
		rules = " under the rules of Linux " + words.TargetName(&target)
	}
	if len(result.Frames) > 0 {
		frames = " " + phrase.Quantity(len(result.Frames), "frame") + " grew within the kernel's rounding."
	}
	changes := allChanges(result)
	switch {
	case len(changes) == 0 && frames != "":
		return fmt.Sprintf("No change in depth%s (%d compared).%s", rules, result.Unchanged, frames)
	case len(changes) == 0:
		return fmt.Sprintf("No change in stack use%s (%d compared).", rules, result.Unchanged)
	}
	counts := map[string]int{"unchanged": result.Unchanged}
	for _, change := range changes {
		switch {
		case change.Status == diff.Changed && change.Bytes > 0:
			counts["grew"]++
		case change.Status == diff.Changed && change.Bytes < 0:
			counts["shrank"]++
		default:
			counts[string(change.Status)]++
		}
	}
	var parts []string
	for _, word := range []string{"grew", "shrank", "changed", "added", "removed", "unchanged"} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	return fmt.Sprintf("Stack use%s: %s.", rules, strings.Join(parts, ", ")) +
		consequencesText(result.Programs) + frames
}
