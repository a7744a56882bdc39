package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// node is a touch, by its place, or after those, a value that no touch met so far stands for.
type node int32

const noNode node = -1

// unionFind groups nodes into webs. A web's root is its first node.
type unionFind []node

func (u unionFind) root(n node) node {
	for u[n] != n {
		u[n] = u[u[n]]
		n = u[n]
	}
	return n
}

func (u unionFind) same(a, b node) bool { return a == b || u.root(a) == u.root(b) }

func (u unionFind) join(a, b node) {
	a, b = u.root(a), u.root(b)
	u[max(a, b)] = min(a, b)
}

func (u *unionFind) extend(count int) (first node) {
	first = node(len(*u))
	for n := range node(count) {
		*u = append(*u, first+n)
	}
	return first
}

// segment is a stretch of instructions during which a web holds a value.
type segment struct {
	web    node
	during model.Interval
}

// joinWebs joins each read with the writes that may reach it. It reports false if the function is
// too large for that, and then takes every touch to be live throughout.
func (f *frame) joinWebs() bool {
	f.sets, f.segments = f.sets[:0], f.segments[:0]
	f.sets.extend(len(f.touches))
	if len(f.touches) == 0 {
		return true
	}
	l := &f.liveness
	if !l.find(f.Flow.Graph, f.touches) {
		same := map[span]node{}
		for i := range node(len(f.touches)) {
			if _, seen := same[f.touches[i].span]; !seen {
				same[f.touches[i].span] = i
				f.segments = append(f.segments, segment{i, model.Interval{0, f.Function.Len()}})
			}
			f.sets.join(i, same[f.touches[i].span])
		}
		return false
	}
	w := newWebBuilder(f, l)
	for id := code.BlockID(len(l.graph.Blocks)) - 1; id >= 0; id-- {
		w.walk(id)
	}
	for cell := range w.open {
		w.close(cell, 0)
	}
	return true
}

// webBuilder walks the function backwards, from reads to the writes that they need.
type webBuilder struct {
	*Scratch
	*liveness
	// open holds, for each cell, a node of the web that later instructions need, or noNode. Its segment so far
	// is in during, but for a start that lies before the cell's earliest touch.
	open   []node
	during []model.Interval
	// entries holds what is open at the start of a block. It is kept only until the block and all that lead to it
	// have been walked, which waiting counts down, so that memory does not grow with blocks times cells.
	entries [][]node
	waiting []int32
	// openAt is the block at whose start open is all that is needed, if there is one.
	openAt code.BlockID

	// These belong to the block at hand.
	// brought holds the cells in which it may bring its successors a value. Any others come by another way.
	brought dataflow.Set
	// inPlay holds the cells that may be open, which are few, and kept those that it brings its first successor.
	inPlay, kept dataflow.Set
	successors   []code.BlockID
}

func newWebBuilder(f *frame, l *liveness) *webBuilder {
	w := &webBuilder{
		Scratch: f.Scratch, liveness: l, open: slices.Repeat([]node{noNode}, l.cells),
		during: make([]model.Interval, l.cells), openAt: code.NoBlock,
		brought: dataflow.NewSet(l.cells), inPlay: dataflow.NewSet(l.cells), kept: dataflow.NewSet(l.cells),
		entries: make([][]node, len(l.graph.Blocks)), waiting: slices.Repeat([]int32{1}, len(l.graph.Blocks)),
	}
	for i := range l.graph.Blocks {
		for next := range l.graph.Successors(code.BlockID(i)) {
			w.waiting[next]++
		}
	}
	return w
}

// entry returns what a block holds at its start. For one that is still to be walked, it makes nodes to stand in.
func (w *webBuilder) entry(id code.BlockID) []node {
	if w.entries[id] == nil {
		w.entries[id] = slices.Repeat([]node{noNode}, w.cells)
		for cell := range w.held.Of(id).All() {
			w.entries[id][cell] = w.sets.extend(1)
		}
	}
	return w.entries[id]
}

func (w *webBuilder) release(id code.BlockID) {
	w.waiting[id]--
	if w.waiting[id] == 0 {
		w.entries[id] = nil
	}
}

// need notes that a cell's value belongs to a node's web from start on.
func (w *webBuilder) need(cell int, n node, start, end code.Index) {
	if w.open[cell] == noNode {
		w.open[cell], w.during[cell] = n, model.Interval{start, end}
		return
	}
	w.sets.join(w.open[cell], n)
	w.during[cell][0] = start
}

