package check

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/waiver"
)

const (
	howToWaive        = "To waive a caution that you have reviewed, add its entry to .bpfstack.yaml with your reason:"
	placeholderReason = "TODO: why this is safe"
	// waiverLines is the most that the entries take from the explanations.
	waiverLines = 56
)

func (a alert) isWaived() bool { return a[0].Waived != "" }

// waiversFor returns the entries that would excuse some findings.
// A variable of code that is inlined in several functions gets one entry for all.
func waiversFor(findings []finding) []waiver.Waiver {
	type key struct {
		waiver.Waiver
		declared model.Position
	}
	wanted := lists.Filter(findings, func(f finding) bool { return f.Waiver != nil })
	var entries []waiver.Waiver
	for _, same := range lists.Group(wanted, func(f finding) key {
		k := key{*f.Waiver, f.Root.Position}
		if k.File != "" && k.Variable != "" {
			k.Function = ""
		}
		return k
	}) {
		entry := *same[0].Waiver
		if slices.ContainsFunc(same, func(f finding) bool { return *f.Waiver != entry }) {
			entry.Function = ""
		}
		entries = lists.AppendNew(entries, entry)
	}
	return entries
}

// waiverYAML returns the lines of a project file.
func waiverYAML(entries []waiver.Waiver) []string {
	lines := []string{"waivers:"}
	for _, w := range entries {
		lines = append(lines, "  - rule: "+string(w.Rule))
		for _, field := range [][2]string{
			{"file", w.File}, {"function", w.Function}, {"variable", w.Variable}, {"program", w.Program},
			{"reason", placeholderReason},
		} {
			if field[1] != "" {
				lines = append(lines, "    "+field[0]+": "+yamlString(field[1]))
			}
		}
	}
	return lines
}

var (
	plainName   = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)
	yamlKeyword = regexp.MustCompile(`^(?i:null|true|false)$`)
)

// yamlString quotes as Go does where it must: YAML has all the escapes that valid UTF-8 needs.
func yamlString(text string) string {
	if plainName.MatchString(text) && !yamlKeyword.MatchString(text) {
		return text
	}
	return strconv.Quote(text)
}

// addEntries gives what to paste, for a strict check that cautions fail.
func (v *view) addEntries(entries []waiver.Waiver) {
	if len(entries) == 0 {
		return
	}
	v.Paragraph(table.Plain, howToWaive)
	v.Fit(table.Lines, len(entries), func(shown int) {
		v.Code("yaml", waiverYAML(entries[:shown]))
		v.leftOut(table.Warning, len(entries)-shown, "waiver", "")
	})
}

// addWaived lists what the summary only counts.
func (v *view) addWaived() {
	alerts := slices.DeleteFunc(alertsOf(v.result), func(a alert) bool { return !a.isWaived() })
	if len(alerts) == 0 {
		return
	}
	v.Heading("Waived")
	for _, a := range alerts {
		v.Item(table.Plain, words.Located(a.title(), a[0].place())+": "+a[0].Waived)
	}
}

func countWaived(result *budget.Result) int { return lists.Count(alertsOf(result), alert.isWaived) }
