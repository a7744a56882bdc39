package check

import (
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// usualLimit is the frame that most kernels allow.
const usualLimit = 512

// IsUnbounded reports whether the low end of an access says nothing of the frame: the kernel refuses it for its
// index, or unless our range is its own, may have a bound that we lack.
func IsUnbounded(a *flow.Access) bool {
	limit := model.Offset(usualLimit)
	if a.Offset.Grounds == flow.Exact {
		limit = flow.MaxFrame
	}
	return a.Offset.Varies() && a.Start < min(a.Anchor, -limit)
}

// Depth is the frame that some accesses need.
type Depth struct {
	// Frame is as most dialects count, and Early as those without [dialect.CountsEveryAccess] do.
	Frame, Early model.Bytes
}

// DepthOf returns the frame that one access needs. For one without a bound, its anchor stands in.
func DepthOf(a *flow.Access) Depth {
	lowest := a.Start
	switch {
	case !a.Counted:
		return Depth{}
	case IsUnbounded(a):
		lowest = a.Anchor
	case a.Offset.Grounds == flow.Relocated:
		// No member lies in front of its struct.
		lowest = min(lowest, a.Anchor)
	}
	early := lowest
	if a.Use == flow.Write && a.Size.Most == 0 && a.Size.Grounds == flow.Exact {
		// They count the bytes that a helper fills one by one.
		early = 0
	}
	if a.Handling == flow.Plainly && !a.Offset.Settled && lowest >= -usualLimit {
		early = a.Anchor
		if a.Offset.Grounds != flow.Exact || a.Use.Reads() {
			early = min(early, lowest)
		}
	}
	return Depth{frameDownTo(lowest), frameDownTo(early)}
}

// frameDownTo returns the frame whose deepest byte is at an offset.
func frameDownTo(deepest model.Offset) model.Bytes { return model.Bytes(max(-deepest, 0)).RoundUp(8) }

// Max returns the frame that the accesses of both need.
func (d Depth) Max(other Depth) Depth {
	return Depth{max(d.Frame, other.Frame), max(d.Early, other.Early)}
}

// Min returns the lesser of two bounds on one frame.
func (d Depth) Min(other Depth) Depth {
	return Depth{min(d.Frame, other.Frame), min(d.Early, other.Early)}
}
