package check

import (
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/wording"
)

// finding is a finding with the entry that has it.
type finding struct {
	*budget.Finding
	program *budget.Program
	// nth tells apart the findings of an entry that have one rule and function.
	nth int
}

// topic is equal for the findings that say the same of the variants and cases of one program.
// It has no line, since that is known only once a finding has been explained.
type topic struct {
	rule     model.Rule
	status   budget.Status
	caution  bool
	function model.FunctionID
	nth      int
}

func (f finding) topic() topic { return topic{f.Rule, f.Status, f.Caution, f.Function, f.nth} }

// findings leaves out those that are waived.
func (e entries) findings() []finding {
	return slices.DeleteFunc(e.allFindings(), func(f finding) bool { return f.Waived != "" })
}

func (e entries) allFindings() []finding {
	var findings []finding
	for _, program := range e {
		earlier := map[topic]int{}
		for i := range program.Findings {
			f := finding{Finding: &program.Findings[i], program: program}
			first := f.topic()
			f.nth = earlier[first]
			earlier[first]++
			findings = append(findings, f)
		}
	}
	return findings
}

// statement is one topic, as its worst build has it.
type statement struct {
	// cases holds that build's findings at one line, elsewhere those at its other lines, and others the rest.
	cases, elsewhere, others []finding
}

func newStatement(findings []finding) statement {
	var s statement
	for _, f := range findings {
		switch first := findings[0]; {
		case f.program.Variant() != first.program.Variant():
			s.others = append(s.others, f)
		case f.Root.IsKnown() && (f.File != first.File || f.Line != first.Line):
			s.elsewhere = append(s.elsewhere, f)
		default:
			s.cases = append(s.cases, f)
		}
	}
	return s
}

func (e entries) statements() []statement {
	var statements []statement
	for _, same := range lists.Group(e.findings(), finding.topic) {
		statements = append(statements, newStatement(same))
	}
	return statements
}

// wordings returns the findings of the worst build, in groups that read the same.
func (s statement) wordings() [][]finding {
	return lists.Group(s.cases, func(f finding) string { return f.Message + chainText(f.program, f.Finding, true) })
}

// text is the message with its evidence.
func (f finding) text() string {
	return f.Message + wording.Evidence(f.FunctionLabel, f.Instruction, f.Line, f.Path)
}

// otherLines follows the text with the other lines at which the same variable is at fault. It may be empty.
func (s statement) otherLines() string {
	var positions []model.Position
	for _, f := range slices.Concat(s.cases, s.elsewhere, s.others) {
		if f.Root.IsKnown() {
			positions = append(positions, f.Position)
		}
	}
	return words.AlsoAt(positions)
}

func casesOfFindings(result *budget.Result, findings []finding) string {
	var cases []budget.Case
	for _, f := range findings {
		cases = lists.AppendNew(cases, f.program.Case)
	}
	return casesText(result.Cases, cases)
}

// likewise names at most so many of the other programs that have the finding, and of the objects of each.
// The subject, if there is one, needs no name.
func (s statement) likewise(objects words.ShortPaths, subject *budget.Program, mostPrograms, mostObjects int) string {
	if len(s.others) == 0 {
		return ""
	}
	var programs []string
	for _, same := range lists.Group(s.others, func(f finding) model.FunctionID { return f.program.ID }) {
		builds := lists.Group(same, func(f finding) string { return f.program.Object })
		names := lists.Map(builds, func(cases []finding) string { return objects.Of(cases[0].program.Object) })
		text := "in " + phrase.List(names, mostObjects)
		if label := same[0].program.Label; subject == nil || label != subject.Label {
			text = label + " " + text
			if len(objects) == 1 {
				text = label
			}
		}
		programs = append(programs, text)
	}
	if len(objects) == 1 {
		return "Likewise " + phrase.List(programs, mostPrograms) + "."
	}
	return "Likewise " + phrase.Join(programs, "; ", mostPrograms) + "."
}

func objectPaths(result *budget.Result) words.ShortPaths {
	paths := lists.Map(result.Programs, func(p budget.Program) string { return p.Object })
	return words.NewShortPaths(slices.Values(paths))
}
