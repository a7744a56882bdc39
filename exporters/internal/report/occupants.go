package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// occupantName returns what a spill holds or what a variable is called, or else nothing.
func occupantName(o *model.Occupant) string {
	if o.Spill != nil {
		return cmp.Or(o.Spill.Value, o.Name)
	}
	return o.Title()
}

// occupantGroup stands for the occupants of a slot that read the same, such as the copies of an inlined variable.
type occupantGroup struct {
	*model.Occupant
	count int
}

// groupOccupants returns the groups largest first, and among equals those with a name.
func groupOccupants(occupants []model.Occupant) []occupantGroup {
	type identity struct {
		name, typeName, file string
		kind                 model.Kind
		offset               model.Offset
		size                 model.Bytes
		line                 int
	}
	alike := lists.Group(occupants, func(o model.Occupant) identity {
		return identity{occupantName(&o), o.Type, o.File, o.Kind, o.Offset, o.Size, o.Line}
	})
	groups := lists.Map(alike, func(same []model.Occupant) occupantGroup { return occupantGroup{&same[0], len(same)} })
	slices.SortStableFunc(groups, func(a, b occupantGroup) int {
		named := func(g occupantGroup) int { return min(len(occupantName(g.Occupant)), 1) }
		return cmp.Or(cmp.Compare(b.Size, a.Size), cmp.Compare(named(b), named(a)))
	})
	return groups
}

func (v *view) occupantNotes(g occupantGroup, slot *model.Slot) []string {
	var notes []string
	size := words.Size(g.Size, g.SizeBound)
	switch {
	case g.Offset != slot.Offset:
		notes = append(notes, size+" at "+words.SlotAddress(slot.Base, g.Offset))
	case g.Size != slot.Size, g.SizeBound != "":
		notes = append(notes, size)
	}
	if len(g.Inlined) > 0 {
		notes = append(notes, "in "+g.Inlined[len(g.Inlined)-1].Function)
	}
	if g.Library != "" {
		notes = append(notes, "in the library's "+g.Library)
	}
	if g.Kind == model.KindTemporary && len(g.Feeds) > 0 && g.Purpose.Role != model.PurposeArgument {
		purpose := "for "
		if g.Feeds[0].Uncertain {
			purpose = "perhaps for "
		}
		notes = append(notes, purpose+g.Feeds[0].Callee)
	}
	if g.Spill != nil {
		notes = append(notes, v.spillNotes(g.Spill)...)
	}
	if g.LiveUncertain && !v.shortened {
		notes = append(notes, "lifetime is an upper bound")
	}
	if g.count > 1 {
		notes = append(notes, fmt.Sprintf("×%d", g.count))
	}
	if g.Text != "" {
		notes = append(notes, g.Text)
	}
	return notes
}

// spillNotes says why a value is kept. The row itself says where it is stored.
func (v *view) spillNotes(spill *model.Spill) []string {
	var notes []string
	if len(spill.Reloads) > 0 && !v.shortened {
		notes = append(notes, "reloaded at "+strings.Join(lists.Map(spill.Reloads, v.sources.At), ", "))
	}
	callees := lists.Map(spill.Across, func(site model.CallSite) string { return site.Callee })
	switch {
	case spill.Calls == 0:
	case spill.Calls == len(callees) && (spill.Calls == 1 || !v.shortened):
		notes = append(notes, "across "+phrase.List(callees, len(callees)))
	case v.shortened || len(callees) == 0:
		notes = append(notes, "across "+phrase.Quantity(spill.Calls, "call"))
	default:
		notes = append(notes,
			fmt.Sprintf("across %d calls, such as %s", spill.Calls, phrase.List(callees, len(callees))))
	}
	return notes
}
