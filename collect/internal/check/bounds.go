package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// outOfBounds refuses an access that can reach R10 or has no lower bound, and an address that is moved too far.
func outOfBounds(a *flow.Access) Verdict {
	if grounds, leaves := leavesFrame(a); leaves && grounds != flow.Relocated {
		return Verdict{Rule: model.RuleOutOfBounds, Wrong: dialect.All}.on(grounds)
	}
	return Verdict{}
}

// leavesFrame returns the best grounds on which an access may be out of bounds.
func leavesFrame(a *flow.Access) (flow.Grounds, bool) {
	offset, size := a.Offset, a.Size
	switch {
	case a.Handling == flow.Moved:
		least := model.Offset(offset.Least)
		isFar := func(by model.Offset) bool { return max(by, -by) >= flow.Far }
		return offset.Grounds, isFar(least) || (least > 0 || !offset.Varies()) && isFar(a.Anchor+least)
	case !a.Counted:
		return flow.Exact, false
	case IsUnbounded(a):
		return offset.Grounds, true
	case !overruns(offset.Most, size.Most) && size.Least >= 0:
		return flow.Exact, false
	}
	// What the kernel surely allows for: the far end of a range that is its own, and the near end of any other.
	start, length := offset.Least, max(size.Least, 0)
	if offset.Grounds == flow.Exact {
		start = offset.Most
	}
	if size.Grounds == flow.Exact {
		length = size.Most
	}
	isPatched := offset.Grounds == flow.Relocated || size.Grounds == flow.Relocated
	if !isPatched && (overruns(start, length) || size.Most < 0 || size.Least < 0 && size.Grounds == flow.Exact) {
		return flow.Exact, true
	}
	return max(offset.Grounds, size.Grounds), true
}

// overruns is true even of an empty buffer at R10.
func overruns(start, length int32) bool { return int64(start)+int64(max(length, 1)) > 0 }
