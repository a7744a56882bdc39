package page

import (
	"cmp"
	"fmt"

	"github.com/bpfstack/bpfstack/model"
)

const mostMembers = 64

// layoutView is a struct or union, member by member, with the bytes that hold nothing.
type layoutView struct {
	*model.Layout
	Anchor string
	Wasted model.Bytes
	// PackedSize is zero unless another order would be smaller and the program may choose it.
	PackedSize model.Bytes
	Bar        bar
	Rows       []memberRow
	MoreRows   int
}

// memberRow is a member or, if Gap is set, a hole or the padding at the end.
type memberRow struct {
	model.Member
	Gap bool
}

func newLayoutView(layout *model.Layout, anchor string) layoutView {
	view := layoutView{Layout: layout, Anchor: anchor}
	if packed := layout.Packed(); packed.Size < layout.Size && !layout.Kernel {
		view.PackedSize = packed.Size
	}
	var rows []memberRow
	gap := func(name string, offset model.Offset, size model.Bytes) {
		view.Wasted += size
		rows = append(rows, memberRow{model.Member{Name: name, Offset: offset, Size: size}, true})
	}
	holes := layout.Holes()
	for i, member := range layout.Members {
		if len(holes) > 0 && holes[0].Before == i {
			gap("hole", holes[0].Offset, holes[0].Size)
			holes = holes[1:]
		}
		rows = append(rows, memberRow{Member: member})
	}
	if padding := layout.Padding(); padding > 0 {
		gap("padding", model.Offset(layout.Size-padding), padding)
	}
	view.Rows, view.MoreRows = first(rows, mostMembers)
	view.Bar = layoutBar(rows, ruler(layout.Size))
	return view
}

// layoutBar draws each byte once: where members share bytes, the first has them.
func layoutBar(rows []memberRow, scale ruler) bar {
	const narrowest = 400
	var result bar
	var drawn model.Bytes
	for _, row := range rows {
		end := model.Bytes(row.Offset) + row.Size
		if row.BitSize > 0 {
			end = model.Bytes(row.Offset) + model.Bytes(row.BitOffset+row.BitSize+7)/8
		}
		if end <= drawn {
			continue
		}
		s := segment{Kind: model.KindPadding, X: scale.measure(drawn), Width: scale.measure(end - drawn),
			Tip: lines(row.Name, row.Type, fmt.Sprintf("%s at %d", byteCount(row.Size), row.Offset))}
		if !row.Gap {
			s.Kind, s.Label = model.KindVariable, scale.fits(cmp.Or(row.Name, row.Type), end-drawn, narrowest)
		}
		result.Segments = append(result.Segments, s)
		drawn = end
	}
	return result
}
