package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	// plotWidth is in units that stretch with the window. Heights are in pixels.
	plotWidth  = 500
	plotTop    = 28
	textHeight = 12
	// thinnest is the least width of a band, in the units of plotWidth.
	thinnest = 3
)

// occupancy is the chart of who holds which bytes when.
type occupancy struct {
	Height int
	Plot   box
	// Timed says that the chart has an axis of instructions. Without lifetimes,
	// the occupants of a slot stand side by side.
	Timed               bool
	Stretched, HasFaint bool
	Lanes               []lane
	Rules               string
	Groups              []group
	NameSets            []nameSet
	Offsets, Times      []chartText
	Calls               []chartText
	Peak, FrameEnd      *chartText

	// Zoom is for the scripts, if the chart is timed.
	Zoom zoomData
	// column is where the peak's instruction is drawn, if Zoom has one.
	column box
}

// lane is a slot that has no occupant.
type lane struct {
	box
	Kind model.Kind
	Tip  string
}

// group is the bands of one row of the table.
type group struct {
	Kind     model.Kind
	Fragment string
	// Link leads to the row's line of source, or else to the row.
	Link   link
	Shapes []shape

	name  label
	slot  box
	boxes []box
}

type shape struct {
	Path, Tip string
	// Faint marks a lifetime that is uncertain or not known.
	Faint bool
}

type chartText struct {
	X    percent
	Y    int
	Text string
	// Class sets the colour or alignment.
	Class string
}

func newOccupancy(o *object, function *model.Function, a *area) *occupancy {
	highest, lowest := a.Slots[0], a.Slots[len(a.Slots)-1]
	chart := &occupancy{Zoom: zoomData{
		Instructions: max(1, function.Instructions),
		Low:          lowest.Offset, High: highest.Offset.Add(highest.Size), Floor: floorOf(function),
	}}
	var spans []span
	var names []string
	for _, slot := range a.Slots {
		spans = append(spans, span{slot.Offset, slot.Size})
		for _, row := range slot.Rows {
			spans, names = append(spans, span{row.Offset, row.Size}), append(names, row.ShortName())
			if len(row.Live) > 0 {
				chart.Timed = true
				chart.Zoom.Instructions = max(chart.Zoom.Instructions, row.Live[len(row.Live)-1].End())
			}
		}
	}
	// Slots reach below the frame where the kernel does not count their first bytes.
	frameEnd := model.Offset(-function.Frame.Bytes())
	cutShort := a.Base == model.BaseR10 && function.Frame != model.UnknownFrame && lowest.Offset < frameEnd
	if cutShort {
		spans = append(spans, span{offset: frameEnd})
	}
	axis := newOffsetAxis(spans, plotTop)
	chart.Stretched = axis.stretched
	chart.Plot = box{0, plotTop, plotWidth, axis.ys[0] - plotTop}
	chart.Height = chart.Plot.bottom() + 12
	if cutShort {
		chart.FrameEnd = &chartText{Y: axis.y(frameEnd)}
		chart.Zoom.FrameEnd = &frameEnd
	}

	if peak := function.Peak; chart.Timed && peak != nil && peak.Bytes > 0 {
		chart.addPeak(peak)
	}
	names = distinct(names)
	for _, slot := range a.Slots {
		chart.addSlot(slot, axis, names)
	}
	chart.addOffsets(a.Slots, axis)
	chart.NameSets = []nameSet{
		newNameSet(chart.Groups, "wide", widePlot), newNameSet(chart.Groups, "narrow", narrowPlot),
	}
	if chart.Timed {
		chart.addTimeline(o, function)
	}
	return chart
}

func (c *occupancy) x(instruction model.InstructionIndex) int {
	return int(int64(instruction) * plotWidth / int64(c.Zoom.Instructions))
}

// across places text, which does not stretch with the plot.
func across(x int) percent { return ruler(plotWidth).measure(model.Bytes(x)) }

func (c *occupancy) addSlot(slot slotView, axis offsetAxis, names []string) {
	whole := axis.row(slot.Offset, slot.Size)
	c.Rules += fmt.Sprintf("M%d %dh%d", whole.X, whole.bottom(), whole.Width)
	if len(slot.Rows) == 0 {
		c.Lanes = append(c.Lanes, lane{whole, slot.Kind,
			lines("["+string(slot.Kind)+"]", byteCount(slot.Size)+" at "+words.SlotAddress(slot.Base, slot.Offset))})
	}
	for i, row := range slot.Rows {
		g := group{Kind: row.Kind, Fragment: row.BandFragment, name: newLabel(row.ShortName(), names), slot: whole}
		inPane := cmp.Or(lists.Map(row.Places.Shown, func(l link) string { return l.Fragment })...)
		g.Link.Fragment = cmp.Or(inPane, row.Fragment)
		for _, b := range row.drawn {
			s := shape{Tip: b.tip(slot.Base), Faint: b.LiveUncertain}
			boxes := []box{axis.row(b.Offset, b.Size)}
			switch {
			case !c.Timed:
				boxes[0].X, boxes[0].Width = i*plotWidth/len(slot.Rows), max(1, plotWidth/len(slot.Rows))
			case len(b.Live) == 0:
				s.Faint, s.Tip = true, lines(s.Tip, "lifetime not known")
			default:
				boxes = c.stretches(b.Live, boxes[0])
			}
			s.Path = outline(boxes)
			c.Zoom.Bands = append(c.Zoom.Bands, zoomBand(b))
			c.HasFaint = c.HasFaint || s.Faint
			g.Shapes, g.boxes = append(g.Shapes, s), append(g.boxes, boxes...)
		}
		c.Groups = append(c.Groups, g)
	}
}

