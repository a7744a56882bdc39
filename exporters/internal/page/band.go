package page

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
	"github.com/bpfstack/bpfstack/model/lists"
)

// band is an occupant as the page shows it, or several like ones as one.
// Of several it keeps only what they all share, and their lines.
type band struct {
	// Occupant has as its Size all that it keeps from others, so that the sizes add up to the peak.
	model.Occupant
	Count int
	// Origin is the innermost inlined function.
	Origin string
	// stored is what the code uses of a spill that is wider than that, and else 0.
	stored model.Bytes
	// places holds the lines that declare or spill it, and givers those that write it or make a spill's value.
	places, givers []model.Position
	// home is the file of the function.
	home string
}

// bandRow is a row of the slot table. The inlined copies of one variable share a row.
type bandRow struct {
	*band
	// drawn holds the row's bands in the chart: one for each copy, or one for all if they are merged.
	drawn []*band
	// TypeLink leads to the layout, if there is one.
	TypeLink link
	// Places and Givers lead to the first few such lines in the source pane, if that has them.
	Places, Givers excerpt[link]
	// Fragment is the row's own, and BandFragment that of its bands.
	Fragment, BandFragment string
	// StartsSlot marks the first row of a slot.
	StartsSlot bool
}

func newBand(occupant model.Occupant, slot *model.Slot, home string) *band {
	b := &band{Occupant: occupant, Count: 1, home: home}
	b.Size = slot.Takes(&occupant)
	if b.Size > occupant.Size {
		b.stored = occupant.Size
	}
	if slot.SizeUnknown {
		b.SizeBound = model.AtLeast
	}
	if value := spilled(&occupant); value != "" && value != occupant.Name {
		b.Type, b.Layout = "", 0 // They are those of the whole variable.
	}
	b.Live = slices.Clone(b.Live)
	if len(b.Inlined) > 0 {
		b.Origin = b.Inlined[len(b.Inlined)-1].Function
	}
	b.places, b.givers = addLines(nil, b.Position), addLines(nil, b.Writes...)
	if b.Spill != nil {
		b.givers = addLines(b.givers, b.Spill.Origins...)
	}
	return b
}

// addLines adds those that are new, whatever their column.
func addLines(lines []model.Position, more ...model.Position) []model.Position {
	for _, position := range more {
		if line := position.WithoutColumn(); line.Line > 0 {
			lines = lists.AppendNew(lines, line)
		}
	}
	return lines
}

// otherGivers leaves out the lines that are among the band's places.
func (b *band) otherGivers() []model.Position {
	return lists.Filter(b.givers, func(p model.Position) bool { return !slices.Contains(b.places, p) })
}

// slotRows returns the rows of a slot, largest first so that no band hides a smaller one.
// Merging also joins occupants that differ in type or position.
func slotRows(slot *model.Slot, home string, merge bool) []*bandRow {
	type likeness struct {
		name, value, typeName string
		kind                  model.Kind
		span
		model.Position
	}
	likenessOf := func(o model.Occupant) likeness {
		key := likeness{name: o.Title(), value: spilled(&o), kind: o.Kind, span: span{o.Offset, o.Size}}
		if !merge {
			key.typeName, key.Position = o.Type, o.Position
		}
		return key
	}
	var rows []*bandRow
	for _, alike := range lists.Group(slot.Occupants, likenessOf) {
		copies := lists.Map(alike, func(o model.Occupant) *band { return newBand(o, slot, home) })
		row := &bandRow{band: newBand(alike[0], slot, home), drawn: copies}
		for _, other := range copies[1:] {
			row.absorb(other)
		}
		row.Live = lifetime.Merge(row.Live)
		if merge || len(row.Live) == 0 {
			row.drawn = []*band{row.band}
		}
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b *bandRow) int { return cmp.Compare(b.Size, a.Size) })
	return rows
}

func (b *band) absorb(other *band) {
	b.Count++
	b.Live = append(b.Live, other.Live...)
	b.places, b.givers = addLines(b.places, other.places...), addLines(b.givers, other.givers...)
	b.LiveUncertain = b.LiveUncertain || other.LiveUncertain
	if b.Type != other.Type {
		b.Type, b.Layout = "", 0
	}
	if b.WithoutColumn() != other.WithoutColumn() {
		b.Position, b.Text = model.Position{}, ""
	}
	b.SizeBound = cmp.Or(b.SizeBound, other.SizeBound)
	if b.Spill != nil {
		b.Spill = &model.Spill{Holds: b.Spill.Holds, Value: b.Spill.Value}
	}
	if b.Origin != other.Origin {
		b.Origin = ""
	}
	if !slices.Equal(b.Inlined, other.Inlined) {
		b.Inlined = nil
	}
	if !slices.Equal(b.Feeds, other.Feeds) {
		b.Feeds = nil
	}
}
