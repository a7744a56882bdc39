package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// ShortName is what the charts and the source pane call the band.
func (b *band) ShortName() string {
	switch {
	case b.Purpose.Role != "":
		return cmp.Or(b.Name, b.Purpose.Noun())
	case b.Name != "" || spilled(&b.Occupant) != "" && b.Text == "":
		return b.Description()
	case len(b.places) == 1:
		return b.SizeText() + " B, " + lineText(b.places[0], b.home)
	case len(b.places) > 1:
		return fmt.Sprintf("%s B, %d lines", b.SizeText(), len(b.places))
	}
	return b.Label()
}

// spilled spells what a spill holds, if that is known.
func spilled(o *model.Occupant) string {
	if o.Spill == nil {
		return ""
	}
	return o.Spill.Value
}

// SizeText is the size, marked if it is only a bound.
func (b *band) SizeText() string {
	if b.SizeBound == model.AtMost {
		return fmt.Sprint("≤", b.Size)
	}
	return words.Figure(b.Size, b.SizeBound == model.AtLeast)
}

// Giving says what the band's givers do to it.
func (b *band) Giving() string {
	if b.Kind == model.KindSpill {
		return "made"
	}
	return "written"
}

// What is the table's name for the band, beside its size and its line.
func (b *band) What() string { return cmp.Or(spilled(&b.Occupant), b.Label()) }

// Detail says more than the name does: why a spill is kept, or the source of an occupant that has no name.
func (b *band) Detail() string {
	if b.Spill != nil && b.Spill.Calls > 0 {
		return "across " + phrase.Quantity(b.Spill.Calls, "call")
	}
	return b.Text
}

// tip is what pointing at the band shows. The first line is its heading.
func (b *band) tip(base string) string {
	heading := b.ShortName()
	if b.Count > 1 {
		heading += fmt.Sprintf(" ×%d, merged", b.Count)
	}
	size := words.Size(b.Size, b.SizeBound) + " at " + words.SlotAddress(base, b.Offset)
	if b.ShortName() != "["+string(b.Kind)+"]" && b.Kind != model.KindVariable {
		size += ", " + string(b.Kind)
	}
	if b.stored > 0 {
		size += fmt.Sprintf(", of which %d are used", b.stored)
	}
	if value := spilled(&b.Occupant); value != b.ShortName() {
		heading = lines(heading, value)
	}
	parts := []string{heading, b.Type, size, placesText("", b.places), b.Text}
	for _, call := range slices.Backward(b.Inlined) {
		parts = append(parts, words.Join(", inlined at ", "in "+call.Function, place(call.Position)))
	}
	parts = append(parts, placesText(b.Giving()+" at ", b.otherGivers()))
	return lines(append(parts, spillText(b.Spill), b.feedsText(), b.liveText())...)
}

func spillText(spill *model.Spill) string {
	if spill == nil {
		return ""
	}
	var loop string
	if spill.Loop.Line > 0 {
		loop = "kept for the loop at " + place(spill.Loop)
	}
	held := words.IfAny(spill.Calls, "held across "+phrase.Quantity(spill.Calls, "call"))
	callees := lists.Map(spill.Across, func(site model.CallSite) string { return site.Callee })
	return lines(placesText("stored at ", spill.Stores), placesText("reloaded at ", spill.Reloads),
		loop, held+listText(", to ", callees))
}

func placesText(lead string, positions []model.Position) string {
	return listText(lead, lists.Map(positions, place))
}

// listText is empty for an empty list.
func listText(lead string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return lead + phrase.Join(items, ", ", 3)
}

func (b *band) feedsText() string {
	var sure, unsure []string
	for _, feed := range b.Feeds {
		if feed.Uncertain {
			unsure = lists.AppendNew(unsure, feed.Callee)
		} else {
			sure = lists.AppendNew(sure, feed.Callee)
		}
	}
	return lines(listText("passed to ", sure), listText("may be passed to ", unsure))
}

func (b *band) liveText() string {
	if len(b.Live) == 0 {
		return ""
	}
	text := fmt.Sprintf("live from %d to %d", b.Live[0].Start(), b.Live[len(b.Live)-1].End()-1)
	if b.LiveUncertain {
		text = "may be " + text
	}
	if len(b.Live) > 1 {
		text += fmt.Sprintf(", in %d stretches", len(b.Live))
	}
	return text
}