// addPeak gives the peak's instruction a column that shows, and leaves room for a band on either side.
func (c *occupancy) addPeak(peak *model.Peak) {
	const width = 4
	least, most := 0, plotWidth
	if peak.Instruction > 0 {
		least += thinnest
	}
	if peak.Instruction+1 < c.Zoom.Instructions {
		most -= thinnest
	}
	c.column.X = max(least, min(c.x(peak.Instruction), most-width))
	c.column.Width = max(width, min(c.x(peak.Instruction+1), most)-c.column.X)

	x, text := c.column.X+c.column.Width/2, "peak: "+byteCount(peak.Bytes)+" live"
	alignment := []string{"start", "middle", "end"}[min(2, 3*x/plotWidth)]
	c.Peak, c.Zoom.Peak = &chartText{across(x), plotTop - 10, text, alignment}, &peak.Instruction
}

// extent widens a short interval so that it shows. It covers the peak's column if it holds the peak,
// and else none of it.
func (c *occupancy) extent(interval model.Interval) (left, right int) {
	left = min(c.x(interval.Start()), plotWidth-thinnest)
	right = max(left+thinnest, c.x(interval.End()))
	switch peak := c.Zoom.Peak; {
	case peak == nil:
		return left, right
	case interval.End() <= *peak:
		return min(left, c.column.X-thinnest), min(right, c.column.X)
	case interval.Start() > *peak:
		return max(left, c.column.right()), max(right, c.column.right()+thinnest)
	}
	return min(left, c.column.X), max(right, c.column.right())
}

// stretches returns a box for each interval. Those that would touch on screen become one.
func (c *occupancy) stretches(live []model.Interval, bytes box) []box {
	var boxes []box
	for _, interval := range live {
		left, right := c.extent(interval)
		for last := len(boxes) - 1; last >= 0 && left <= boxes[last].right(); last-- {
			left, right, boxes = min(left, boxes[last].X), max(right, boxes[last].right()), boxes[:last]
		}
		bytes.X, bytes.Width = left, right-left
		boxes = append(boxes, bytes)
	}
	return boxes
}

// outline draws boxes of one height, each relative to the last, which takes fewer digits.
func outline(boxes []box) string {
	var path strings.Builder
	var last box
	for _, b := range boxes {
		fmt.Fprintf(&path, "m%d %dh%dv%dh-%dz", b.X-last.X, b.Y-last.Y, b.Width, b.Height, b.Width)
		last = b
	}
	return path.String()
}

// addOffsets numbers the edges of slots, then those of occupants, as far as there is room.
func (c *occupancy) addOffsets(slots []slotView, axis offsetAxis) {
	edges := []model.Offset{axis.edges[len(axis.edges)-1], axis.edges[0]}
	for _, slot := range slots {
		edges = append(edges, slot.Offset)
	}
	for _, edge := range append(edges, axis.edges...) {
		y := axis.y(edge) + 4
		if !slices.ContainsFunc(c.Offsets, func(t chartText) bool { return max(t.Y-y, y-t.Y) < textHeight+2 }) {
			c.Offsets = append(c.Offsets, chartText{Y: y, Text: minus(edge)})
		}
	}
}

func (c *occupancy) addTimeline(o *object, function *model.Function) {
	c.Height += 34
	step := roundStep(int(c.Zoom.Instructions), 7)
	for at := 0; at <= int(c.Zoom.Instructions); at += step {
		x := across(c.x(model.InstructionIndex(at)))
		c.Times = append(c.Times, chartText{X: x, Y: c.Plot.bottom() + 24, Text: strconv.Itoa(at)})
	}
	mark := func(at model.InstructionIndex, text string) {
		c.Calls = append(c.Calls, chartText{X: across((c.x(at) + c.x(at+1)) / 2), Y: c.Plot.bottom() + 9, Text: text})
		c.Zoom.Calls = append(c.Zoom.Calls, at)
	}
	for _, call := range function.Calls {
		mark(call.Instruction, lines("call to "+o.functionLink(call.Callee).Text, place(call.Position)))
	}
	for _, call := range function.TailCalls {
		mark(call.Instruction, lines("tail call", call.Map, place(call.Position)))
	}
}
