package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// misaligned refuses an address that can be off its boundary. An index with no bound is a fault of another rule,
// whatever its low bits are, and CO-RE gives a member the alignment of its type.
func misaligned(a *flow.Access) Verdict {
	v := Verdict{Rule: model.RuleMisalignedAccess, Wrong: dialect.All}
	switch mask := a.Boundary - 1; {
	case a.Boundary < 2 || a.Offset.Grounds == flow.Relocated || IsUnbounded(a) || a.Offset.Most >= flow.Far/2:
	case a.LowBits&a.KnownBits&mask != 0:
		return v
	case a.KnownBits&mask != mask:
		return v.on(a.Offset.Grounds)
	}
	return Verdict{}
}
