package check

import (
	"fmt"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// adviceGiven holds the first program that each change was given for.
type adviceGiven map[words.AdviceKey]*budget.Program

func (given adviceGiven) firstFor(advice model.Advice, program *budget.Program) *budget.Program {
	key := words.KeyOfAdvice(advice)
	if given[key] == nil {
		given[key] = program
	}
	return given[key]
}

func adviceText(lead string, advice model.Advice) string {
	about := []string{string(advice.Kind), "saves " + words.SavingText(advice)}
	if advice.File != "" {
		about = append(about, words.FileLine(advice.Position))
	}
	return fmt.Sprintf("%s (%s): %s", lead, strings.Join(about, ", "), advice.Message)
}

// nextSteps says what to do about a program's findings: its plan, and then the best of its other advice.
// Every format but JSON shows these sentences.
func nextSteps(program *budget.Program, all bool, given adviceGiven) []string {
	var sentences []string
	advice, left := words.SortAdvice(program.Plan, program.Advice), 0
	if !all {
		left = advice.Shorten()
	}
	if program.Plan != nil {
		sentences = append(sentences, program.Plan.Message)
	}
	for i, change := range advice.Planned {
		if first := given.firstFor(change, program); first != program {
			change.Message = "As for " + first.Label + "."
		}
		sentences = append(sentences, adviceText(fmt.Sprintf("Change %d", i+1), change))
	}
	var twins []string
	for _, change := range advice.Others {
		if first := given.firstFor(change, program); first != program {
			twins = lists.AppendNew(twins, first.Label)
		} else {
			sentences = append(sentences, adviceText("Option", change))
		}
	}
	if twins != nil {
		sentences = append(sentences, "Options that are given for "+phrase.List(twins, 2)+" serve here too.")
	}
	if advice.NoneKnown != "" {
		sentences = append(sentences, advice.NoneKnown)
	}
	if left > 0 {
		sentences = append(sentences, "bpfstack check --all lists "+phrase.Quantity(left, "more change")+".")
	}
	for _, finding := range program.Findings {
		if finding.Rule == budget.RuleUnknown && finding.Status == budget.Fail {
			sentences = append(sentences, "With --allow-unknown, only the known part of the depth is checked.")
		}
	}
	return sentences
}
