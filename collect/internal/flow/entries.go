package flow

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

const (
	// widenAfter is how often a loop head is visited before its bounds are widened.
	widenAfter = 3
	// dropAfter is the same for a rough run. By then a flag has settled, and what still changes is a counter.
	dropAfter = 2
	// maxUnrolled is how many rounds of a loop are kept apart: a byte at a time through 2048.
	maxUnrolled = 2100
	// So many states are kept apart in a block outside loops, the fewer the longer the function is.
	fewestPaths, mostPaths, pathsTimesLength = 2, 32, 1 << 13
)

// entry is the state on entering a block. A block has one, or where loops are unrolled, one for each round.
type entry struct {
	state
	visiting
}

type visiting struct {
	round  uint64
	visits int
	queued bool
	// nextQueued links the entries of one block that await a visit.
	nextQueued *entry
	// visit is the place in [run.visits] of the latest, which covers the earlier ones.
	visit int
}

// entryKey has its fields in the order that leaves no gap, so that it is hashed in one piece.
type entryKey struct {
	round uint64
	block code.BlockID
}

// enter makes a state a block's entry or merges it into that, and queues the block if that is news.
// The state is no longer the caller's.
func (r *run) enter(id code.BlockID, s *entry, round uint64) {
	block, p := &r.graph.Blocks[id], &r.blocks[id]
	r.spend(entryCost + len(s.cells)/4)
	if r.sight.sees && r.sight.region == ownFrame {
		s.unwritten &= r.Watch.Awaited[id].Reads
		if s.unwritten == 0 && !r.Watch.Mispredicts {
			r.release(s)
			return
		}
	}
	if r.Mode.unrolls() {
		// What nothing reads must not tell rounds or paths apart.
		r.needed.dropSpills(r.sets, &s.state, id)
		s.forgetRegisters(allRegisters &^ r.needed.registers(id))
	}
	round = r.roundOf(id, &s.state, round)
	e := p.first
	if round != 0 {
		e = r.rounds[entryKey{round, id}]
	}
	if e == nil {
		e = s
		r.needed.dropSpills(r.sets, &e.state, id)
		r.addEntry(id, e, round)
	} else {
		changed := e.absorb(&s.state, r.needed.registers(id), merger{sets: r.sets, manner: r.mannerAt(block, e.visits)})
		r.release(s)
		if !changed {
			return
		}
		e.blurred = true
	}
	if !e.queued {
		e.queued, e.nextQueued, p.queued = true, p.queued, e
		r.nextRank = min(r.nextRank, block.Rank)
	}
}

func (r *run) mannerAt(block *code.Block, visits int) manner {
	switch {
	case block.LoopHead && r.Mode == Rough && visits >= dropAfter:
		return dropping
	case block.LoopHead && visits >= widenAfter:
		return widening
	}
	return joining
}

// roundOf says which of a block's entries a state goes to, given the round that it comes from.
func (r *run) roundOf(id code.BlockID, s *state, from uint64) uint64 {
	block, entries := &r.graph.Blocks[id], int(r.blocks[id].entries)
	isSought := func(o Origin) bool {
		return int(o.Function) == r.function.Number && block.Start <= o.At && o.At < block.End
	}
	switch {
	case !r.Mode.prunes():
		return 0
	case r.Mode == Paths && !s.blurred && (entries < r.maxPaths || block.InLoop && entries < maxUnrolled),
		r.Mode == Paths && entries < 2*mostPaths && slices.ContainsFunc(r.Sought, isSought):
		return s.fingerprint()
	case r.sight.sees && !r.Watch.Mispredicts && entries < mostPaths:
		return s.unwritten
	case !r.Mode.unrolls() || !block.InLoop || entries >= maxUnrolled:
		return 0
	case block.LoopHead:
		return s.signature()
	}
	return from
}

func (r *run) addEntry(id code.BlockID, e *entry, round uint64) {
	e.visiting = visiting{round: round}
	r.blocks[id].entries++
	if r.graph.Blocks[id].InLoop {
		r.held = append(r.held, entryKey{round, id})
	}
	if round == 0 {
		r.blocks[id].first = e
		return
	}
	if r.rounds == nil {
		r.rounds = map[entryKey]*entry{}
	}
	r.rounds[entryKey{round, id}] = e
}

func (r *run) releaseBefore(rank int32) {
	if len(r.held) == 0 || !r.pastLoop && int(rank) < len(r.graph.Blocks) {
		return
	}
	r.pastLoop = false
	r.held = slices.DeleteFunc(r.held, func(key entryKey) bool {
		done := r.graph.Blocks[key.block].Rank < rank
		if done {
			r.release(r.removeEntry(key))
		}
		return done
	})
}

func (r *run) removeEntry(key entryKey) (removed *entry) {
	if p := &r.blocks[key.block]; key.round == 0 {
		removed, p.first = p.first, nil
		return removed
	}
	removed = r.rounds[key]
	delete(r.rounds, key)
	return removed
}
