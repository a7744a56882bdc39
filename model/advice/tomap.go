package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	// largeObject is the least size that is worth a map lookup in a program that fits as it is.
	largeObject model.Bytes = 64
	// lookupBytes is for the key of the lookup, or for the pointer if that is spilled.
	lookupBytes = word
)

// moveToMaps offers to take the largest variable of each slot off the stack, and with it
// the next largest where they would keep the slot as it is.
func (a *Adviser) moveToMaps(f *frame) {
	offered := map[string]bool{}
	for i := range f.slots {
		variables := lists.Filter(f.slots[i].variables, func(v *variable) bool { return v.Library == "" })
		least, listed := 2*word, false
		for count := 1; count <= min(len(variables), mostNamed) && a.canMove(variables[count-1]); count++ {
			if count < len(variables) && variables[0].Size-variables[count].Size < least ||
				count == 1 && variables[0].static {
				continue
			}
			c := f.moveToMap(variables[:count])
			a.allowForPacking(f, c, variables[:count])
			if f.pressure.bytes >= leastSpilled && count > 1 {
				// No register is free, so each pointer is likely to be spilled.
				c.overhead, c.doubtful = lookupBytes*model.Bytes(count), true
			}
			// Bytes that are spilled on their way into the object take another way into a map.
			c.doubtful = c.doubtful || slices.ContainsFunc(f.pressure.spills, variables[0].isWrittenFrom)
			if offered[c.target] {
				break
			}
			if f.offer(c, least) {
				c.minor = listed || variables[count-1].Size < largeObject || c.likely < worthwhile
				offered[c.target], least, listed = true, c.likely+2*word, listed || !c.minor
			}
		}
	}
}

func (a *Adviser) canMove(v *variable) bool {
	// What is printed has advice of its own, and the extent of an unnamed object is known only from a call.
	if v.Size <= 2*word || v.Library != "" || v.isUsedAs(helper.StackOnly) || v.isPrinted() ||
		v.Name == "" && len(v.feeds) == 0 {
		return false
	}
	// The spelling is all there is to go by in a saved report that does not say what holds a pointer.
	pinned, pointers := isVerifierObject(v.Type), v.HoldsPointer || strings.Contains(v.Type, "*")
	if use := a.use(v.Layout); use != nil {
		pinned, pointers = pinned || use.holdsVerifierObject, pointers || use.spellsPointer
	}
	// The verifier follows pointers on the stack, but not in a map.
	// Those that a helper reads in are numbers to it anyway.
	return !pinned && (!pointers || slices.ContainsFunc(v.feeds, func(feed model.Feed) bool {
		return roleOf(feed) == helper.MemoryCopy && feed.Size >= v.Size
	}))
}

func (f *frame) moveToMap(variables []*variable) *change {
	first := variables[0]
	c := changeTo(model.AdviceMoveToMap, variables).shrinking(variables, 0)
	c.overhead = lookupBytes

	names := listOf(labelsOf(variables))
	sized := names
	if first.Name == "" && first.Title() != "" && first.Type != "" {
		sized = fmt.Sprintf("%s (%d bytes),", first.TypedPurpose(), first.Size)
	} else if first.isWhole() {
		sized += fmt.Sprintf(" (%d bytes)", first.Size)
	}
	feed, staged := first.usedAs(helper.MapValue, helper.RingRecord, helper.PerfRecord)
	switch {
	case len(variables) > 1:
		c.Message = fmt.Sprintf("Keep %s, which share a slot of %d bytes, in %s.", names, first.Size, f.words.Scratch)
	case !staged:
		c.Message = fmt.Sprintf("Keep %s in %s.", sized, f.words.Scratch)
	case roleOf(feed) == helper.RingRecord:
		c.Message = fmt.Sprintf("Build %s in place with %s, rather than copy it from the stack into %s.",
			sized, f.words.Reserve, mapLabel(feed))
	default:
		c.Message = fmt.Sprintf("Build %s in %s, and copy it into %s from there.",
			sized, f.words.Scratch, mapLabel(feed))
	}
	if slices.ContainsFunc(variables, mayHaveInitializer) {
		c.Message += " " + f.words.Filling
	}
	// What a library returns into the variable would stay behind.
	if copies := f.returnedAt(lineOf(first.Occupant)); len(copies) > 0 {
		_, message := describeReturned(copies)
		c.shrinking(copies, 0)
		c.doubtful, c.Message = true, c.Message+" "+message
	}
	return c
}

// allowForPacking makes a bound of the saving where a struct is packed, or is read in words and may be.
// The compiler knows how a variable on the stack is aligned, but of a pointer it knows only the type.
func (a *Adviser) allowForPacking(f *frame, c *change, variables []*variable) {
	for _, v := range variables {
		layout := a.object.Layout(v.Layout)
		if layout == nil {
			continue
		}
		// Debug info does not record the attribute. It shows in a member out of line, and padding rules it out.
		packed := slices.ContainsFunc(layout.Members, func(m model.Member) bool { return m.Align > layout.Align })
		if packed || !layout.Kernel && layout.Align > 1 && layout.Padding() == 0 && v.WideLoads >= 2*word {
			c.doubtful, c.Message = true, c.Message+" "+f.words.Piecemeal(v.Name, packed)
			return
		}
	}
}

func (v *variable) isWrittenFrom(spill *model.Occupant) bool {
	return spill.Spill != nil && isPiece(spill.Spill) && slices.Contains(v.Writes, lineOf(spill))
}

// mayHaveInitializer reports whether a variable is a struct that no helper fills.
func mayHaveInitializer(v *variable) bool {
	return v.Layout != 0 && !slices.ContainsFunc(v.feeds, func(feed model.Feed) bool {
		return isFilledBy(feed) && feed.Size >= v.Size && !feed.Uncertain
	})
}

func mapLabel(feed model.Feed) string {
	if feed.Map == "" {
		return "its map"
	}
	return "map " + feed.Map
}
