package verifier

import (
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// addMischarges gives a caution for each rule that breaks only where a callee's access is charged to the first frame.
func (b *bench) addMischarges(o *outcome, functions functionIndex, program *model.Program) {
	for i := range program.Mischarges {
		m := &program.Mischarges[i]
		root := functions[m.Root]
		if root == nil || functions[m.Function] == nil || root.FullFrame == model.UnknownFrame {
			continue
		}
		altered := maps.Clone(functions)
		altered[m.Root] = raised(root, m.Frame)
		charged := alone(altered, program)

		var found []finding
		for period, r := range b.history.variants(b.considered, dialect.Without(dialect.ChargesOwner)) {
			for _, f := range charged.under(r).violations() {
				f.periods = period
				if !b.judged.has(period.first()) {
					f.Excess = 0 // So that it lends its period, but not its figures.
				}
				found = unite(found, []finding{f})
			}
		}
		for _, f := range found {
			if f.Excess > 0 && !slices.ContainsFunc(slices.Concat(o.violations, o.cautions), f.isLike) {
				f.Mischarge, f.Function, f.Instruction, f.Position = m, m.Function, &m.Instruction, m.Position
				o.cautions = append(o.cautions, f)
			}
		}
	}
}

// raised returns a copy of a function whose frame is at least so large in every dialect.
func raised(f *model.Function, least model.Bytes) *model.Function {
	copied := *f
	smallest := reframe(&copied, func(_ dialect.Dialect, frame model.Bytes) model.Bytes { return max(least, frame) })
	copied.FastcallBytes = min(f.FastcallBytes, smallest-least)
	return &copied
}
