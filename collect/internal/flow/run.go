package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
)

const (
	// widenAfter is how often a loop head is visited before its bounds are widened.
	widenAfter = 3
	// maxUnrolled is how many rounds of a loop a thorough run keeps apart: a byte at a time through 2048.
	maxUnrolled = 2100
)

// entry is the state on entering a block. A quick run has one for each block.
// A thorough run has one for each round of the loop that the block is in.
type entry struct {
	state
	round  uint64
	visits int
	queued bool
	// logged is the part of the run's log that the latest visit wrote, which covers the earlier ones.
	logged [2]int
}

type entryKey struct {
	block code.BlockID
	round uint64
}

// run interprets one function from one starting state until nothing changes.
type run struct {
	*analysis
	function *code.Function
	graph    *code.Graph

	// entries and queues are by block.
	entries, queues [][]*entry
	rounds          map[entryKey]*entry
	// nextRank is the earliest block that may have work queued.
	nextRank int32

	log  []Access
	exit *entry
	// at is the instruction being interpreted.
	at code.Index
}

func (a *analysis) newEntry(from *state) *entry {
	var e *entry
	if last := len(a.spare) - 1; last >= 0 {
		e, a.spare = a.spare[last], a.spare[:last]
		*e = entry{state: state{cells: e.cells}}
	} else {
		e = &entry{}
	}
	e.copyFrom(from)
	return e
}

// interpret runs a function. It returns the accesses in the order of their blocks,
// and the state in which the function returns, if it does.
func (a *analysis) interpret(function *code.Function, start *state) ([]Access, *entry) {
	graph := a.object.graph(function)
	r := &run{analysis: a, function: function, graph: graph}
	if len(a.active) == 0 {
		r.log = a.spareLog[:0]
	}
	blocks := len(graph.Blocks)
	lists, single := make([][]*entry, 2*blocks), make([]*entry, 2*blocks)
	for i := range lists {
		lists[i] = single[i : i : i+1]
	}
	r.entries, r.queues = lists[:blocks], lists[blocks:]

	a.active = append(a.active, function)
	r.solve(start)
	if a.active = a.active[:len(a.active)-1]; len(a.active) == 0 {
		a.spareLog = r.log
	}
	return r.finish(), r.exit
}

func (r *run) solve(start *state) {
	work, edge := r.newEntry(start), r.newEntry(start)
	// Code that nothing reaches is read as if it were entered with nothing known.
	edge.reset()
	for id := range code.BlockID(len(r.graph.Blocks)) {
		if id == 0 {
			r.enter(id, start, 0)
		} else if r.graph.Blocks[id].Root {
			r.enter(id, &edge.state, 0)
		}
	}
	for r.nextRank = 0; int(r.nextRank) < len(r.graph.Order) && r.spend(1); {
		id := r.graph.Order[r.nextRank]
		last := len(r.queues[id]) - 1
		if last < 0 {
			r.nextRank++
			continue
		}
		e := r.queues[id][last]
		r.queues[id], e.queued = r.queues[id][:last], false
		e.visits++
		work.copyFrom(&e.state)
		block := &r.graph.Blocks[id]
		e.logged[0] = len(r.log)
		r.execute(block, &work.state)
		e.logged[1] = len(r.log)
		r.leave(block, &work.state, &edge.state, e.round)
	}
	r.spare = append(r.spare, work, edge)
}

// leave passes the state at the end of a block on to its successors.
func (r *run) leave(block *code.Block, s, edge *state, round uint64) {
	last := r.function.At(block.End - 1)
	switch {
	case block.Indirect:
		for _, target := range r.graph.TableTargets {
			r.enter(target, s, round)
		}
	case block.Next != code.NoBlock && block.Taken != code.NoBlock:
		// A quick run follows even an edge that looks impossible: the loader may patch the constants.
		edge.copyFrom(s)
		if edge.assume(&r.sets, last, true, r.mode) || !r.thorough {
			r.enter(block.Taken, edge, round)
		}
		if s.assume(&r.sets, last, false, r.mode) || !r.thorough {
			r.enter(block.Next, s, round)
		}
	case block.Next != code.NoBlock || block.Taken != code.NoBlock:
		r.enter(max(block.Next, block.Taken), s, round)
	case r.exit == nil:
		r.exit = r.newEntry(s)
	default:
		r.exit.absorb(&r.sets, s, false)
	}
}

// enter merges a state into a block's entry, and queues the block if that is news.
func (r *run) enter(id code.BlockID, s *state, round uint64) {
	block := &r.graph.Blocks[id]
	r.spend(entryCost + len(s.cells))
	var e *entry
	if r.thorough {
		if !block.InLoop || len(r.entries[id]) >= maxUnrolled {
			round = 0
		} else if block.LoopHead {
			round = s.signature()
		}
		e = r.rounds[entryKey{id, round}]
	} else if len(r.entries[id]) > 0 {
		e = r.entries[id][0]
	}
	if e == nil {
		e = r.addEntry(id, s, round)
	} else if !e.absorb(&r.sets, s, block.LoopHead && e.visits >= widenAfter) {
		return
	}
	if !e.queued {
		e.queued = true
		r.queues[id] = append(r.queues[id], e)
		r.nextRank = min(r.nextRank, block.Rank)
	}
}

func (r *run) addEntry(id code.BlockID, s *state, round uint64) *entry {
	e := r.newEntry(s)
	e.round = round
	r.entries[id] = append(r.entries[id], e)
	if r.thorough {
		if r.rounds == nil {
			r.rounds = map[entryKey]*entry{}
		}
		r.rounds[entryKey{id, round}] = e
	}
	return e
}

func (r *run) finish() []Access {
	count := 0
	for _, entries := range r.entries {
		for _, e := range entries {
			count += e.logged[1] - e.logged[0]
		}
	}
	accesses := make([]Access, 0, count)
	for _, entries := range r.entries {
		for _, e := range entries {
			accesses = append(accesses, r.log[e.logged[0]:e.logged[1]]...)
		}
		r.spare = append(r.spare, entries...)
	}
	return accesses
}
