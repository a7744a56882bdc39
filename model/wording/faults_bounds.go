package wording

import (
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/place"
)

func (f Fault) misaligned() string {
	align := max(f.Align, 1)
	within := ""
	if f.subject() != "" || f.Indexed {
		within = " in " + f.holder()
	}
	access := fmt.Sprintf("A %s of %d bytes%s", f.accessKind(), align, within)
	if f.Callee != "" {
		access = fmt.Sprintf("The number%s that %s is given", within, f.Callee)
	}
	if f.Indexed && model.Bytes(f.Anchor)%align == 0 {
		return fmt.Sprintf("%s has an index that can move it off a multiple of %d %s. "+
			"Mask the offset with ~%d, or copy the bytes with a narrower type.", access, align, f.where(), align-1)
	}
	cause := fmt.Sprintf("%s is at %s, which is not a multiple of %d %s.",
		access, place.Address(f.Anchor), align, f.where())
	first := f.Places[0]
	if first.Name() == "" {
		return fmt.Sprintf("%s Align the variable to %d bytes, or copy the bytes with a narrower type.", cause, align)
	}
	if into := model.Bytes(f.Anchor - first.Occupant.Offset); into%align != 0 {
		return fmt.Sprintf("%s It starts %s into %s: move it to a multiple of %d, "+
			"or copy the bytes with a narrower type.", cause, phrase.Quantity(into, "byte"), f.subject(), align)
	}
	if f.inRust() {
		return fmt.Sprintf("%s Give the type of %s #[repr(align(%d))].", cause, f.subject(), align)
	}
	return fmt.Sprintf("%s Declare %s with __attribute__((aligned(%d))).", cause, f.subject(), align)
}

func (f Fault) outOfBounds() string {
	switch {
	case f.Doubt == model.DoubtSize:
		return f.unsized()
	case f.Indexed:
		return f.wideIndex()
	case f.Callee != "" && f.Anchor < 0:
		return f.longBuffer()
	}
	access := fmt.Sprintf("A %s of %s", f.accessKind(), phrase.Quantity(f.Reach.Size, "byte"))
	if f.Callee != "" {
		access = "The address that " + f.Callee + " is given"
	}
	from := ""
	if f.subject() != "" {
		from = " from " + f.subject()
	}
	return fmt.Sprintf("%s at %s reaches%s past the top of the frame %s. "+
		"Keep the offset and the width within the variable.", access, place.Address(f.Reach.Offset), from, f.where())
}

func (f Fault) wideIndex() string {
	array := f.Places[0]
	length, step := array.Elements()
	if array.Name() == "" || len(f.Places) > 1 {
		length = 0
	}
	top := f.Reach.Offset.Add(f.Reach.Size)
	extent, cure := "", "Check the index against the array's length, or mask it, just before it is used."
	if length > 0 {
		extent = ", which has " + phrase.Quantity(length, "element") + ","
		cure = fmt.Sprintf("Check that it is from 0 to %d just before it is used.", length-1)
		if length&(length-1) == 0 {
			cure = fmt.Sprintf("Mask it with %d, or check it against that, just before it is used.", length-1)
		}
	}
	var reach string
	switch {
	case f.Unbounded:
		reach = "has no bound that the verifier can see"
	case f.Reach.Size == 0:
		reach = "can lead out of the frame"
	case top <= 0:
		reach = "can lead down to " + place.Address(f.Reach.Offset) + ", out of the frame"
	case length > 0:
		last := model.Bytes(top-1-array.Offset) / step
		reach = fmt.Sprintf("can reach element %d, past the top of the frame", last)
	default:
		reach = "can lead up to " + place.Address(top-1) + ", past the top of the frame"
	}
	if f.Callee != "" {
		cure += " All that " + f.Callee + " uses from there must fit too."
	}
	return fmt.Sprintf("The index into %s%s %s %s. %s", f.holder(), extent, reach, f.where(), cure)
}

func (f Fault) longBuffer() string {
	room := "the size of the variable"
	if first := f.Places[0]; first.Name() != "" && len(f.Places) == 1 {
		room = fmt.Sprintf("the %s there", phrase.Quantity(first.Size-model.Bytes(f.Anchor-first.Offset), "byte"))
	}
	if f.Unbounded {
		return fmt.Sprintf("The length that %s is given for %s has no bound that the verifier can see %s. "+
			"Just before the call, check that it is from 1 to %s.", f.Callee, f.holder(), f.where(), room)
	}
	return fmt.Sprintf("%s can use %s of %s, which reach past the top of the frame %s. "+
		"Give it no more than %s; if that is checked already, put barrier_var() on the length before the check.",
		f.Callee, phrase.Quantity(f.Reach.Size, "byte"), f.holder(), f.where(), room)
}
