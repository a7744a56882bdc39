package page

import (
	"cmp"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// peakView lists what is live at the peak, for a page whose scripts do not run.
type peakView struct {
	Fragment string
	// Rows has the largest first.
	Rows []*bandRow
	// Uncounted is how much of their sizes is in bytes that two of them claim, or that lie beyond the frame.
	Uncounted, Total model.Bytes
}

// newPeakView returns nil if nothing is live.
func newPeakView(function *model.Function, rows []*bandRow, fragment string) *peakView {
	if function.Peak == nil {
		return nil
	}
	view := &peakView{Fragment: fragment}
	for _, row := range rows {
		if lifetime.Has(row.Live, function.Peak.Instruction) {
			view.Rows, view.Uncounted = append(view.Rows, row), view.Uncounted+row.Size
		}
	}
	if len(view.Rows) == 0 {
		return nil
	}
	view.Total = covered(view.Rows, floorOf(function))
	view.Uncounted -= view.Total
	slices.SortStableFunc(view.Rows, func(a, b *bandRow) int { return cmp.Compare(b.Size, a.Size) })
	return view
}

// noFloor is below every offset, and a script can still hold it exactly.
const noFloor model.Offset = math.MinInt32

// floorOf returns the lowest byte that any kernel counts. The first bytes of a variable may lie below it.
func floorOf(function *model.Function) model.Offset {
	if function.FullFrame == model.UnknownFrame {
		return noFloor
	}
	return model.Offset(-function.FullFrame)
}

// covered counts the bytes from floor up that the rows take. Those that several of them take count once.
func covered(rows []*bandRow, floor model.Offset) (bytes model.Bytes) {
	byOffset := func(a, b *bandRow) int { return cmp.Compare(a.Offset, b.Offset) }
	for _, row := range slices.SortedFunc(slices.Values(rows), byOffset) {
		if end := row.Offset.Add(row.Size); end > floor {
			bytes, floor = bytes+model.Bytes(end-max(row.Offset, floor)), end
		}
	}
	return bytes
}
