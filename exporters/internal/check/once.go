package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
)

// gist is equal for the findings that a document tells once.
type gist struct {
	topic
	// program is the first of its twins.
	program budget.Variant
	root    model.Root
}

// tellOnce gathers the findings of some programs, which are worst first, and returns for each program the statements
// that it is the first to have. It also counts the programs with a finding that no statement covers.
func tellOnce(programs []entries, explained func(*budget.Program) bool) (own [][]statement, untold int) {
	var told []finding
	gists, owners := map[finding]gist{}, map[finding]int{}
	firstTwins := map[string]budget.Variant{}
	for i, program := range programs {
		if !explained(program[0]) {
			untold++
			continue
		}
		first, kin := program[0].Variant(), kinship(program[0])
		firstTwins[kin] = cmp.Or(firstTwins[kin], first)
		// A variant that has not been explained is taken to have the cause of the last that has.
		roots := map[topic]model.Root{}
		for _, f := range program.findings() {
			if explained(f.program) {
				roots[f.topic()] = f.Root
			}
			g := gist{topic: f.topic(), program: first}
			switch root := roots[f.topic()]; {
			case root.IsKnown():
				g = gist{topic: topic{rule: f.Rule, status: f.Status, caution: f.Caution}, root: root}
			case f.Function == "":
				g.program = firstTwins[kin]
			}
			told, gists[f], owners[f] = append(told, f), g, i
		}
	}
	own = make([][]statement, len(programs))
	for _, same := range lists.Group(told, func(f finding) gist { return gists[f] }) {
		own[owners[same[0]]] = append(own[owners[same[0]]], newStatement(same))
	}
	return own, untold
}

// kinship is equal for twins: programs whose depths get the same findings at the same lines.
// Those that fail must also have as many bytes to lose, or they would need plans of their own.
func kinship(p *budget.Program) string {
	var marks []string
	for _, f := range (entries{p}).findings() {
		if f.Function != "" {
			continue
		}
		var excess model.Bytes
		if f.Status == budget.Fail {
			excess = f.Excess
		}
		marks = append(marks, fmt.Sprint(f.Rule, f.Status, f.alertKey(), excess))
	}
	slices.Sort(marks)
	return fmt.Sprintf("%q", marks)
}
