package page

import (
	"slices"

	"github.com/go-echarts/go-echarts/v2/charts"
	"github.com/go-echarts/go-echarts/v2/opts"

	"github.com/bpfstack/bpfstack/model"
)

// chartOptions are the ECharts options that all views share. The script adds a view's data, the
// theme's colours and the callbacks. go-echarts' own renderer escapes nothing, so it is never used.
type chartOptions struct {
	Occupancy map[string]any `json:"occupancy"`
	Treemap   map[string]any `json:"treemap"`
}

func newChartOptions() chartOptions {
	no, yes := opts.Bool(false), opts.Bool(true)
	// The page has tooltips of its own, which are made of text nodes.
	plain := []charts.GlobalOpts{
		charts.WithAnimation(false),
		charts.WithLegendOpts(opts.Legend{Show: no}),
		charts.WithTooltipOpts(opts.Tooltip{Show: no}),
	}

	occupancy := charts.NewCustom()
	occupancy.SetGlobalOptions(plain...)
	occupancy.SetGlobalOptions(
		charts.WithGridOpts(opts.Grid{Left: "54", Top: "28", Right: "42", Bottom: "68"}),
		charts.WithXAxisOpts(opts.XAxis{Type: "value", Min: 0, MinInterval: 1}),
		charts.WithYAxisOpts(opts.YAxis{Type: "value", MinInterval: 1}),
		charts.WithDataZoomOpts(
			opts.DataZoom{Type: "inside", XAxisIndex: 0, FilterMode: "weakFilter"},
			opts.DataZoom{Type: "slider", XAxisIndex: 0, FilterMode: "weakFilter"},
			opts.DataZoom{Type: "slider", YAxisIndex: 0, FilterMode: "weakFilter"},
		))
	occupancy.AddSeries("occupants", nil, charts.WithEncodeOpts(opts.Encode{X: []int{0, 1}, Y: []int{2, 3}}))
	occupancy.Validate()

	treemap := charts.NewTreeMap()
	treemap.SetGlobalOptions(plain...)
	treemap.AddSeries("", nil, charts.WithTreeMapOpts(opts.TreeMapChart{
		Left: "0", Top: "0", Right: "0", Bottom: "0", Roam: no, UpperLabel: &opts.UpperLabel{Show: yes},
	}))
	treemap.Validate()

	return chartOptions{occupancy.JSON(), treemap.JSON()}
}

// zoomData is an occupancy chart in its true units, for Zoom and for choosing an instruction.
// Names and kinds come from the drawn chart.
type zoomData struct {
	Instructions model.InstructionIndex `json:"instructions"`
	Low          model.Offset           `json:"low"`
	High         model.Offset           `json:"high"`
	// Floor is the lowest byte that counts towards the peak.
	Floor model.Offset `json:"floor"`
	// Bands holds for each band its offset, its size, and for each interval the gap before it and its length.
	Bands    [][]int64                `json:"bands"`
	Peak     *model.InstructionIndex  `json:"peak,omitempty"`
	Calls    []model.InstructionIndex `json:"calls,omitempty"`
	FrameEnd *model.Offset            `json:"frameEnd,omitempty"`
}

func zoomBand(b *band) []int64 {
	values := []int64{int64(b.Offset), int64(b.Size)}
	var end model.InstructionIndex
	for _, interval := range b.Live {
		values = append(values, int64(interval.Start()-end), int64(interval.End()-interval.Start()))
		end = interval.End()
	}
	return values
}

// treeNode is [opts.TreeMapNode] with a kind, by which the script colours a leaf.
type treeNode struct {
	Name     string      `json:"name"`
	Value    model.Bytes `json:"value"`
	Kind     model.Kind  `json:"kind,omitempty"`
	Children []*treeNode `json:"children,omitempty"`
}

// newTreemap divides a chain's bytes by function, inlined function and occupant.
func newTreemap(o *object, steps []model.Step) []*treeNode {
	var root treeNode
	for _, step := range steps {
		for _, p := range o.stepPieces(step) {
			parent := root.add(o.functionLink(step.Function).Text, "", p.size)
			if p.owner != nil {
				for _, call := range p.owner.Inlined {
					parent = parent.add(call.Function, "", p.size)
				}
			}
			parent.add(p.name(), p.kind, p.size)
		}
	}
	return root.Children
}

// add adds bytes to a child, which it makes if need be, and returns that child.
func (n *treeNode) add(name string, kind model.Kind, size model.Bytes) *treeNode {
	i := slices.IndexFunc(n.Children, func(child *treeNode) bool { return child.Name == name && child.Kind == kind })
	if i < 0 {
		i = len(n.Children)
		n.Children = append(n.Children, &treeNode{Name: name, Kind: kind})
	}
	n.Children[i].Value += size
	return n.Children[i]
}
