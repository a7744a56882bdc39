package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

var (
	// findingLevels are spelled alike in workflow commands and in SARIF.
	findingLevels = map[budget.Status]string{budget.Pass: "note", budget.Warn: "warning", budget.Fail: "error"}

	commandMessage  = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

const (
	// mostAnnotations is how many errors, and how many warnings, GitHub keeps of one step.
	mostAnnotations = 10
	longestTitle    = 255
)

// WriteAnnotations writes GitHub Actions workflow commands: one for each cause while GitHub would show it,
// gravest first, and a notice that lists the rest.
func WriteAnnotations(w io.Writer, result *budget.Result, _ render.Options) error {
	var out strings.Builder
	written := map[budget.Status]int{}
	if len(result.Unreadable) > 0 {
		text := message(lists.Map(result.Unreadable, unreadableText))
		out.WriteString(annotation(findingLevels[budget.Fail], model.Position{}, "unreadable input", text))
		written[budget.Fail]++
	}
	if notes := Notes(result); len(notes) > 0 {
		out.WriteString(annotation("notice", model.Position{}, "scope of the check", message(notes)))
	}
	objects := objectPaths(result)
	var rest []string
	for _, alert := range alertsOf(result) {
		lead := alert[0]
		if alert.isWaived() {
			continue
		}
		if written[lead.Status] == mostAnnotations {
			rest = append(rest, words.Located(fmt.Sprintf("%s: %s", lead.Status, alert.title()), lead.place()))
			continue
		}
		written[lead.Status]++
		out.WriteString(annotation(findingLevels[lead.Status], lead.place(), alert.title(),
			alert.text(result, objects)))
	}
	if rest != nil {
		title := phrase.Quantity(len(rest), "more cause")
		first := "Left out: " + title + ", which GitHub would not show. See bpfstack check --all."
		out.WriteString(annotation("notice", model.Position{}, title, message(append([]string{first}, rest...))))
	}
	_, err := fmt.Fprintln(w, out.String()+table.Printable(Summary(result)))
	return err
}

func annotation(level string, at model.Position, title, message string) string {
	var properties string
	if at.Line > 0 {
		properties = fmt.Sprintf("file=%s,line=%d,", commandProperty.Replace(table.Printable(at.File)), at.Line)
	}
	properties += "title=" + commandProperty.Replace(table.Clip("BPF stack: "+table.Printable(title), longestTitle))
	return fmt.Sprintf("::%s %s::%s\n", level, properties, commandMessage.Replace(message))
}
