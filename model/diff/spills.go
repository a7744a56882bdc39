package diff

import (
	"cmp"
	"fmt"
	"path"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// mostSpillLines is how many lines a cause names.
const mostSpillLines = 3

// spillKey is what a spill has in common with itself in another build.
type spillKey struct {
	value, scope, file string
	line               int
}

func spillsOf(function *model.Function) []*model.Occupant {
	var spills []*model.Occupant
	for _, slot := range function.Slots {
		for i := range slot.Occupants {
			if slot.Occupants[i].Kind == model.KindSpill {
				spills = append(spills, &slot.Occupants[i])
			}
		}
	}
	return spills
}

func spillValue(o *model.Occupant) string {
	if o.Spill != nil {
		return cmp.Or(o.Spill.Value, o.Name)
	}
	return o.Name
}

// extraSpills returns the spills of one function that the other lacks. Those that stayed on their line are
// matched first, and then those whose line has moved.
func extraSpills(function, other *model.Function) []*model.Occupant {
	extra, unmatched := spillsOf(function), spillsOf(other)
	for _, byLine := range []bool{true, false} {
		keyOf := func(o *model.Occupant) spillKey {
			key := spillKey{value: spillValue(o), scope: scopeOf(o), file: path.Base(o.File)}
			if byLine {
				key.line = o.Line
			}
			return key
		}
		extra, unmatched = without(extra, unmatched, keyOf), without(unmatched, extra, keyOf)
	}
	return extra
}

// without returns what is left of the spills when each of the others takes out one that has its key.
func without(spills, others []*model.Occupant, keyOf func(*model.Occupant) spillKey) []*model.Occupant {
	counts := map[spillKey]int{}
	for _, other := range others {
		counts[keyOf(other)]++
	}
	return lists.Filter(spills, func(o *model.Occupant) bool {
		counts[keyOf(o)]--
		return counts[keyOf(o)] < 0
	})
}

// pointAtSpills moves a cause to the line with most of the spills that came or went, and names the first few lines.
func pointAtSpills(cause *Cause, before, after *model.Function) {
	spills, lead := extraSpills(after, before), "new"
	if cause.Bytes < 0 {
		spills, lead = extraSpills(before, after), "gone"
	}
	spills = lists.Filter(spills, func(o *model.Occupant) bool { return o.Line != 0 })
	if len(spills) == 0 {
		return
	}
	byLine := lists.Commonest(spills, (*model.Occupant).WithoutColumn)
	names := lists.Map(byLine, func(same []*model.Occupant) string {
		what := spillValue(same[0])
		if len(same) > 1 || what == "" {
			what = phrase.Quantity(len(same), "value")
		}
		return fmt.Sprintf("%s (%s:%d)", what, path.Base(same[0].File), same[0].Line)
	})
	cause.Position = byLine[0][0].WithoutColumn()
	cause.Message += fmt.Sprintf("; %s: %s", lead, phrase.List(names, mostSpillLines))
}
