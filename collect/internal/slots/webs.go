package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// web is a value in the frame, with all that may write and read it.
type web struct {
	span
	// used reaches from its first touch to its last, and live holds the stretches during which it is held.
	used model.Interval
	live []model.Interval
	// birth is the first write, or without one, the first touch.
	birth   code.Index
	written bool
	// addressed says that some touch goes through a pointer, so the web is an object's.
	addressed bool
	owners    []*tenant
}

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
	if len(f.touches) == 0 {
		return true
	}
	b := &webBuilder{liveness: findLiveness(f.Flow.Graph, f.touches), segments: make([]segment, 0, len(f.touches))}
	b.sets.extend(len(f.touches))
	if b.liveness != nil {
		b.walkAll()
	} else {
		same := map[span]node{}
		for i := range node(len(f.touches)) {
			if _, seen := same[f.touches[i].span]; !seen {
				same[f.touches[i].span] = i
				b.segments = append(b.segments, segment{i, model.Interval{0, f.Function.Len()}})
			}
			b.sets.join(i, same[f.touches[i].span])
		}
	}
	f.gatherWebs(b.sets, b.segments)
	return b.liveness != nil
}

// gatherWebs sums up the touches and the segments of each web.
func (f *frame) gatherWebs(sets unionFind, segments []segment) {
	for i := range node(len(f.touches)) {
		t := &f.touches[i]
		w := f.touches[sets.root(i)].web
		if w == nil {
			w = &web{span: t.span, used: model.Interval{t.At}, birth: t.At}
			f.webs = append(f.webs, w)
		}
		t.web, w.span, w.used[1], w.addressed = w, w.hull(t.span), t.At+1, w.addressed || !t.Direct
		if !w.written && t.Use.Writes() {
			w.birth, w.written = t.At, true
		}
	}
	// The segments were found backwards, so this way the intervals are nearly in order.
	for _, s := range slices.Backward(segments) {
		if root := sets.root(s.web); int(root) < len(f.touches) {
			w := f.touches[root].web
			w.live = append(w.live, s.during)
		}
	}
}

// webBuilder walks the function backwards, from reads to the writes that they need.
type webBuilder struct {
	*liveness
	sets     unionFind
	segments []segment
	// open holds, for each cell, a node of the web that later instructions need, or noNode. Its segment so far
	// is in during, but for a start that lies before the cell's earliest touch.
	open   []node
	during []model.Interval
	// entries holds what is open at the start of a block. It is kept only until the block and all that lead to it
	// have been walked, which waiting counts down, so that memory does not grow with blocks times cells.
	entries [][]node
	waiting []int32
}

func (w *webBuilder) walkAll() {
	blocks := w.graph.Blocks
	w.open, w.during = w.noNodes(), make([]model.Interval, w.cells)
	w.entries, w.waiting = make([][]node, len(blocks)), slices.Repeat([]int32{1}, len(blocks))
	for id := range code.BlockID(len(blocks)) {
		for next := range w.graph.Successors(id) {
			w.waiting[next]++
		}
	}
	first := len(w.touches)
	for id := code.BlockID(len(blocks)) - 1; id >= 0; id-- {
		end := first
		for first > 0 && w.touches[first-1].At >= blocks[id].Start {
			first--
		}
		w.walk(id, first, end)
	}
	for cell := range w.open {
		w.close(cell, 0)
	}
}

func (w *webBuilder) noNodes() []node { return slices.Repeat([]node{noNode}, w.cells) }

// entry returns what a block holds at its start. For one that is still to be walked, it makes nodes to stand in.
func (w *webBuilder) entry(id code.BlockID) []node {
	if w.entries[id] == nil {
		w.entries[id] = w.noNodes()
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

// close notes the segment of a cell's open value.
func (w *webBuilder) close(cell int, start code.Index) {
	w.addSegment(w.open[cell], start, w.during[cell].End())
	w.open[cell] = noNode
}

// addSegment extends the last one if it can. The cells of one touch mostly share theirs.
func (w *webBuilder) addSegment(web node, start, end code.Index) {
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

// walk goes back through a block, which has the touches from first up to end.
func (w *webBuilder) walk(id code.BlockID, first, end int) {
	block, held := &w.graph.Blocks[id], w.held.Of(id)
	w.reopen(w.neededOf(id), block.End)
	for n := end - 1; n >= first; n-- {
		w.meet(node(n), block)
	}
	for _, cells := range w.ranges[first:end] {
		for cell := cells.first; cell < cells.end; cell++ {
			if !held.Has(cell) {
				w.close(cell, w.during[cell][0])
			}
		}
	}
	for cell := range w.escaped.Common(held) {
		if w.open[cell] == noNode {
			w.need(cell, w.sets.extend(1), block.Start, block.End)
		}
	}
	if w.entries[id] == nil {
		w.entries[id] = w.open
	}
	for cell, standIn := range w.entries[id] {
		if n := w.open[cell]; n != standIn && n != noNode {
			w.sets.join(standIn, n)
		}
	}
	w.release(id)
}

// neededOf joins the webs that a block's successors need, in the cells in which it may bring them a value.
// Any others come by another way.
func (w *webBuilder) neededOf(id code.BlockID) []node {
	needed, held, writes := w.noNodes(), w.held.Of(id), w.writes.Of(id)
	for next := range w.graph.Successors(id) {
		for cell, n := range w.entry(next) {
			switch {
			case n == needed[cell] || n == noNode || !held.Has(cell) && !writes.Has(cell):
			case needed[cell] == noNode:
				needed[cell] = n
			default:
				w.sets.join(needed[cell], n)
			}
		}
		w.release(next)
	}
	return needed
}

// reopen goes back from the start of one block to the end of the one before it, and puts the webs that are needed
// there in place of those that are open. Most segments just go on.
func (w *webBuilder) reopen(needed []node, end code.Index) {
	for cell, old := range w.open {
		if n := needed[cell]; n != old && (n == noNode || old == noNode || !w.sets.same(n, old)) {
			w.addSegment(old, end, w.during[cell].End())
			w.during[cell] = model.Interval{end, end}
		}
	}
	w.open = needed
}

// meet goes back past one touch.
func (w *webBuilder) meet(n node, block *code.Block) {
	t := &w.touches[n]
	for cell := w.ranges[n].first; cell < w.ranges[n].end; cell++ {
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
