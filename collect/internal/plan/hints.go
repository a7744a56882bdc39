package plan

import (
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

const slotSize = 8

// slotOf returns the place of the slot that holds a byte, counted down from R10.
func slotOf(offset model.Offset) int { return int(-min(offset, -1)-1) / slotSize }

// hintsOf tells finer runs which bytes of a frame may be read unwritten, and where a slot is of no more use.
func (p *planner) hintsOf(number int) *flow.Hints {
	f, hints := &p.alone[number], &flow.Hints{}
	for _, finding := range f.seen.findings {
		a := &finding.access
		first := model.Offset(a.Unwritten.Start)
		if a.Open && a.Handling == flow.AsBuffer {
			first = max(a.Anchor, -flow.MaxFrame)
		}
		for offset := first; first < 0 && offset < min(a.End, 0); offset++ {
			if hints.Watched == nil {
				hints.Watched = make([]uint8, slotOf(-model.Offset(min(f.Frame, flow.MaxFrame)))+1)
			}
			if slot := slotOf(offset); slot < len(hints.Watched) {
				hints.Watched[slot] |= 1 << (offset & (slotSize - 1))
			}
		}
	}
	if f.seen.Incomplete || len(f.seen.Doubts) > 0 {
		return hints
	}
	accesses := f.Accesses
	if accesses == nil {
		accesses = p.Subject.alone(p.Flow.NewInterpreter(), number, true).Accesses
	}
	hints.Live = make([]dataflow.Effect, len(f.Graph.Blocks))
	for i := range accesses {
		a := &accesses[i]
		slot := slotOf(a.Start)
		slots, effect := dataflow.Span(slotOf(a.End-1), slot+1), &hints.Live[f.Graph.BlockAt(a.At)]
		isWatched := slot < len(hints.Watched) && hints.Watched[slot] != 0
		switch {
		case !a.Counted:
		case a.Use.Reads() || a.Open && a.Handling == flow.AsBuffer:
			effect.Add(slots, 0)
		case a.Direct && a.Start%slotSize == 0 && (a.End-a.Start == slotSize || !isWatched):
			effect.Add(0, slots)
		}
	}
	dataflow.Live(f.Graph, hints.Live)
	return hints
}
