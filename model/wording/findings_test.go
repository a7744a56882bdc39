package wording

import (
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/placetest"
)

// messagesOf words a rule both as one about a program and as one about an access.
func messagesOf(rule model.Rule) (ofProgram, ofAccess string) {
	c := Context{Object: placetest.Object()}
	f := Finding{Violation: model.Violation{Rule: rule}, Culprit: &c.Object.Functions[0]}
	ofProgram = c.Violation(&f).Message
	f.Fault = &model.Fault{Rule: rule, Function: "f", Owner: "f", Anchor: -64}
	return ofProgram, c.Violation(&f).Message
}

func TestEveryRuleHasASentence(t *testing.T) {
	for _, row := range model.Rules {
		ofProgram, ofAccess := messagesOf(row.Rule)
		if strings.Contains(ofProgram, unworded(row.Rule)) && strings.Contains(ofAccess, unworded(row.Rule)) {
			t.Errorf("%s has no row in faultSentences of faults.go, nor a case in broken of findings.go", row.Rule)
		}
	}
}

func TestARuleWithoutASentenceIsOnlyNamed(t *testing.T) {
	ofProgram, ofAccess := messagesOf("novel")
	if ofProgram != "It breaks the rule novel." || ofAccess != "It breaks the rule novel (instruction 0 of f)." {
		t.Errorf("got %q and %q", ofProgram, ofAccess)
	}
}
