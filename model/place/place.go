// Package place says what some bytes of a frame are: which occupant holds them at an instruction, and which of its
// members or holes they lie in. It makes do with offsets where an object has no names or was read without slots.
//
// This package serves the bpfstack command, and may change in any release.
package place

import (
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// Place is a run of bytes that is one thing to a programmer: a variable, a member, a hole, or a part of one.
type Place struct {
	model.Extent
	// Occupant is nil where nothing is known to hold the bytes.
	Occupant *model.Occupant
	// Path leads from the occupant to what holds the bytes, as in ".peer.address[1]". For a hole it leads
	// to the member before it, or to the struct that starts with the hole.
	Path string
	// Whole is all of the member or hole, of which the place may be a part.
	Whole model.Extent
	// Type is that of the member.
	Type string
	Hole bool
	// InUnion says that the way to the bytes leads through a union.
	InUnion bool

	layout *model.Layout
	// array is the outermost one on the way to the bytes, or nil.
	array *Place
}

// Name returns the place as the source would write it, such as "key.slot", or by its purpose, such as
// "slot in the key for map leases". It is empty if the place has neither.
func (p Place) Name() string {
	switch {
	case p.Occupant == nil || p.Occupant.Title() == "":
		return ""
	case p.Occupant.Name != "" || p.Path == "":
		return p.Occupant.Title() + p.Path
	case p.Path[0] == '[':
		return "element " + p.Path + " in " + p.Occupant.Title()
	}
	return p.Path[1:] + " in " + p.Occupant.Title()
}

// Member returns the path within a struct, such as "peer.address[1]", or "" if it leads through none.
func (p Place) Member() string {
	if !strings.Contains(p.Path, ".") {
		return ""
	}
	return strings.TrimPrefix(p.Path, ".")
}

// Resolve divides bytes of a function's frame into places, as they are at an instruction. The first byte decides
// on the occupant. Where it may be any of several, the places of each follow one another. The result is never empty.
func Resolve(object *model.Object, function *model.Function, bytes model.Extent, at model.InstructionIndex) []Place {
	var places []Place
	for _, occupant := range occupantsAt(function, bytes.Offset, at) {
		places = append(places, In(object, occupant, bytes)...)
	}
	if len(places) == 0 {
		return []Place{{Extent: bytes, Whole: bytes}}
	}
	return places
}

// In divides those of the bytes that an occupant has into places.
func In(object *model.Object, occupant *model.Occupant, bytes model.Extent) []Place {
	whole := Place{Occupant: occupant, Whole: model.Extent{Offset: occupant.Offset, Size: occupant.Size}}
	d := divider{object: object, bytes: bytes}
	if occupant.Kind == model.KindVariable || occupant.Purpose.Role != "" {
		whole.Type = occupant.Type
		d.divide(whole, occupant.Layout)
	} else {
		// A spill may be any piece of the variable whose name and type it has.
		d.add(whole)
	}
	return d.places
}

// Holder returns all of the occupant that the place is a part of, or the place itself if there is none.
func (p Place) Holder() Place {
	if p.Occupant == nil {
		return p
	}
	whole := model.Extent{Offset: p.Occupant.Offset, Size: p.Occupant.Size}
	return Place{Extent: whole, Whole: whole, Occupant: p.Occupant}
}

// Array returns the outermost array that the place lies in, which an index is taken to walk along.
func (p Place) Array() (Place, bool) {
	if p.array == nil {
		length, _ := p.Elements()
		p.Extent = p.Whole
		return p, length > 0
	}
	return *p.array, true
}

// Elements returns the number and the size of an array's elements, and 0 for anything else.
func (p Place) Elements() (length int, size model.Bytes) {
	_, size = elementOf(p.Type, p.Whole.Size, p.layout)
	if size == 0 || p.Hole {
		return 0, 0
	}
	return int(p.Whole.Size / size), size
}

// occupantsAt returns those that have the byte and are live at the instruction, or else nearest to being so.
func occupantsAt(function *model.Function, offset model.Offset, at model.InstructionIndex) []*model.Occupant {
	if function == nil {
		return nil
	}
	var nearest []*model.Occupant
	var least model.InstructionIndex
	for i := range function.Slots {
		slot := &function.Slots[i]
		for j := range slot.Occupants {
			occupant := &slot.Occupants[j]
			if offset < occupant.Offset || offset >= occupant.Offset.Add(occupant.Size) {
				continue
			}
			switch distance := distanceFromLife(occupant, at); {
			case nearest == nil || distance < least:
				nearest, least = []*model.Occupant{occupant}, distance
			case distance == least:
				nearest = append(nearest, occupant)
			}
		}
	}
	return usedBy(function, at, nearest)
}

func distanceFromLife(occupant *model.Occupant, at model.InstructionIndex) model.InstructionIndex {
	var least model.InstructionIndex
	for i, live := range occupant.Live {
		if distance := max(live.Start()-at, at+1-live.End(), 0); i == 0 || distance < least {
			least = distance
		}
	}
	return least
}

// usedBy keeps the occupants that the instruction is known to use, if there are any: those that its trace gives it,
// or else those whose life it begins or ends.
func usedBy(function *model.Function, at model.InstructionIndex, occupants []*model.Occupant) []*model.Occupant {
	used := lists.Filter(occupants, func(occupant *model.Occupant) bool {
		if at >= 0 && int(at) < len(function.Trace) {
			return slices.ContainsFunc(function.Trace[at].Accesses, func(access model.Access) bool {
				return slices.Contains(access.Occupants, occupant)
			})
		}
		return !occupant.LiveUncertain && slices.ContainsFunc(occupant.Live, func(live model.Interval) bool {
			return live.Start() == at || live.End() == at+1
		})
	})
	if len(used) == 0 {
		return occupants
	}
	return used
}

func end(e model.Extent) model.Offset { return e.Offset.Add(e.Size) }

// overlap has no size where the two have no byte in common.
func overlap(a, b model.Extent) model.Extent {
	start := max(a.Offset, b.Offset)
	return model.Extent{Offset: start, Size: max(0, model.Bytes(min(end(a), end(b))-start))}
}
