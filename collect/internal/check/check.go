// Package check judges what package flow yields. Each rule has a file, and says of one access for which dialects it
// is wrong and for which it is unproved. For all others it is safe: there is no fourth case.
package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Verdict is what one rule says of an access. One with no dialect says that it is safe.
type Verdict struct {
	Rule  model.Rule
	Cause model.Cause
	// Wrong holds the dialects that refuse the access if they come to it. Unproved holds those that may.
	Wrong, Unproved dialect.Set
	Doubt           model.Doubt
}

// rules has every rule about an access.
var rules = [...]func(*flow.Access) Verdict{
	stackAddress, outOfBounds, relocatedAccess, misaligned, emptyBuffer, variableOffset, unwrittenRead,
}

// Judge returns the verdicts of the rules that do not prove an access safe.
func Judge(a *flow.Access) (verdicts []Verdict) {
	for _, rule := range rules {
		if v := rule(a); v.Wrong|v.Unproved != 0 {
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

var doubts = [...]model.Doubt{
	flow.Blurred: model.DoubtPaths, flow.Relocated: model.DoubtLoader, flow.Machine: model.DoubtMachine,
	flow.Unstated: model.DoubtSize,
}

// on turns a verdict that holds if the kernel has the very range that we have into what the range's grounds prove.
func (v Verdict) on(grounds flow.Grounds) Verdict {
	if grounds != flow.Exact {
		v.Wrong, v.Unproved, v.Doubt = 0, v.Wrong, doubts[grounds]
	}
	return v
}
