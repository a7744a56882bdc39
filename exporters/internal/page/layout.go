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

const (
	mostMembers      = 64
	mostAlternatives = 8
	deepestIndent    = 6
)

// layoutView is a struct or union, member by member at every depth, with what holds nothing.
type layoutView struct {
	*model.Layout
	Fragment string
	// Unused is empty if nothing is.
	Unused string
	// PackedSize is zero unless another order would be smaller and the program may choose it.
	PackedSize model.Bytes
	// Bars has one for a struct, and one for each member of a union.
	Bars []bar
	Rows []memberRow
	// Arrays holds the occupants that are several of it, if anything is unused.
	Arrays []arrayRow

	unused model.Unused
	// unusedBits is the most that one occupant leaves unused.
	unusedBits int64
}

type arrayRow struct {
	Name     string
	Elements model.Bytes
	Unused   string
}

func (v *layoutView) addOccupant(name string, size model.Bytes) {
	elements, unused := repeated(v.Layout, v.unused, size)
	row := arrayRow{name, elements, unusedText(unused)}
	if elements > 1 && row.Unused != "" && !slices.Contains(v.Arrays, row) {
		v.Arrays, v.unusedBits = append(v.Arrays, row), max(v.unusedBits, bitsOf(unused))
	}
}

// repeated returns how many of a layout fill some bytes, and what they leave unused together.
func repeated(layout *model.Layout, each model.Unused, size model.Bytes) (model.Bytes, model.Unused) {
	if layout == nil || layout.Size == 0 {
		return 0, model.Unused{}
	}
	elements := size / layout.Size
	return elements, model.Unused{Bytes: each.Bytes * elements, Bits: each.Bits * int64(elements)}
}

// memberRow is a member or a gap. If Skipped is set, it stands for that many members.
type memberRow struct {
	Offset, Size, Name, Type string
	// Note tells of unused bytes in an array, or in a member whose layout is shown further up.
	Note    string
	Depth   int
	Gap     bool
	Skipped int

	// telling marks the rows that a cut must keep: gaps, and the members that they follow or lie in.
	telling bool
}

func newLayoutView(o *object, id model.LayoutID, fragment string) layoutView {
	layout, unused := o.Layout(id), o.unused[id]
	view := layoutView{Layout: layout, Fragment: fragment, Unused: unusedText(unused)}
	view.unused, view.unusedBits = unused, bitsOf(unused)
	if packed := layout.Packed(); packed.Size < layout.Size && !layout.Kernel {
		view.PackedSize = packed.Size
	}
	table := memberTable{object: o, shown: map[model.LayoutID]bool{}}
	table.add(id, 0, 0)
	view.Rows = cutMembers(table.rows)

	if !layout.Union {
		view.Bars = []bar{o.layoutBar(layout)}
		return view
	}
	alternatives := excerptOf(layout.Members, mostAlternatives).Shown
	for i := range alternatives {
		view.Bars = append(view.Bars, o.layoutBar(&model.Layout{Size: layout.Size, Members: alternatives[i : i+1]}))
	}
	return view
}

func bitsOf(unused model.Unused) int64 { return 8*int64(unused.Bytes) + unused.Bits }

func unusedText(unused model.Unused) string {
	return words.Join(" and ", words.IfAny(unused.Bytes, byteCount(unused.Bytes)),
		words.IfAny(unused.Bits, phrase.Quantity(unused.Bits, "bit")))
}

// memberTable opens each inner layout once, so it is never longer than the layouts themselves.
type memberTable struct {
	*object
	shown map[model.LayoutID]bool
	rows  []memberRow
}

// add lists the layout as it lies at base.
func (t *memberTable) add(id model.LayoutID, base model.Offset, depth int) {
	layout := t.Layout(id)
	t.shown[id] = true
	gaps := layout.Gaps()
	before := len(t.rows) - 1
	for i := 0; ; i++ {
		if len(gaps) > 0 && gaps[0].Before == i {
			if before >= 0 {
				t.rows[before].telling = true
			}
			t.rows = append(t.rows, gapRow(gaps[0], base, depth, i == len(layout.Members)))
			gaps = gaps[1:]
		}
		if i == len(layout.Members) {
			return
		}
		before = len(t.rows)
		t.addMember(layout.Members[i], base, depth)
	}
}

func (t *memberTable) addMember(member model.Member, base model.Offset, depth int) {
	row := memberRow{
		Offset: fmt.Sprint(base + member.Offset), Size: fmt.Sprint(member.Size), Depth: min(depth, deepestIndent),
		Name: cmp.Or(member.Name, "(anonymous)"), Type: member.Type,
	}
	if member.BitSize > 0 {
		row.Offset, row.Size = fmt.Sprint(row.Offset, ":", member.BitOffset), phrase.Quantity(member.BitSize, "bit")
	}
	switch elements, unused := repeated(t.Layout(member.Layout), t.unused[member.Layout], member.Size); {
	case bitsOf(unused) == 0:
	case elements > 1:
		row.Note = fmt.Sprintf("%s unused in %d elements", unusedText(unused), elements)
	case t.shown[member.Layout]:
		row.Note = unusedText(unused) + " unused, as above"
	}
	row.telling = row.Note != ""
	at := len(t.rows)
	t.rows = append(t.rows, row)
	if t.Layout(member.Layout) != nil && !t.shown[member.Layout] {
		t.add(member.Layout, base+member.Offset, depth+1)
		t.rows[at].telling = slices.ContainsFunc(t.rows[at:], func(r memberRow) bool { return r.telling })
	}
}

func gapRow(gap model.Gap, base model.Offset, depth int, atEnd bool) memberRow {
	row := memberRow{
		Offset: fmt.Sprint(base + gap.Offset), Size: fmt.Sprint(gap.Bytes), Depth: min(depth, deepestIndent),
		Name: "hole", Gap: true, telling: true,
	}
	if atEnd {
		row.Name = "padding"
	}
	if gap.Bits > 0 {
		row.Offset, row.Size = fmt.Sprint(row.Offset, ":", gap.BitOffset), phrase.Quantity(bitsOf(gap.Unused), "bit")
	}
	return row
}

// cutMembers keeps every telling row, and the first of the others as far as there is room.
func cutMembers(rows []memberRow) []memberRow {
	room := mostMembers - lists.Count(rows, func(row memberRow) bool { return row.telling })
	var kept []memberRow
	for _, row := range rows {
		switch last := len(kept) - 1; {
		case row.telling:
			kept = append(kept, row)
		case room > 0:
			kept, room = append(kept, row), room-1
		case last >= 0 && kept[last].Skipped > 0:
			kept[last].Skipped++
		default:
			kept = append(kept, memberRow{Skipped: 1})
		}
	}
	return kept
}
