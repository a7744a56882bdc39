package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// reorderMembers offers to close the holes of each struct that the program is free to change.
func (a *Adviser) reorderMembers(f *frame) {
	var ids []model.LayoutID
	users := map[model.LayoutID][]*variable{}
	for _, v := range f.variables {
		if users[v.Layout] == nil {
			ids = append(ids, v.Layout)
		}
		users[v.Layout] = append(users[v.Layout], v)
	}
	for _, id := range ids {
		// Three underscores mark a program's own copy of a kernel type.
		if layout := a.object.Layout(id); layout != nil && layout.Size > 0 && !layout.Kernel && !strings.Contains(layout.Name, "___") {
			a.reorder(f, id, users[id])
		}
	}
}

func (a *Adviser) reorder(f *frame, id model.LayoutID, users []*variable) {
	layout := a.object.Layout(id)
	packed, known := a.packed[id]
	if !known {
		packed = layout.Packed()
		a.packed[id] = packed
	}
	if packed.Size >= layout.Size {
		return
	}
	maps, shared := sharedThrough(layout, users)
	// A struct that is only ever copied from elsewhere mirrors a layout that is defined there.
	if !shared && slices.ContainsFunc(users, func(v *variable) bool { return v.isUsedAs(foreignBytes) }) {
		return
	}

	c := &change{id: editID{target: fmt.Sprint(id)}}
	c.Kind, c.Subject, c.Position = model.AdviceReorderMembers, layout.Name, layout.Position
	for _, v := range users {
		c.resizes = append(c.resizes, resize{v, v.Size - v.Size/layout.Size*(layout.Size-packed.Size), noSlot})
	}
	if c.Line == 0 {
		c.Position = users[0].Position
	}
	c.Message = fmt.Sprintf("Reorder the members of %s %s to shrink it from %d to %d bytes", layout.Name, describeOrder(&packed), layout.Size, packed.Size)
	switch {
	case maps != nil:
		c.Message += fmt.Sprintf("; user space shares its layout through %s %s, and must change too", plural(len(maps), "map", "maps"), listOf(maps))
	case shared:
		c.Message += "; user space shares its layout through a map, and must change too"
	}
	c.Message += "."
	f.offer(c, word)
}

// sharedThrough reports whether user space sees the struct, and in which maps as far as they are known.
func sharedThrough(layout *model.Layout, users []*variable) (maps []string, shared bool) {
	maps = slices.Clone(layout.Maps)
	for _, v := range users {
		for _, feed := range v.feeds {
			if slices.Contains([]role{mapKey, mapValue, ringRecord, perfRecord}, roleOf(feed)) {
				if shared = true; feed.Map != "" {
					maps = appendNew(maps, feed.Map)
				}
			}
		}
	}
	return maps, shared || len(maps) > 0
}

func describeOrder(packed *model.Layout) string {
	const mostMembers = 8
	var names []string
	for _, member := range packed.Members {
		names = append(names, member.Name)
	}
	if len(names) > mostMembers || slices.Contains(names, "") {
		return "as bpfstack types -R shows"
	}
	return "as {" + strings.Join(names, ", ") + "}"
}
