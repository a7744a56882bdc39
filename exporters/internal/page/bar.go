package page

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// No slot has these kinds.
const (
	// kindRounding is what the kernel adds to a frame.
	kindRounding model.Kind = "rounding"
	// kindFrame is a whole frame, where a rule counts those and not their bytes.
	kindFrame model.Kind = "frame"
)

// kinds is the order of a bar's segments and of the legend.
var kinds = []model.Kind{
	model.KindVariable, model.KindSpill, model.KindTemporary, model.KindPadding, model.KindUnknown, kindRounding,
	kindFrame,
}

// piece is a run of bytes that count towards a frame or a chain.
type piece struct {
	kind model.Kind
	size model.Bytes
	// owner is the slot's largest occupant, if it has any.
	owner *model.Occupant
	slot  *model.Slot
	home  string
}

func (p piece) name() string {
	if p.owner == nil {
		return "[" + string(p.kind) + "]"
	}
	return newBand(*p.owner, p.slot, p.home).ShortName()
}

// label is for a bar, where one spill has no room for a name, and a run of them has.
func (p piece) label() string {
	if p.kind == model.KindSpill {
		p.owner = nil
	}
	return p.name()
}

func framePieces(function *model.Function) []piece {
	var pieces []piece
	for _, share := range function.Shares() {
		p := piece{kind: share.Kind, size: share.Bytes, slot: share.Slot, home: function.File}
		if share.Slot != nil {
			p.owner = share.Slot.Largest()
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// stepPieces divides what a step adds to its chain.
func (o *object) stepPieces(step model.Step) []piece {
	counted := model.Function{Frame: model.FrameSize(min(step.Frame, step.Counted))}
	if function := o.functions[step.Function]; function != nil {
		counted.Slots, counted.Position = function.Slots, function.Position
	}
	pieces := framePieces(&counted)
	if rounding := step.Counted - step.Frame; rounding > 0 {
		pieces = append(pieces, piece{kind: kindRounding, size: rounding})
	}
	return pieces
}

// byKind adds pieces up into one of each kind.
func byKind(pieces []piece) []piece {
	totals := make([]piece, len(kinds))
	for i, kind := range kinds {
		totals[i].kind = kind
		for _, p := range pieces {
			if p.kind == kind {
				totals[i].size += p.size
			}
		}
	}
	return slices.DeleteFunc(totals, func(p piece) bool { return p.size == 0 })
}

// ruler is the bytes that the full width of a bar stands for.
type ruler model.Bytes

// percent is a length on a bar, which is as wide as the reader's window allows.
type percent string

func (r ruler) measure(size model.Bytes) percent {
	share := float64(size) / float64(max(r, 1))
	return percent(strconv.FormatFloat(math.Round(share*10000)/100, 'f', -1, 64) + "%")
}

// segment keeps the label only if some window has room for it.
func (r ruler) segment(kind model.Kind, start, size model.Bytes, name, tip string) segment {
	const mostLabels = 25
	if size < model.Bytes(r)/mostLabels {
		name = ""
	}
	return segment{kind, r.measure(start), r.measure(size), label{Own: name}, tip}
}

type segment struct {
	Kind     model.Kind
	X, Width percent
	Label    label
	Tip      string
}

type bar struct {
	Segments []segment
	Tip      string
	// Limit is empty where none applies.
	Limit percent
	// Cut says that the bar runs past the end of its ruler.
	Cut bool
}

// kindBar draws one segment for each kind of byte.
func (r ruler) kindBar(pieces []piece, limit model.Bytes) bar {
	result := r.emptyBar(limit)
	var start model.Bytes
	for _, p := range byKind(pieces) {
		result.Segments = append(result.Segments, segment{Kind: p.kind, X: r.measure(start), Width: r.measure(p.size)})
		result.Tip = lines(result.Tip, string(p.kind)+": "+byteCount(p.size))
		start += p.size
	}
	result.Cut = start > model.Bytes(r)
	return result
}

// slotBar draws the pieces in order from start, with their names. Like neighbours become one segment.
func (r ruler) slotBar(pieces []piece, start, limit model.Bytes) bar {
	result := r.emptyBar(limit)
	for len(pieces) > 0 {
		first, size := pieces[0], model.Bytes(0)
		for len(pieces) > 0 && pieces[0].kind == first.kind && pieces[0].label() == first.label() {
			size += pieces[0].size
			pieces = pieces[1:]
		}
		s := r.segment(first.kind, start, size, first.label(), lines(first.label(), byteCount(size)))
		if first.owner == nil {
			s.Label = label{} // The legend says as much.
		}
		result.Segments = append(result.Segments, s)
		start += size
	}
	result.splitLabels()
	return result
}

// splitLabels marks the part of each label that tells it from the others.
func (b *bar) splitLabels() {
	names := distinct(lists.Map(b.Segments, func(s segment) string { return s.Label.String() }))
	for i := range b.Segments {
		b.Segments[i].Label = newLabel(b.Segments[i].Label.String(), names)
	}
}

// frameBar draws some frames of a chain alike, from the nth on. A frame is as wide as the limit's bytes allow it.
func (r ruler) frameBar(from, count, most int, limit model.Bytes) bar {
	result, scale := r.emptyBar(limit), r*ruler(most)
	result.Tip = fmt.Sprintf("%s, of at most %d", phrase.Quantity(from+count, "frame"), most)
	for n := from; n < from+count; n++ {
		result.Segments = append(result.Segments, scale.segment(kindFrame, model.Bytes(n)*limit, limit, "", result.Tip))
	}
	result.Cut = model.Bytes(from+count)*limit > model.Bytes(scale)
	return result
}

func (r ruler) emptyBar(limit model.Bytes) bar {
	if limit <= 0 {
		return bar{}
	}
	return bar{Limit: r.measure(limit)}
}

type rulerTick struct {
	X     percent
	Bytes model.Bytes
	Limit bool
}

// ticks marks powers of two, and the limit if there is one. The labels stay apart on the narrowest bar.
func (r ruler) ticks(limit model.Bytes) []rulerTick {
	step := model.Bytes(8)
	for model.Bytes(r)/step > 4 {
		step *= 2
	}
	var ticks []rulerTick
	for i := range model.Bytes(r)/step + 1 {
		if at := i * step; limit <= 0 || max(at-limit, limit-at) > model.Bytes(r)/5 {
			ticks = append(ticks, rulerTick{X: r.measure(at), Bytes: at})
		}
	}
	if limit > 0 {
		ticks = append(ticks, rulerTick{r.measure(limit), limit, true})
	}
	return ticks
}

// chainRuler leaves some room past the longer of the two, where the limit's line and label show.
func chainRuler(depth, limit model.Bytes) ruler {
	longer := max(depth, limit, 16)
	return ruler(longer + longer/8)
}

func kindsOf(pieces []piece) []model.Kind {
	return lists.Map(byKind(pieces), func(p piece) model.Kind { return p.kind })
}
