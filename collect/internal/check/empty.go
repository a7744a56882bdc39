package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// emptyBuffer refuses a length that can be 0, where the callee takes no empty buffer.
// One that CO-RE patches is the size of something, and one that can be negative or has no bound is out of bounds.
func emptyBuffer(a *flow.Access) Verdict {
	if a.Buffer != nil && a.Buffer.Size.In != 0 && a.Counted && a.Size.Least == 0 && a.Size.Most < flow.Far &&
		(a.Size.Grounds != flow.Relocated || !a.Size.Settled) {
		return Verdict{Rule: model.RuleEmptyBuffer, Wrong: dialect.All &^ a.Buffer.TakesEmpty}.on(a.Size.Grounds)
	}
	return Verdict{}
}