// close notes the segment of a cell's open value. The cells of one touch mostly share theirs.
func (w *webBuilder) close(cell int, start code.Index) {
	web, end := w.open[cell], w.during[cell][1]
	w.open[cell] = noNode
	if web == noNode || start >= end {
		return
	}
	if last := len(w.segments) - 1; last >= 0 {
		if s := &w.segments[last]; s.during[0] == start && w.sets.same(s.web, web) {
			s.during[1] = max(s.during[1], end)
			return
		}
	}
	w.segments = append(w.segments, segment{web, model.Interval{start, end}})
}

func (w *webBuilder) walk(id code.BlockID) {
	block, held := &w.graph.Blocks[id], w.held.Of(id)
	w.reopen(id, block)
	touches := w.ranges[w.firstTouch[id]:w.firstTouch[id+1]]
	for i := range slices.Backward(touches) {
		w.meet(node(w.firstTouch[id]+i), block)
	}
	for _, cells := range touches {
		for cell := int(cells.first); cell < int(cells.end); cell++ {
			if w.open[cell] != noNode && !held.Has(cell) {
				w.close(cell, w.during[cell][0])
			}
		}
	}
	for cell := range w.escaped.Common(held) {
		if w.open[cell] == noNode {
			w.need(cell, w.sets.extend(1), block.Start, block.End)
		}
	}
	w.keepEntry(id)
	copy(w.inPlay, held)
	w.release(id)
}

// keepEntry notes what is open at the start of a block, for those that lead to it.
func (w *webBuilder) keepEntry(id code.BlockID) {
	w.openAt = id
	if entry := w.entries[id]; entry != nil {
		w.openAt = code.NoBlock
		for cell := range w.held.Of(id).All() {
			if w.open[cell] != noNode {
				w.sets.join(entry[cell], w.open[cell])
			}
		}
	} else if !w.isOnlyFallenInto(id) {
		w.entries[id] = slices.Clone(w.open)
	}
}

// isOnlyFallenInto reports whether the next block to be walked is all that still waits for one's entry.
func (w *webBuilder) isOnlyFallenInto(id code.BlockID) bool {
	return w.waiting[id] == 2 && id > 0 && w.graph.Blocks[id-1].Next == id
}

// reopen goes back from the start of one block to the end of the one before it, and opens the webs that its
// successors need of it. Most segments just go on.
func (w *webBuilder) reopen(id code.BlockID, block *code.Block) {
	copy(w.brought, w.held.Of(id))
	w.brought.Unite(w.writes.Of(id))
	w.successors = slices.AppendSeq(w.successors[:0], w.graph.Successors(id))
	if len(w.successors) > 0 {
		copy(w.kept, w.held.Of(w.successors[0]))
		w.kept.Intersect(w.brought)
		w.inPlay.Subtract(w.kept)
	}
	for cell := range w.inPlay.All() {
		w.close(cell, block.End)
	}
	for i, next := range w.successors {
		switch {
		case i > 0:
			w.takeIn(next, block.End)
		case next != w.openAt:
			w.switchTo(w.entry(next), w.kept, block.End)
		}
		w.release(next)
	}
}

// switchTo puts some of a successor's webs in place of those that are open.
func (w *webBuilder) switchTo(entry []node, cells dataflow.Set, end code.Index) {
	for cell := range cells.All() {
		old, n := w.open[cell], entry[cell]
		if n != old && (n == noNode || old == noNode || !w.sets.same(n, old)) {
			w.close(cell, end)
			w.during[cell] = model.Interval{end, end}
		}
		w.open[cell] = n
	}
}

// takeIn joins a further successor's webs to those that are open.
func (w *webBuilder) takeIn(next code.BlockID, end code.Index) {
	entry := w.entry(next)
	for cell := range w.held.Of(next).Common(w.brought) {
		switch old, n := w.open[cell], entry[cell]; {
		case n == old || n == noNode:
		case old == noNode:
			w.open[cell], w.during[cell] = n, model.Interval{end, end}
		default:
			w.sets.join(old, n)
		}
	}
}

// meet goes back past one touch.
func (w *webBuilder) meet(n node, block *code.Block) {
	t := &w.Scratch.touches[n]
	for cell := int(w.ranges[n].first); cell < int(w.ranges[n].end); cell++ {
		if w.escaped.Has(cell) {
			w.need(cell, n, t.At, block.End)
			continue
		}
		needed := w.open[cell] != noNode
		w.need(cell, n, t.At, t.At+1)
		if t.use == flow.Write || t.use == flow.MayWrite && !needed {
			w.close(cell, t.At)
		}
	}
}
