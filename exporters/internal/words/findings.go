package words

import (
	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// FindingKey is equal for the violations, or the cautions, that have one cause.
type FindingKey struct {
	rule   model.Rule
	root   model.Root
	waived string
	// message stands in for a root that is not known.
	message string
}

// KeyOfFinding returns the key of a finding in an object that has been described.
func KeyOfFinding(v model.Violation) FindingKey {
	if !v.Root.IsKnown() {
		return FindingKey{rule: v.Rule, waived: v.Waived, message: v.Message}
	}
	return FindingKey{rule: v.Rule, waived: v.Waived, root: v.Root}
}

// AlsoAt follows what is said of the first position with the other lines that have the same cause. It may be empty.
func AlsoAt(positions []model.Position) string {
	var lines []string
	for _, at := range positions {
		if at.Line > 0 || lines == nil {
			lines = lists.AppendNew(lines, FileLine(model.Position{File: BaseName(at.File), Line: at.Line}))
		}
	}
	if len(lines) < 2 {
		return ""
	}
	return " Also at " + phrase.List(lines[1:], render.MostItems) + "."
}

// CautionRules keeps the rules of the cautions that someone has reviewed apart from those of the others.
type CautionRules struct{ Open, Waived []model.Rule }

// RulesOfCautions lists each rule once.
func RulesOfCautions(cautions []model.Violation) (rules CautionRules) {
	for _, caution := range cautions {
		if caution.Waived == "" {
			rules.Open = lists.AppendNew(rules.Open, caution.Rule)
		} else {
			rules.Waived = lists.AppendNew(rules.Waived, caution.Rule)
		}
	}
	return rules
}

// Cautioned counts the programs that have a caution of each sort.
type Cautioned struct{ Open, Waived int }

// Add counts the cautions of one program.
func (c *Cautioned) Add(cautions []model.Violation) {
	rules := RulesOfCautions(cautions)
	c.Open, c.Waived = c.Open+min(1, len(rules.Open)), c.Waived+min(1, len(rules.Waived))
}
