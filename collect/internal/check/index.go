package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

var (
	takingNoIndex  = dialect.Without(dialect.AllowsIndex)
	pinningObjects = dialect.With(dialect.PinsObjects)
)

// variableOffset refuses an index where the kernel takes none.
func variableOffset(a *flow.Access) Verdict {
	v := Verdict{Rule: model.RuleVariableOffset}
	switch {
	case !a.Counted || a.Offset.Settled || !a.Offset.Varies():
	case a.Handling == flow.Plainly:
		v.Wrong = takingNoIndex
	case a.Handling == flow.Atomically:
		v.Wrong, v.Cause = dialect.All, model.CauseAtomic
	case a.Handling == flow.AsObject:
		v.Wrong, v.Cause = pinningObjects, model.CauseObject
	}
	return v.on(a.Offset.Grounds)
}
