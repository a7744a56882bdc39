package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// relocatedAccess doubts an offset or a length that CO-RE patches, unless the code keeps it within the frame.
// It refuses an instruction that CO-RE has no number for.
func relocatedAccess(a *flow.Access) Verdict {
	if a.Handling == flow.Absent {
		return Verdict{Rule: model.RuleRelocatedAccess, Cause: model.CauseAbsent, Wrong: dialect.All}
	}
	// A relocated range of one number is only the one that the compiler has put in.
	isPatched := func(r flow.Range) bool { return r.Grounds == flow.Relocated && !r.Varies() }
	grounds, leaves := leavesFrame(a)
	if leaves && grounds == flow.Relocated || a.Counted && (isPatched(a.Offset) || isPatched(a.Size)) {
		return Verdict{Rule: model.RuleRelocatedAccess, Unproved: dialect.All, Doubt: model.DoubtLoader}
	}
	return Verdict{}
}
