// Package lifetime computes with the intervals of instructions during which something is live.
//
// This package serves the bpfstack command, and may change in any release.
package lifetime

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// Has reports whether an instruction is in one of the intervals.
func Has(live []model.Interval, at model.InstructionIndex) bool {
	return slices.ContainsFunc(live, func(i model.Interval) bool { return i.Start() <= at && at < i.End() })
}

// Gap returns how many instructions lie between two intervals.
func Gap(a, b model.Interval) model.InstructionIndex {
	return max(a.Start()-b.End(), b.Start()-a.End(), 0)
}

// Merge returns the same instructions as the fewest intervals, in order. It sorts those that it is given.
func Merge(live []model.Interval) (merged []model.Interval) {
	slices.SortFunc(live, func(a, b model.Interval) int { return cmp.Compare(a.Start(), b.Start()) })
	for _, next := range live {
		if last := len(merged) - 1; last >= 0 && next.Start() <= merged[last].End() {
			merged[last][1] = max(merged[last].End(), next.End())
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// Overlap reports whether two merged lifetimes have an instruction in common.
func Overlap(a, b []model.Interval) bool {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0].End() <= b[0].Start():
			a = a[1:]
		case b[0].End() <= a[0].Start():
			b = b[1:]
		default:
			return true
		}
	}
	return false
}

// Turn is the start or the end of one of an occupant's intervals.
type Turn struct {
	At model.InstructionIndex
	// Change is what becomes of the number of live occupants: 1 at a start, and -1 at an end.
	Change   int32
	Occupant *model.Occupant
}

// Turns returns those of the occupants in the order of their instructions, with ends before starts.
func Turns(occupants []*model.Occupant) []Turn {
	turns := make([]Turn, 0, 2*len(occupants))
	for _, o := range occupants {
		for _, during := range o.Live {
			turns = append(turns, Turn{during.Start(), 1, o}, Turn{during.End(), -1, o})
		}
	}
	slices.SortFunc(turns, func(a, b Turn) int { return cmp.Or(cmp.Compare(a.At, b.At), int(a.Change-b.Change)) })
	return turns
}
