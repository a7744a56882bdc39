package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/chains"
	"github.com/bpfstack/bpfstack/model/lifetime"
	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	// worthwhile is the least saving that makes a chain lighter on every kernel.
	worthwhile = 4 * word
	// largeFrame is the least frame, and the least spills, of which it is worth saying that nothing is known.
	largeFrame = 2 * worthwhile
)

// lastResort adds to advice that leaves much of a chain's largest frame alone: the best of the minor changes
// if nothing else is worth while, and then a statement of what no known change helps with.
func (a *Adviser) lastResort(v model.Violation, changes []*change) []*change {
	steps := chains.Counted(v.Rule, v.Steps)
	if len(steps) == 0 {
		return changes
	}
	largest := slices.MaxFunc(steps, func(x, y model.Step) int { return cmp.Compare(x.Frame, y.Frame) })
	f := a.frame(largest.Function)
	if f.function == nil || len(f.function.Slots) == 0 || !f.function.IsOwn() {
		return changes
	}
	isWorthwhile := func(c *change) bool { return c.likely >= worthwhile }
	minor := slices.DeleteFunc(f.changesWithin(largest.Frame), func(c *change) bool { return c.doubtful })
	if len(minor) > 0 && !slices.ContainsFunc(changes, isWorthwhile) {
		best := slices.MaxFunc(minor, compareLikely)
		if largest.Frame >= largeFrame || isWorthwhile(best) {
			changes = append(changes, best)
		}
	}

	none := &change{}
	none.Kind, none.Subject = model.AdviceNoneKnown, f.function.Label()
	none.Function, none.Position = f.function.ID, f.function.Position
	cured := slices.ContainsFunc(f.changes, func(c *change) bool {
		return c.Kind == model.AdviceSpills || c.Kind == model.AdviceShortenStrings || c.Kind == model.AdviceReadInPlace
	})
	switch {
	case largest.Frame >= largeFrame && !slices.ContainsFunc(changes, isWorthwhile):
		none.Message = fmt.Sprintf("No change is known that is likely to save %d bytes or more. %s",
			worthwhile, a.describeFrame(f))
	case f.pressure.bytes >= max(largeFrame, largest.Frame/4) && !cured:
		none.Message = fmt.Sprintf("No change is known for the %d bytes of spills in %s, which hold %s.",
			f.pressure.bytes, f.function.Label(), f.pressure.describe())
	default:
		return changes
	}
	return append(changes, none)
}

// describeFrame says what a frame is made of.
func (a *Adviser) describeFrame(f *frame) string {
	text := fmt.Sprintf("Of the %d bytes of %s, ", f.function.Frame.Bytes(), f.function.Label())
	var parts []string
	if f.pressure.bytes >= leastSpilled {
		parts = append(parts, fmt.Sprintf("%d are spills of %s", f.pressure.bytes, f.pressure.describe()))
	}
	if len(f.variables) == 0 || f.variables[0].Size <= worthwhile {
		parts = append(parts, fmt.Sprintf("no object is known to take more than %d", worthwhile))
	} else {
		largest, obstacle := f.variables[0], "may not work in a map"
		if a.canMove(largest) {
			obstacle = "moving it would free too little"
		}
		parts = append(parts, fmt.Sprintf("%s takes %d, but %s", labelsOf(f.variables[:1])[0], largest.Size, obstacle))
	}
	return text + strings.Join(parts, "; ") + "."
}

// describe names the values that are spilled where most are, those that are held across most calls first.
func (p *pressure) describe() string {
	calls := func(o *model.Occupant) int {
		if o.Spill == nil {
			return 0
		}
		return o.Spill.Calls
	}
	_, peak := p.peak(nil)
	spills := lists.Filter(p.spills, func(o *model.Occupant) bool { return lifetime.Has(o.Live, peak) })
	if len(spills) == 0 {
		spills = slices.Clone(p.spills)
	}
	slices.SortStableFunc(spills, func(x, y *model.Occupant) int { return calls(y) - calls(x) })
	return valuesOf(spills) + heldAcross(spills)
}
