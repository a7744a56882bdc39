package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// band is an occupant as the chart and the table show it, or several like ones as one.
// Of several it keeps only what they all share.
type band struct {
	model.Occupant
	Count int
	// SizeUnknown says that Size is a lower bound.
	SizeUnknown bool
}

// slotBands returns the bands of a slot, largest first so that none hides a smaller one.
func slotBands(slot *model.Slot, merge bool) []*band {
	type likeness struct {
		name   string
		kind   model.Kind
		offset model.Offset
		size   model.Bytes
	}
	var bands []*band
	alike := map[likeness]*band{}
	for _, occupant := range slot.Occupants {
		key := likeness{occupant.Name, occupant.Kind, occupant.Offset, occupant.Size}
		if b := alike[key]; b != nil && merge {
			b.absorb(&occupant)
			continue
		}
		occupant.Live = slices.Clone(occupant.Live)
		alike[key] = &band{occupant, 1, slot.SizeUnknown}
		bands = append(bands, alike[key])
	}
	for _, b := range bands {
		b.Live = union(b.Live)
	}
	slices.SortStableFunc(bands, func(a, b *band) int { return cmp.Compare(b.Size, a.Size) })
	return bands
}

func (b *band) absorb(other *model.Occupant) {
	b.Count++
	b.Live = append(b.Live, other.Live...)
	b.LiveUncertain = b.LiveUncertain || other.LiveUncertain
	if b.Type != other.Type {
		b.Type, b.Layout = "", 0
	}
	if b.Position != other.Position {
		b.Position = model.Position{}
	}
	if !slices.Equal(b.Inlined, other.Inlined) {
		b.Inlined = nil
	}
	if !slices.Equal(b.Feeds, other.Feeds) {
		b.Feeds = nil
	}
}

// union sorts intervals in place and joins those that touch.
func union(intervals []model.Interval) []model.Interval {
	slices.SortFunc(intervals, func(a, b model.Interval) int { return cmp.Compare(a.Start(), b.Start()) })
	joined := intervals[:0]
	for _, next := range intervals {
		if last := len(joined) - 1; last >= 0 && next.Start() <= joined[last].End() {
			joined[last][1] = max(joined[last].End(), next.End())
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

// tip is what pointing at the band shows. The first line is its heading.
func (b *band) tip(base string) string {
	heading := b.Label()
	if b.Count > 1 {
		heading += fmt.Sprintf(" ×%d, merged", b.Count)
	}
	size := fmt.Sprintf("%s at %s%+d", byteCount(b.Size), base, b.Offset)
	if b.SizeUnknown {
		size = "at least " + size
	}
	if b.Name != "" && b.Kind != model.KindVariable {
		size += ", " + string(b.Kind)
	}
	parts := []string{heading, b.Type, size, source(b.Position)}
	for _, call := range slices.Backward(b.Inlined) {
		text := "in " + call.Function
		if at := place(call.Position); at != "" {
			text += ", inlined at " + at
		}
		parts = append(parts, text)
	}
	return lines(append(parts, b.feedsText(), b.liveText())...)
}

func (b *band) feedsText() string {
	var callees []string
	for _, feed := range b.Feeds {
		if !slices.Contains(callees, feed.Callee) {
			callees = append(callees, feed.Callee)
		}
	}
	if len(callees) == 0 {
		return ""
	}
	return "passed to " + few(callees, 3)
}

func (b *band) liveText() string {
	if len(b.Live) == 0 {
		return ""
	}
	var text strings.Builder
	if b.LiveUncertain {
		text.WriteString("may be ")
	}
	fmt.Fprintf(&text, "live from %d to %d", b.Live[0].Start(), b.Live[len(b.Live)-1].End()-1)
	if len(b.Live) > 1 {
		fmt.Fprintf(&text, ", in %d stretches", len(b.Live))
	}
	return text.String()
}
