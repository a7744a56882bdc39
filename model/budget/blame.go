package budget

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/internal/chains"
)

// mostOccupants is how many a finding names.
const mostOccupants = 5

// explain gives a finding its occupants and position.
func (c *candidate) explain(finding *Finding, locate Locator) {
	var counted []model.Step
	if finding.Rule != RuleUnknown && finding.Function == "" {
		counted = chains.Counted(finding.Rule, finding.Steps)
	}
	byLine := c.occupants(counted)
	finding.Occupants = largest(joinSpills(byLine))

	place := func(p *model.Position) { p.File = cmp.Or(locate(c.object.Path, p.File), p.File) }
	if finding.Instruction != nil && finding.File != "" {
		place(&finding.Position) // No other line holds the access.
		place(&finding.Root.Position)
	} else {
		finding.Position = c.blame(c.culprits(finding, largest(byLine)), locate)
	}
	for i := range finding.Path {
		place(&finding.Path[i].Position)
	}
	for i := range finding.Causes {
		place(&finding.Causes[i].Position)
	}
	for i := range finding.Occupants {
		place(&finding.Occupants[i].Position)
	}
}

// blame prefers a line in the repository, since one in a system header can be neither shown nor changed.
func (c *candidate) blame(culprits []model.Position, locate Locator) model.Position {
	culprits = slices.DeleteFunc(culprits, func(p model.Position) bool { return p.File == "" || p.Line <= 0 })
	for _, position := range culprits {
		position.File = locate(c.object.Path, position.File)
		if position.File != "" {
			return position
		}
	}
	if len(culprits) > 0 {
		return culprits[0]
	}
	return model.Position{File: cmp.Or(locate(c.object.Path, c.object.Path), c.object.Path)}
}

// occupants returns what each line puts into the frames, largest first.
func (c *candidate) occupants(steps []model.Step) []Occupant {
	occupants := []Occupant{}
	// seen is keyed by an occupant with no size, so that what one line puts in several slots adds up.
	seen := map[Occupant]int{}
	for _, step := range steps {
		function := c.byID[step.Function]
		for _, share := range function.Shares() {
			if share.Slot == nil || len(share.Slot.Occupants) == 0 {
				continue
			}
			first := share.Slot.Largest()
			key := Occupant{
				Name: first.Label(), Type: first.Type, Function: function.ID, FunctionLabel: function.Label(),
				Position: first.WithoutColumn(), spill: first.Kind == model.KindSpill,
			}
			if _, found := seen[key]; !found {
				seen[key] = len(occupants)
				occupants = append(occupants, key)
			}
			occupants[seen[key]].Size += share.Bytes
		}
	}
	slices.SortStableFunc(occupants, bySize)
	return occupants
}

func bySize(a, b Occupant) int { return cmp.Compare(b.Size, a.Size) }

func largest(occupants []Occupant) []Occupant { return occupants[:min(len(occupants), mostOccupants)] }

// joinSpills makes each function's spills one occupant, at the line that has most. Line by line they are too small
// to be listed, though together they are often the largest part of a frame.
func joinSpills(byLine []Occupant) []Occupant {
	joined, spills := []Occupant{}, map[model.FunctionID]int{}
	for _, occupant := range byLine {
		at, found := spills[occupant.Function]
		switch {
		case !occupant.spill:
			joined = append(joined, occupant)
		case found:
			joined[at].Size += occupant.Size
			joined[at].Name, joined[at].Type = "[spill]", ""
		default:
			spills[occupant.Function], joined = len(joined), append(joined, occupant)
		}
	}
	slices.SortStableFunc(joined, bySize)
	return joined
}

func largestFirst(causes []diff.Cause) []diff.Cause {
	return slices.SortedStableFunc(slices.Values(causes), func(a, b diff.Cause) int {
		return cmp.Compare(b.Bytes, a.Bytes)
	})
}

// culprits lists the lines that a finding could point at, best first.
func (c *candidate) culprits(finding *Finding, occupants []Occupant) []model.Position {
	positions := []model.Position{finding.Position}
	if function := c.byID[finding.Function]; function != nil {
		positions = append(positions, function.Position)
	}
	for _, cause := range largestFirst(finding.Causes) {
		if cause.Bytes > 0 && cause.Kind != diff.CauseRounding {
			positions = append(positions, cause.Position)
		}
	}
	for _, occupant := range occupants {
		positions = append(positions, occupant.Position)
	}
	last := len(finding.Steps) - 1
	if finding.Rule == model.RuleRecursion {
		for _, call := range c.byID[finding.Steps[last-1].Function].Calls {
			if call.Callee == finding.Steps[last].Function {
				positions = append(positions, call.Position)
			}
		}
	}
	if finding.Rule == RuleUnknown {
		for _, step := range finding.Steps {
			for _, unknown := range c.byID[step.Function].OpenUnknowns() {
				positions = append(positions, unknown.Position)
			}
		}
	}
	return append(positions, c.function().Position)
}
