package flow

import (
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/slab"
)

// scratch is the memory that a run borrows. Without it, a third of all that a check allocates would be this.
type scratch struct {
	spare []*entry
	// log holds the accesses of all the functions that are active, outermost first.
	log []Access
	// tables has an element for each depth of calls that a run has come to.
	tables []*tables
}

// tables is what one active function has for each block and for each visit.
type tables struct {
	blocks []progress
	visits []visit
	// rounds holds the entries of all rounds but 0.
	rounds map[entryKey]*entry
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// maxRecycled is more states or sets than a function of some thousand instructions needs.
const maxRecycled = 4096

// recycle leaves what a huge function took to the garbage collector, which would otherwise count it to the end.
func (s *scratch) recycle() {
	if cap(s.log) <= 4*maxRecycled && len(s.spare) <= maxRecycled {
		scratches.Put(s)
	}
}

// makeRoomInLog doubles a log that is nearly full. Left to append, a long one would grow by a quarter at a time,
// and leave four times its size as garbage.
func (s *scratch) makeRoomInLog() {
	const usualBlock = 64
	if cap(s.log)-len(s.log) < usualBlock {
		s.log = append(make([]Access, 0, 2*(len(s.log)+usualBlock)), s.log...)
	}
}

// tablesFor returns empty tables, which are valid until the next function is entered at that depth.
func (s *scratch) tablesFor(depth, blocks int) *tables {
	if depth == len(s.tables) {
		s.tables = append(s.tables, &tables{})
	}
	t := s.tables[depth]
	clear(t.rounds)
	t.blocks, t.visits = append(t.blocks[:0], make([]progress, blocks)...), t.visits[:0]
	return t
}

// newEntry returns a copy of a state, which is to be released or handed to [run.enter].
func (s *scratch) newEntry(from *state) *entry {
	var e *entry
	if last := len(s.spare) - 1; last >= 0 {
		e, s.spare = s.spare[last], s.spare[:last]
	} else {
		e = &entry{}
		e.reset()
	}
	e.copyFrom(from)
	return e
}

func (s *scratch) release(e *entry) { s.spare = append(s.spare, e) }

// Slabs hold what outlives a run, but not the object. The zero value leaves it all to the heap.
type Slabs struct {
	blocks   *slab.Slab[code.Block]
	accesses *slab.Slab[Access]
	records  *slab.Slab[BlockRecord]
	effects  *slab.Slab[dataflow.Effect]
}

// NewSlabs makes room for code with so many blocks.
func NewSlabs(blocks int) Slabs {
	return Slabs{
		slab.New[code.Block](blocks), slab.New[Access](blocks),
		slab.New[BlockRecord](2 * blocks), slab.New[dataflow.Effect](2 * blocks),
	}
}

// Reset ends the use of an [Interpreter] that has the slabs, and of its outcomes.
func (s Slabs) Reset() {
	s.blocks.Reset()
	s.accesses.Reset()
	s.records.Reset()
	s.effects.Reset()
}
