package place

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// maxVisits bounds the work on layouts that a saved report has made deep or wide beyond reason.
const maxVisits = 4096

// divider cuts a run of bytes along the members of one variable.
type divider struct {
	object *model.Object
	bytes  model.Extent
	places []Place
	visits int
}

func (d *divider) add(place Place) {
	place.Extent = overlap(d.bytes, place.Whole)
	if place.Size > 0 {
		d.places = append(d.places, place)
	}
}

// divide adds the largest things in place.Whole that the bytes cover, and the parts of those that they only touch.
func (d *divider) divide(place Place, id model.LayoutID) {
	covered, layout := overlap(d.bytes, place.Whole), d.object.Layout(id)
	if covered.Size == 0 {
		return
	}
	d.visits++
	place.layout = layout
	element, size := elementOf(place.Type, place.Whole.Size, layout)
	switch {
	case d.visits > maxVisits, covered == place.Whole:
		d.add(place)
	case size > 0:
		d.divideArray(place, id, element, size)
	case layout == nil:
		d.add(place)
	default:
		d.divideLayout(place, layout)
	}
}

// elementOf returns the type and size of an array's elements. The size is 0 for any other type.
func elementOf(typeName string, size model.Bytes, layout *model.Layout) (string, model.Bytes) {
	inner, bounds, _ := strings.Cut(typeName, "[")
	digits, rest, _ := strings.Cut(bounds, "]")
	length, err := strconv.ParseInt(digits, 10, 32)
	// A pointer to an array has its bounds after a parenthesis.
	if err == nil && length > 0 && strings.HasSuffix(typeName, "]") && !strings.HasSuffix(inner, ")") {
		return inner + rest, size / model.Bytes(length)
	}
	// A typedef may hide the bounds.
	if layout != nil && layout.Size < size {
		return layout.Name, layout.Size
	}
	return "", 0
}

// divideArray names an element only if all the bytes are in it, or if it is a struct, which may have holes.
func (d *divider) divideArray(place Place, id model.LayoutID, element string, size model.Bytes) {
	covered := overlap(d.bytes, place.Whole)
	first := model.Bytes(covered.Offset-place.Whole.Offset) / size
	last := model.Bytes(end(covered)-1-place.Whole.Offset) / size
	if last > first && (id == 0 || last > first+1) {
		d.add(place)
		return
	}
	if place.array == nil {
		array := place
		array.Extent = array.Whole
		place.array = &array
	}
	for index := first; index <= last; index++ {
		inner := place
		inner.Path, inner.Type = fmt.Sprintf("%s[%d]", place.Path, index), element
		inner.Whole = model.Extent{Offset: place.Whole.Offset.Add(index * size), Size: size}
		d.divide(inner, id)
	}
}

func (d *divider) divideLayout(place Place, layout *model.Layout) {
	members := layout.Members
	if layout.Union && len(members) > 0 {
		// Follow the member that is exactly the bytes, or else the largest, which has all that any has.
		chosen := slices.IndexFunc(members, func(m model.Member) bool { return memberOf(place, &m).Whole == d.bytes })
		if chosen < 0 {
			chosen = largestMember(layout)
		}
		members = members[chosen : chosen+1]
	}
	place.InUnion = place.InUnion || layout.Union
	hole := place
	hole.Hole, hole.Type, hole.Whole.Size = true, "", 0
	for i := range members {
		member := memberOf(place, &members[i])
		hole.Whole.Size = model.Bytes(member.Whole.Offset - hole.Whole.Offset)
		d.add(hole)
		d.divideMember(member, &members[i])
		if end(member.Whole) >= hole.Whole.Offset {
			hole.Whole.Offset, hole.Path = end(member.Whole), d.lastPath(member.Path, &members[i])
		}
	}
	hole.Whole.Size = model.Bytes(end(place.Whole) - hole.Whole.Offset)
	d.add(hole)
}

// divideMember looks into a member that has no name even where the bytes cover it.
func (d *divider) divideMember(place Place, member *model.Member) {
	layout := d.object.Layout(member.Layout)
	if member.Name != "" || layout == nil || overlap(d.bytes, place.Whole).Size == 0 || d.visits > maxVisits {
		d.divide(place, member.Layout)
		return
	}
	d.visits++
	d.divideLayout(place, layout)
}

func largestMember(layout *model.Layout) int {
	largest := 0
	for i := range layout.Members {
		if layout.Members[i].Size > layout.Members[largest].Size {
			largest = i
		}
	}
	return largest
}

// lastPath returns the path of a member, or for one without a name, that of the named member at its end.
func (d *divider) lastPath(path string, member *model.Member) string {
	for range maxVisits {
		layout := d.object.Layout(member.Layout)
		if member.Name != "" || layout == nil || len(layout.Members) == 0 {
			break
		}
		member = &layout.Members[len(layout.Members)-1]
		if layout.Union {
			member = &layout.Members[largestMember(layout)]
		}
		if member.Name != "" {
			return path + "." + member.Name
		}
	}
	return path
}

// memberOf returns the place of a member, which for a bit field is the bytes that have its bits.
func memberOf(outer Place, member *model.Member) Place {
	place := outer
	place.Type = member.Type
	place.Whole = model.Extent{Offset: outer.Whole.Offset + member.Offset, Size: member.Size}
	if member.BitSize > 0 {
		first, last := member.BitOffset/8, (member.BitOffset+member.BitSize-1)/8
		place.Whole.Offset += model.Offset(first)
		place.Whole.Size = model.Bytes(last - first + 1)
	}
	if member.Name != "" {
		place.Path += "." + member.Name
	}
	return place
}
