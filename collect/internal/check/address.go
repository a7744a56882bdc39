package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

var forbidden = [flow.Absent + 1]model.Cause{
	flow.Subtracted: model.CauseSubtracted, flow.Mangled: model.CauseArithmetic, flow.Returned: model.CauseReturned,
	flow.StoredInCaller: model.CauseStoredInCaller, flow.AsForeign: model.CauseArgument,
	flow.Cut: model.CauseCut,
}

// stackAddress refuses what may not be done with an address, wherever that points.
func stackAddress(a *flow.Access) Verdict {
	if cause := forbidden[a.Handling]; cause != "" {
		return Verdict{Rule: model.RuleStackAddress, Cause: cause, Wrong: dialect.All}
	} else if a.Buffer != nil {
		return Verdict{Rule: model.RuleStackAddress, Cause: model.CauseArgument, Wrong: a.Buffer.Refused}
	}
	return Verdict{}
}
