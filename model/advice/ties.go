package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// mostPaths is the largest call tree, with a function counted at each call, whose ties are looked for.
const mostPaths = 256

// settleTies keeps the inlinings that make an accepted program less deep. Small frames are all rounded to the
// same few sizes, so chains often weigh the same, and then it takes an inlining on each to gain anything.
func (a *Adviser) settleTies(program *model.Program, inlinings []*change) []*change {
	inlinings = slices.DeleteFunc(inlinings, cannotGain)
	if len(inlinings) == 0 || len(program.Violations) > 0 || a.tree(program.ID).paths > mostPaths {
		return inlinings
	}
	s := a.newSearch(program, model.Called(a.functions, program.ID), 0)
	s.overlaps = true
	var settled []*change
	for _, c := range inlinings {
		if set := s.withTies(c); set != nil {
			settled = append(settled, a.together(set, program.Depth))
		}
	}
	return settled
}

func cannotGain(c *change) bool { return c.minor && !c.tied }

// withTies returns an inlining and those that equally heavy chains need with it, or nil if a few are not enough.
func (s *search) withTies(first *change) []*change {
	for set := []*change{first}; len(set) <= mostNamed; {
		t := s.try(set)
		if !t.passes() || t.depth() > s.program.Depth {
			break
		}
		if t.depth() < s.program.Depth {
			return set
		}
		options := slices.DeleteFunc(compatible(s.flattenings(heaviest(&t.programs[0]), t.function), set), cannotGain)
		if len(options) == 0 {
			break
		}
		set = append(set, slices.MaxFunc(options, compareLikely))
	}
	return nil
}

// together makes one piece of advice of several inlinings.
func (a *Adviser) together(set []*change, depth model.Bytes) *change {
	all := *set[0]
	all.minor = false
	if len(set) == 1 {
		return &all
	}
	var callees, edits, targets []string
	for _, c := range set {
		callees, targets = append(callees, c.Subject), append(targets, c.target)
		edits = append(edits, c.Subject+" into "+a.functions[c.Function].Label())
	}
	slices.Sort(targets)
	all.target, all.Subject = strings.Join(targets, "\n"), strings.Join(callees, ", ")
	all.Message = fmt.Sprintf("Inline %s: each takes a frame off one of %d chains that weigh %d bytes.",
		listOf(edits), len(set), depth)
	return &all
}
