package advice

import (
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/lists"
)

// structUse is what the whole object does with a struct or union, on its own or inside another.
// An edit to a type reaches every function, so one frame cannot tell whether it is safe.
type structUse struct {
	maps, globals []string
	// sent says that a helper copies it into a map or a buffer, whether or not that is among maps.
	sent bool
	// fixed says that its layout is not the program's to choose.
	fixed bool
	// foreign is the most bytes that a helper copies between it and a packet or other memory.
	// It is 1 where the model does not say how many.
	foreign             model.Bytes
	copiedIn, copiedOut bool

	// These two are about what is inside it, at any depth.
	holdsVerifierObject, spellsPointer bool
}

func (u *structUse) isShared() bool { return u.sent || len(u.maps) > 0 || len(u.globals) > 0 }

// use returns nil where there is no such layout.
func (a *Adviser) use(id model.LayoutID) *structUse {
	if a.object.Layout(id) == nil {
		return nil
	}
	if a.uses == nil {
		a.uses = studyStructs(a.object)
	}
	return &a.uses[id]
}

// studyStructs returns the uses by layout. It relies on a nested layout coming before the one that holds it.
func studyStructs(object *model.Object) []structUse {
	uses := make([]structUse, len(object.Layouts)+1)
	for i := range object.Layouts {
		l := &object.Layouts[i]
		u := &uses[i+1]
		*u = structUse{
			maps: slices.Clone(l.Maps), globals: slices.Clone(l.Globals),
			// Three underscores mark a program's own copy of a kernel type.
			fixed: l.Kernel || l.TrieKey || strings.Contains(l.Name, "___"),
		}
		u.holdsVerifierObject = isVerifierObject(l.Name)
		for _, m := range l.Members {
			u.holdsVerifierObject = u.holdsVerifierObject || isVerifierObject(m.Type) ||
				uses[m.Layout].holdsVerifierObject
			u.spellsPointer = u.spellsPointer || strings.Contains(m.Type, "*") || uses[m.Layout].spellsPointer
		}
	}
	for i := range object.Functions {
		for _, slot := range object.Functions[i].Slots {
			for j := range slot.Occupants {
				if o := &slot.Occupants[j]; o.Layout != 0 {
					addUse(object, uses, o)
				}
			}
		}
	}
	for i, l := range slices.Backward(object.Layouts) {
		for _, member := range l.Members {
			if member.Layout != 0 {
				uses[member.Layout].inherit(&uses[i+1])
			}
		}
	}
	return uses
}

func addUse(object *model.Object, uses []structUse, o *model.Occupant) {
	u := &uses[o.Layout]
	u.copiedIn, u.copiedOut = u.copiedIn || o.CopiedIn, u.copiedOut || o.CopiedOut
	for _, feeds := range [...][]model.Feed{o.Feeds, o.Reaches} {
		for _, feed := range feeds {
			switch roleOf(feed) {
			case helper.MapKey, helper.MapValue, helper.RingRecord, helper.PerfRecord:
				for _, id := range partsSent(object, o.Layout, feed.Size) {
					uses[id].sent = true
					if feed.Map != "" {
						uses[id].maps = lists.AppendNew(uses[id].maps, feed.Map)
					}
				}
			case helper.ForeignBytes, helper.MemoryCopy:
				for _, id := range partsFilled(object, o.Layout, feed.Size) {
					uses[id].foreign = max(uses[id].foreign, feed.Size, 1)
				}
			default:
			}
		}
	}
}

// partsSent returns the structs that a call may send, given so many bytes of one. Where members have just that size,
// it is one of them, and the struct around it is free. Other bytes may be any run of its members.
func partsSent(object *model.Object, id model.LayoutID, size model.Bytes) (parts []model.LayoutID) {
	if size == 0 || size >= object.Layout(id).Size {
		return []model.LayoutID{id}
	}
	matched := false
	holders := []model.LayoutID{id}
	for i := 0; i < len(holders) && i < mostStructs; i++ {
		for _, m := range object.Layout(holders[i]).Members {
			matched = matched || m.Size == size && (m.Layout != 0 || size <= word || strings.HasSuffix(m.Type, "]"))
			if m.Layout != 0 && m.Size == size {
				parts = lists.AppendNew(parts, m.Layout)
			} else if m.Layout != 0 && m.Size > size {
				holders = lists.AppendNew(holders, m.Layout)
			}
		}
	}
	if !matched {
		return []model.LayoutID{id}
	}
	return parts
}

// partsFilled returns the structs among the members of one that have room for a copy, or else the struct itself.
func partsFilled(object *model.Object, id model.LayoutID, size model.Bytes) (parts []model.LayoutID) {
	for _, m := range object.Layout(id).Members {
		if m.Layout != 0 && size > 0 && size <= m.Size {
			parts = append(parts, m.Layout)
		}
	}
	if parts == nil {
		return []model.LayoutID{id}
	}
	return parts
}

func (u *structUse) inherit(outer *structUse) {
	u.sent, u.fixed, u.foreign = u.sent || outer.sent, u.fixed || outer.fixed, max(u.foreign, outer.foreign)
	u.copiedIn, u.copiedOut = u.copiedIn || outer.copiedIn, u.copiedOut || outer.copiedOut
	u.maps, u.globals = lists.AppendNew(u.maps, outer.maps...), lists.AppendNew(u.globals, outer.globals...)
}

// mirrors reports whether the struct seems to follow a layout that is defined elsewhere. One that user space
// shares may still have a member read from a packet, and may be copied out of its map.
func (u *structUse) mirrors(l *model.Layout) bool {
	if u.isShared() {
		return u.foreign >= l.Size-l.Padding()
	}
	return u.foreign > 0 || u.copiedIn
}
