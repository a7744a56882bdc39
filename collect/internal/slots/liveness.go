package slots

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// Past these limits lifetimes are not followed. A frame that a kernel allows has at most 2048 cells.
const (
	maxCells = 4096
	maxWork  = 1 << 26
)

// cellSet has a bit for each cell: a run of bytes that no touch starts or ends within.
type cellSet []uint64

func (s cellSet) has(cell int) bool { return s[cell/64]&(1<<(cell%64)) != 0 }

func (s cellSet) put(cells cellRange, present bool) {
	for cell := cells.first; cell < cells.last; cell++ {
		if present {
			s[cell/64] |= 1 << (cell % 64)
		} else {
			s[cell/64] &^= 1 << (cell % 64)
		}
	}
}

func (s cellSet) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(64*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

type cellRange struct{ first, last int32 }

// blockSets holds a set for each block.
type blockSets struct {
	words int
	bits  []uint64
}

func (b blockSets) of(id code.BlockID) cellSet { return b.bits[int(id)*b.words:][:b.words] }

// liveness knows which cells hold a value that is still needed where each block starts.
type liveness struct {
	graph   *code.Graph
	touches []touch
	cells   int
	// ranges holds the cells of each touch, and firstTouch the first touch of each block, and then their number.
	ranges     []cellRange
	firstTouch []int
	// escaped holds the cells that anything may read at any time.
	escaped cellSet
	// held is for the start of each block, and writes for what it writes.
	held, writes blockSets
}

// newLiveness returns nil for a function that is past the limits.
func newLiveness(graph *code.Graph, touches []touch) *liveness {
	var edges []model.Offset
	for i := range touches {
		for _, edge := range [...]model.Offset{touches[i].start, touches[i].end} {
			if at, found := slices.BinarySearch(edges, edge); !found {
				edges = slices.Insert(edges, at, edge)
			}
		}
		if len(edges) > maxCells {
			return nil
		}
	}
	l := &liveness{graph: graph, touches: touches, cells: len(edges), ranges: make([]cellRange, len(touches))}
	l.escaped = make(cellSet, l.cells/64+1)
	work := len(graph.Blocks) * l.cells * (1 + len(graph.TableTargets))
	for i := range touches {
		first, _ := slices.BinarySearch(edges, touches[i].start)
		last := first + 1
		for edges[last] < touches[i].end {
			last++
		}
		if l.ranges[i] = (cellRange{int32(first), int32(last)}); touches[i].Use == flow.Escape {
			l.escaped.put(l.ranges[i], true)
		}
		if work += last - first; work > maxWork {
			return nil
		}
	}
	next := 0
	for _, block := range graph.Blocks {
		l.firstTouch = append(l.firstTouch, next)
		for next < len(touches) && touches[next].At < block.End {
			next++
		}
	}
	l.firstTouch = append(l.firstTouch, next)
	if !l.solve() {
		return nil
	}
	return l
}

func (l *liveness) newSets() blockSets {
	return blockSets{len(l.escaped), make([]uint64, len(l.escaped)*len(l.graph.Blocks))}
}

// solve finds the cells that may both have been written before a block and be read from it on.
func (l *liveness) solve() bool {
	needed, replaced, writes, written := l.newSets(), l.newSets(), l.newSets(), l.newSets()
	for id := range code.BlockID(len(l.graph.Blocks)) {
		for i := l.firstTouch[id+1] - 1; i >= l.firstTouch[id]; i-- {
			use, cells := l.touches[i].Use, l.ranges[i]
			if use == flow.Write {
				replaced.of(id).put(cells, true)
			}
			if use != flow.MayWrite {
				needed.of(id).put(cells, use.Reads())
			}
			if use.Writes() {
				writes.of(id).put(cells, true)
			}
		}
	}
	var successors []code.BlockID
	for changed, work := uint64(1), 0; changed != 0; {
		if changed, work = 0, work+len(needed.bits); work > maxWork {
			return false
		}
		for rank, id := range l.graph.Order {
			successors = l.graph.AppendSuccessors(successors[:0], &l.graph.Blocks[id])
			for _, next := range successors {
				for i, word := range written.of(id) {
					changed |= grow(&written.of(next)[i], word|writes.of(id)[i])
				}
			}
			id = l.graph.Order[len(l.graph.Order)-1-rank]
			successors = l.graph.AppendSuccessors(successors[:0], &l.graph.Blocks[id])
			for _, next := range successors {
				for i, word := range needed.of(next) {
					changed |= grow(&needed.of(id)[i], word&^replaced.of(id)[i])
				}
			}
		}
	}
	for i := range needed.bits {
		needed.bits[i] = (needed.bits[i] | l.escaped[i%needed.words]) & written.bits[i]
	}
	l.held, l.writes = needed, writes
	return true
}

// grow adds bits to a word, and returns those that are new.
func grow(word *uint64, by uint64) uint64 {
	by &^= *word
	*word |= by
	return by
}
