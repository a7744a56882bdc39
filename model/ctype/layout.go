package ctype

import (
	"math/bits"

	"github.com/bpfstack/bpfstack/model"
)

// CacheLine is the size that layouts assume for a cache line.
const CacheLine model.Bytes = 64

// Layout returns where the members of a struct or union lie, as a report holds that. It leaves
// out all that must be spelled or numbered: the types' names and the nested layouts.
func (t *Type) Layout() model.Layout {
	layout := model.Layout{
		Union: t.Kind == Union, Size: t.Size, Align: t.Align, Members: make([]model.Member, len(t.Members)),
	}
	for i := range t.Members {
		m := &t.Members[i]
		layout.Members[i] = model.Member{
			Name: m.Name, Offset: model.Offset(m.Offset()), Size: m.Type.Size, Align: max(m.Type.Align, m.ForcedAlign),
			BitOffset: int(m.BitOffset()), BitSize: int(m.BitSize),
		}
	}
	return layout
}

// findHoles gives each gap to the member before it. What follows a member of unknown size is no gap.
func (t *Type) findHoles() {
	t.padding, t.bitPadding = 0, 0
	for i := range t.Members {
		t.Members[i].Hole, t.Members[i].BitHole = 0, 0
	}
	layout := t.Layout()
	for _, gap := range layout.Gaps() {
		isPadding := gap.Before == len(t.Members)
		switch {
		case gap.Before > 0 && t.Members[gap.Before-1].Type.Unsized, isPadding && t.Partial:
		case isPadding:
			t.padding, t.bitPadding = gap.Bytes, Bits(gap.Bits)
		case gap.Before > 0:
			previous := &t.Members[gap.Before-1]
			previous.Hole, previous.BitHole = gap.Bytes, Bits(gap.Bits)
		}
	}
}

// findAlignment decides whether t is packed, which no format states. With infer, it also supplies
// the aligned attributes that would explain gaps too wide for the members' types.
func (t *Type) findAlignment(infer bool) {
	natural := model.Bytes(1)
	for i := range t.Members {
		m := &t.Members[i]
		natural = max(natural, m.Type.Align)
		if m.BitSize > 0 {
			t.Packed = t.Packed || m.Start%BitsOf(m.Type.Align)+m.BitSize > BitsOf(m.Type.Size)
		} else {
			t.Packed = t.Packed || m.Offset()%m.Type.Align != 0
		}
	}
	t.Packed = t.Packed || t.Size%natural != 0
	if t.Packed {
		natural = 1
	}
	if infer && t.Kind == Struct {
		t.inferAttributes(natural)
	}
	t.Align = natural
	if !infer {
		for i := range t.Members {
			t.Align = max(t.Align, t.Members[i].ForcedAlign)
		}
	}
}

func (t *Type) inferAttributes(natural model.Bytes) {
	var end model.Bytes
	for i := range t.Members {
		m := &t.Members[i]
		// A member of no size is a marker, and the attribute goes to what it marks.
		if m.Type.Size > 0 {
			m.ForcedAlign = explainGap(end, m.Offset(), m.Type.Align)
			end = max(end, m.Offset()+m.Type.Size)
		}
	}
	t.inferredAlign = explainGap(end, t.Size, natural)
}

// explainGap returns an alignment above natural that leads from end to next, or zero.
func explainGap(end, next, natural model.Bytes) model.Bytes {
	if next <= end {
		return 0
	}
	least := model.Bytes(1) << bits.Len64(uint64(next-end))
	switch {
	case least <= natural || next%least != 0:
		return 0
	case next%CacheLine == 0:
		// Kernel code aligns to a cache line far more often than to anything smaller.
		return max(least, CacheLine)
	}
	return least
}

// Summary holds the totals of a struct or union.
type Summary struct {
	CacheLines int `json:"cache_lines"`
	// MemberBytes leaves out the bit fields, which are in MemberBits.
	MemberBytes model.Bytes `json:"member_bytes"`
	MemberBits  Bits        `json:"member_bits"`
	Holes       int         `json:"holes"`
	HoleBytes   model.Bytes `json:"hole_bytes"`
	BitHoles    int         `json:"bit_holes"`
	HoleBits    Bits        `json:"hole_bits"`
	Padding     model.Bytes `json:"padding"`
	BitPadding  Bits        `json:"bit_padding"`
	// PaddedMembers counts the members that are structs with padding of their own.
	PaddedMembers int         `json:"padded_members"`
	MemberPadding model.Bytes `json:"member_padding"`
	// ForcedAlignments counts the members with an aligned attribute, and ForcedHoles the holes before them.
	ForcedAlignments int         `json:"forced_alignments"`
	ForcedHoles      int         `json:"forced_holes"`
	ForcedHoleBytes  model.Bytes `json:"forced_hole_bytes"`
}

// Summary adds up the members of t.
func (t *Type) Summary() Summary {
	s := Summary{CacheLines: int(t.Size.RoundUp(CacheLine) / CacheLine), Padding: t.padding, BitPadding: t.bitPadding}
	for i := range t.Members {
		m := &t.Members[i]
		s.MemberBits += m.BitSize
		if m.BitSize == 0 {
			s.MemberBytes += m.Type.Size
		}
		tally(&s.Holes, &s.HoleBytes, m.Hole)
		tally(&s.BitHoles, &s.HoleBits, m.BitHole)
		tally(&s.PaddedMembers, &s.MemberPadding, m.InnerPadding())
		if m.ForcedAlign > 0 {
			s.ForcedAlignments++
			if i > 0 {
				tally(&s.ForcedHoles, &s.ForcedHoleBytes, t.Members[i-1].Hole)
			}
		}
	}
	return s
}

func tally[T model.Bytes | Bits](count *int, sum *T, amount T) {
	if amount > 0 {
		*count++
		*sum += amount
	}
}

// InnerPadding returns the padding of a member that is declared as a struct.
func (m *Member) InnerPadding() model.Bytes {
	if m.Type.Kind != Struct {
		return 0
	}
	return m.Type.padding
}

// AlignAttribute returns the value of t's aligned attribute, stated or inferred, or zero.
func (t *Type) AlignAttribute() model.Bytes { return max(t.ForcedAlign, t.inferredAlign) }

// reordered returns a struct with its members in the order of [model.Layout.Packed], or t itself
// where that saves nothing. Base classes have no order to choose.
func (t *Type) reordered() *Type {
	if t.Kind != Struct || t.Partial {
		return t
	}
	layout := t.Layout()
	layout.Align = max(t.Align, t.AlignAttribute())
	for i := range t.Members {
		m := &t.Members[i]
		if m.Inherited || m.Type.Unsized {
			return t
		}
		align := max(m.Type.Align, m.Type.Underlying().AlignAttribute())
		if t.Packed {
			align = 1
		}
		align = max(align, m.ForcedAlign)
		layout.Align, layout.Members[i].Align = max(layout.Align, align), align
	}
	packed, order := layout.PackedOrder()
	if packed.Size == t.Size {
		return t
	}
	result := *t
	result.Size, result.Members = packed.Size, make([]Member, len(order))
	for i, placed := range packed.Members {
		result.Members[i] = t.Members[order[i]]
		result.Members[i].Start = BitsOf(model.Bytes(placed.Offset)) + Bits(placed.BitOffset)
	}
	result.findHoles()
	return &result
}
