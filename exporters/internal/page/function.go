package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	mostCallers = 12
	mostPlaces  = 3
	mostRecords = 200
	mostUnknown = 12
)

type functionView struct {
	*model.Function
	Heading heading
	Program link
	// PeakAt leads to the peak's line in the source pane, if that has it.
	PeakAt link
	AtPeak *peakView
	// Idle is the part of the frame that is not live even at the peak, if that is known.
	Idle    string
	Callers excerpt[link]
	Areas   []area
	Layouts []layoutView
	// Merged says that like occupants share a band, and that layouts are left out.
	Merged           bool
	Occupants, Bands int

	ShownUnknowns excerpt[model.Unknown]
	ShownRecords  excerpt[model.Record]
}

// area is the slots of one base register.
type area struct {
	Base  string
	Chart *occupancy
	Kinds []model.Kind
	Slots []slotView
	// Source is the source pane, which stands in the first area.
	Source []sourceFile
}

type slotView struct {
	*model.Slot
	Rows []*bandRow
}

func newFunctionView(s *subject, merge bool) functionView {
	o, function := s.object, s.function
	view := functionView{Function: function, Heading: s.heading(), Merged: merge}
	if o.programs[function.ID] != nil {
		view.Program = o.programLink(function.ID)
	}
	if function.Peak != nil && !function.Unbounded() {
		view.Idle = fmt.Sprint(max(0, function.Frame.Bytes()-function.Peak.Bytes))
	}
	view.Callers = excerptOf(lists.Map(o.callers[function.ID], o.functionLink), mostCallers)
	view.ShownUnknowns = excerptOf(function.OpenUnknowns(), mostUnknown)
	view.ShownRecords = excerptOf(function.Records, mostRecords)

	for i := range function.Slots {
		view.addSlot(o, &function.Slots[i])
	}
	view.addSource()
	for i := range view.Areas {
		view.Areas[i].draw(o, function)
	}
	slices.SortStableFunc(view.Layouts, func(a, b layoutView) int { return cmp.Compare(b.unusedBits, a.unusedBits) })
	return view
}

func (v *functionView) addSlot(o *object, slot *model.Slot) {
	shown := slotView{slot, slotRows(slot, v.File, v.Merged)}
	for i, row := range shown.Rows {
		row.TypeLink.Text, row.StartsSlot = row.Type, i == 0
		if !v.Merged {
			row.TypeLink.Fragment = v.addLayout(o, row.band)
		}
	}
	v.Occupants += len(slot.Occupants)
	v.Bands += len(shown.Rows)

	i := slices.IndexFunc(v.Areas, func(a area) bool { return a.Base == slot.Base })
	if i < 0 {
		i = len(v.Areas)
		v.Areas = append(v.Areas, area{Base: slot.Base})
	}
	v.Areas[i].Slots = append(v.Areas[i].Slots, shown)
}

// addSource gives each row its fragments, and ties it to its lines and to the peak.
func (v *functionView) addSource() {
	prefix := partPrefix(v.Heading.Fragment)
	var rows []*bandRow
	for _, a := range v.Areas {
		for _, slot := range a.Slots {
			rows = append(rows, slot.Rows...)
		}
	}
	pane := newSourcePane(v.Function, rows, prefix)
	for i, row := range rows {
		row.Fragment, row.BandFragment = fmt.Sprint(prefix, "r", i), fmt.Sprint(prefix, "b", i)
		row.Places, row.Givers = pane.links(row.places, mostPlaces), pane.links(row.otherGivers(), 1)
	}
	if v.Peak != nil {
		v.PeakAt = link{place(v.Peak.Position), pane.fragments[v.Peak.WithoutColumn()]}
	}
	v.AtPeak = newPeakView(v.Function, rows, prefix+"p")
	if len(v.Areas) > 0 {
		v.Areas[0].Source = pane.files
	}
}

// addLayout shows an occupant's layout, unless another has, and returns its fragment.
func (v *functionView) addLayout(o *object, b *band) string {
	if o.Layout(b.Layout) == nil {
		return ""
	}
	fragment := fmt.Sprintf("%s/layout/%d", v.Heading.Fragment, b.Layout)
	i := slices.IndexFunc(v.Layouts, func(l layoutView) bool { return l.Fragment == fragment })
	if i < 0 {
		i, v.Layouts = len(v.Layouts), append(v.Layouts, newLayoutView(o, b.Layout, fragment))
	}
	v.Layouts[i].addOccupant(b.ShortName(), b.Size)
	return fragment
}

func (a *area) draw(o *object, function *model.Function) {
	slices.SortStableFunc(a.Slots, func(x, y slotView) int { return cmp.Compare(y.Offset, x.Offset) })
	var pieces []piece
	for _, slot := range a.Slots {
		pieces = append(pieces, piece{kind: slot.Kind, size: 1})
		for _, row := range slot.Rows {
			pieces = append(pieces, piece{kind: row.Kind, size: 1})
		}
	}
	a.Kinds = kindsOf(pieces)
	a.Chart = newOccupancy(o, function, a)
}
