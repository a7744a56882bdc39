package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// mostStructs bounds the structs of one frame that are studied, outermost first.
const mostStructs = 256

// reorderMembers offers to close the holes of each struct that the program is free to change,
// whether a variable has that type or holds it.
func (a *Adviser) reorderMembers(f *frame) {
	var ids []model.LayoutID
	add := func(id model.LayoutID) {
		// What overlays the member of a union depends on its layout.
		if l := a.object.Layout(id); l != nil && l.Size > 0 && !l.Union && !l.InLibrary() &&
			!a.use(id).fixed && len(ids) < mostStructs {
			ids = lists.AppendNew(ids, id)
		}
	}
	for _, v := range f.variables {
		if v.Library == "" {
			add(v.Layout)
		}
	}
	for i := 0; i < len(ids); i++ { //nolint:intrange // the length grows
		for _, member := range a.object.Layout(ids[i]).Members {
			add(member.Layout)
		}
	}
	for _, id := range ids {
		a.reorder(f, id, ids)
	}
}

func (a *Adviser) reorder(f *frame, id model.LayoutID, all []model.LayoutID) {
	layout := a.object.Layout(id)
	// Packing takes up to the square of the members, and a struct may be in thousands of frames.
	packed, known := a.packed[id]
	if !known {
		packed = layout.Packed()
		a.packed[id] = packed
	}
	if packed.Size >= layout.Size || a.use(id).mirrors(layout) {
		return
	}
	c := &change{target: fmt.Sprint(id)}
	c.Kind, c.Subject, c.Position = model.AdviceReorderMembers, layout.Name, layout.Position
	shrunk := a.shrink(id, layout.Size-packed.Size, all)
	var holders []string
	for _, v := range f.variables {
		size := shrunk(v.Layout, v.Size)
		if size == v.Size {
			continue
		}
		c.resizes = append(c.resizes, resize{v, size, noSlot})
		if v.Layout != id {
			holders = lists.AppendNew(holders, a.object.Layout(v.Layout).Name)
		}
		if c.Line == 0 {
			c.Position = v.Position
		}
	}
	name := layout.Name
	if at := slices.IndexFunc(f.variables, func(v *variable) bool { return v.Layout == id }); at >= 0 &&
		strings.HasSuffix(name, "{...}") {
		name = "the struct of " + f.variables[at].Label()
	}
	if holders != nil {
		name += ", which is inside " + listOf(holders) + ","
	}
	c.Message = fmt.Sprintf("Reorder the members of %s %s to shrink it from %d to %d bytes%s.",
		name, describeOrder(&packed), layout.Size, packed.Size, a.use(id).caution())
	f.offer(c, word)
}

// resizer says what becomes of the size of an object of any layout, or of an array of them.
type resizer func(model.LayoutID, model.Bytes) model.Bytes

// shrink takes bytes off one struct, and lays out again those among all that hold it.
func (a *Adviser) shrink(id model.LayoutID, by model.Bytes, all []model.LayoutID) resizer {
	saved := map[model.LayoutID]model.Bytes{id: by}
	shrunk := func(of model.LayoutID, size model.Bytes) model.Bytes {
		if saved[of] == 0 {
			return size
		}
		return size - size/a.object.Layout(of).Size*saved[of]
	}
	for _, outer := range slices.Sorted(slices.Values(all)) {
		l := a.object.Layout(outer)
		if slices.ContainsFunc(l.Members, func(m model.Member) bool { return saved[m.Layout] > 0 }) {
			saved[outer] = l.Size - l.SizeWith(func(m *model.Member) model.Bytes { return shrunk(m.Layout, m.Size) })
		}
	}
	return shrunk
}

// caution ends the sentence. An object cannot show that nothing else depends on a layout, so there always is one.
func (u *structUse) caution() string {
	const sharing = "; user space shares its layout through %s, and must change too"
	var warning string
	switch {
	case len(u.maps) > 0:
		warning = fmt.Sprintf(sharing, plural(len(u.maps), "map ", "maps ")+listOf(u.maps))
	case len(u.globals) > 0:
		warning = fmt.Sprintf(sharing, plural(len(u.globals), "the global ", "the globals ")+listOf(u.globals))
	case u.sent:
		warning = fmt.Sprintf(sharing, "a map")
	case u.copiedOut:
		return ", unless it mirrors a packet; it is copied out whole, " +
			"so user space must change too if the copy goes to a ring buffer or a map"
	default:
		return ", unless user space or a packet format depends on its layout"
	}
	if u.copiedIn || u.copiedOut {
		return ", unless it mirrors a packet" + warning
	}
	return warning
}

func describeOrder(packed *model.Layout) string {
	const mostMembers = 8
	names := lists.Map(packed.Members, func(member model.Member) string { return member.Name })
	if len(names) > mostMembers || slices.Contains(names, "") {
		return "as bpfstack types -R shows"
	}
	return "as {" + strings.Join(names, ", ") + "}"
}
