package page

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model/lists"
)

const (
	labelInset  = 4
	lineHeight  = 14
	marginWidth = 104
	longestName = 200
)

// The plot is as wide as the window allows, but text keeps its size. So names are placed for two widths,
// in pixels, and CSS shows the set for the larger that fits. A name that has room keeps it as the plot grows.
const (
	narrowPlot = 170
	widePlot   = 420
)

// nameSet is the names of the bands, placed for a plot of at least some width.
type nameSet struct {
	Class string
	Names []chartText
	// Margin says that some names stand right of the plot.
	Margin bool

	width int
}

// newNameSet writes each name in its band or else beside it, wherever that hides nothing.
// Names that find no such place go in the margin, level with their slot.
func newNameSet(groups []group, class string, width int) nameSet {
	set := nameSet{Class: class, width: width}
	for _, ofSlot := range lists.Group(groups, func(g group) box { return g.slot }) {
		set.nameSlot(ofSlot)
	}
	return set
}

// inPixels converts a box from the plot's own units.
func (s *nameSet) inPixels(b box) box {
	left := b.X * s.width / plotWidth
	return box{left, b.Y, max(1, b.right()*s.width/plotWidth-left), b.Height}
}

func (s *nameSet) nameSlot(groups []group) {
	var bands, written []box
	for _, g := range groups {
		bands = append(bands, lists.Map(g.boxes, s.inPixels)...)
	}
	var unnamed []label
	named := map[label]bool{}
	above := bands
	for _, g := range groups {
		above = above[len(g.boxes):]
		if room, ok := s.name(g, bands, above, written); ok {
			written, named[g.name] = append(written, room), true
		} else {
			unnamed = lists.AppendNew(unnamed, g.name)
		}
	}
	s.nameInMargin(slices.DeleteFunc(unnamed, func(name label) bool { return named[name] }), groups[0].slot)
}

// name tries a group's widest boxes. Within one, only the bands drawn above it are in the way.
func (s *nameSet) name(g group, bands, above, written []box) (box, bool) {
	const mostTries = 4
	widest := slices.SortedStableFunc(slices.Values(g.boxes), func(a, b box) int { return b.Width - a.Width })
	name := g.name.clip(longestName)
	// A name beside its band stands further from any other, so that it is clear whose it is.
	inside, beside := textWidth(name)+labelInset, textWidth(name)+3*labelInset
	for _, b := range excerptOf(widest, mostTries).Shown {
		if b.Height < textHeight {
			break
		}
		pixels, top := s.inPixels(b), b.middle()-textHeight/2
		try := func(left, width int, obstacles []box, edge int, class string) (box, bool) {
			room := box{left, top, width, textHeight}
			outside := left < 0 || room.right() > s.width
			if outside || slices.ContainsFunc(written, room.overlaps) || slices.ContainsFunc(obstacles, room.overlaps) {
				return room, false
			}
			s.Names = append(s.Names, chartText{across(edge), room.bottom() - 2, name, class})
			return room, true
		}
		if inside < pixels.Width {
			if room, ok := try(pixels.X, inside, above, b.X, ""); ok {
				return room, true
			}
		}
		if room, ok := try(pixels.right(), beside, bands, b.right(), "after"); ok {
			return room, true
		}
		if room, ok := try(pixels.X-beside, beside, bands, b.X, "before"); ok {
			return room, true
		}
	}
	return box{}, false
}

func (s *nameSet) nameInMargin(names []label, slot box) {
	fitting := excerptOf(names, slot.Height/lineHeight)
	shown, more := fitting.Shown, fitting.More
	for i, name := range shown {
		text := name.clip(marginWidth)
		if more > 0 && i == len(shown)-1 {
			rest := fmt.Sprintf(" +%d", more)
			text = name.clip(marginWidth-textWidth(rest)) + rest
		}
		y := slot.middle() + (2*i+1-len(shown))*lineHeight/2 + 4
		s.Names, s.Margin = append(s.Names, chartText{across(plotWidth), y, text, "margin"}), true
	}
}
