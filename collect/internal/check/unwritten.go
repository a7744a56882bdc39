package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Even to root, these refuse any unwritten byte, and one below all that has been written.
var (
	refusingAny   = dialect.Without(dialect.AllowsUnwritten)
	refusingBelow = dialect.Without(dialect.CountsEveryAccess)
)

// unwrittenRead doubts a read of bytes that some path has not written, since the loader's privileges decide.
func unwrittenRead(a *flow.Access) Verdict {
	u, v := &a.Unwritten, Verdict{Rule: model.RuleUninitializedRead, Doubt: model.DoubtLoader}
	if u.Start == u.End {
		if a.Astray && a.Counted && a.Use.Reads() {
			// These look for the bytes in another frame.
			v.Unproved = (refusingAny | refusingBelow) & dialect.Without(dialect.ChargesOwner)
		}
		return v
	}
	v.Unproved = dialect.All
	if a.Buffer != nil && (a.Buffer.Object || a.Size.Settled && a.Offset.Settled) {
		v.Unproved = a.Buffer.Initialized
	}
	if a.Offset.Grounds == flow.Exact && a.Size.Grounds == flow.Exact && u.Never {
		v.Wrong |= v.Unproved & refusingAny
	}
	if a.Offset.Grounds == flow.Exact && u.BelowAll {
		v.Wrong |= v.Unproved & refusingBelow
	}
	return v
}
