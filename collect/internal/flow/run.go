package flow

import (
	"slices"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
)

// progress is what a run holds for one block.
type progress struct {
	// first is the entry of round 0, and queued leads to those that await a visit.
	first, queued *entry
	entries       int32
	// accesses counts those of the block's visits, and then says where they go in the result.
	accesses int32
}

// visit is a pass through a block, with the part of the log that it wrote.
type visit struct {
	block      code.BlockID
	start, end int32
	// depth stands for the accesses that [run.foldPlainAccesses] has taken out.
	depth  int32
	doomed bool
}

// run interprets one function from one starting state until nothing changes.
type run struct {
	*analysis
	function *code.Function
	graph    *code.Graph
	needed   *needed
	*tables
	// nextRank is the earliest block that may have work queued.
	nextRank int32
	// held lists the entries of loops, which are needed until the run is past the loop.
	held []entryKey
	// pastLoop says that a loop has been visited since held was last cleared.
	pastLoop bool
	exit     *entry
	// forks says that the function returns different things on different paths.
	forks bool
	// testedArguments has a bit for each argument that a branch has narrowed.
	testedArguments uint8
	callbacks       map[int]CallbackUse
	record          *Record
	patched         dataflow.Set
	sight           sight
	// ended says that the path goes no further than the current instruction.
	ended bool
	// block and at are being interpreted.
	block code.BlockID
	at    code.Index
}

// interpret runs a function. It returns the accesses in the order of their blocks.
func (a *analysis) interpret(function *code.Function, start *state, sees sight) (*run, []Access) {
	graph := a.Graph(function)
	r := &run{
		analysis: a, function: function, graph: graph, tables: a.tablesFor(len(a.active), len(graph.Blocks)),
		patched: a.patchedIn()[function.Number], needed: a.needs[function.Number](), sight: sees,
	}
	if a.Mode.prunes() || len(a.active) == 0 && a.constants.IsReadBy(function) {
		r.record = a.recordOf(function, graph)
	}
	if sees.sees && sees.region == ownFrame {
		a.ownerRun = r
	}
	logged := len(a.log)
	a.active = append(a.active, function)
	r.solve(start)
	a.active = a.active[:len(a.active)-1]
	if r.record != nil {
		r.recordAccesses()
	}
	// Only a quick run reports the accesses of the function that it starts with.
	accesses := r.gather(len(a.active) == 0 && a.Mode.isQuick())
	a.log = a.log[:logged]
	return r, accesses
}

func (r *run) solve(start *state) {
	for id := range code.BlockID(len(r.graph.Blocks)) {
		if id == 0 {
			r.enter(id, r.newEntry(start), 0)
		} else if r.graph.Blocks[id].Root && !r.Mode.prunes() {
			// Code that nothing reaches is read as if it were entered with nothing known.
			blank := r.newEntry(start)
			blank.reset()
			r.enter(id, blank, 0)
		}
	}
	r.nextRank = 0
	for int(r.nextRank) < len(r.graph.Order) && r.spend(1) && !r.found {
		id := r.graph.Order[r.nextRank]
		e := r.blocks[id].queued
		if e == nil {
			r.nextRank++
			continue
		}
		r.blocks[id].queued, e.queued = e.nextQueued, false
		if r.graph.Blocks[id].InLoop {
			r.pastLoop = true
			r.visit(id, &e.visiting, r.newEntry(&e.state))
			continue
		}
		// All that leads here has been visited, so the entry can be used up, and earlier loops are done.
		r.releaseBefore(r.nextRank)
		r.removeEntry(entryKey{e.round, id})
		r.visit(id, &e.visiting, e)
	}
	r.releaseBefore(int32(len(r.graph.Blocks)))
}

// visit takes a state through a block, and hands it on to its successors.
func (r *run) visit(id code.BlockID, v *visiting, s *entry) {
	if v.visits == 0 {
		v.visit = len(r.visits)
		r.visits = append(r.visits, visit{block: id})
	}
	v.visits++
	r.makeRoomInLog()
	block, start := &r.graph.Blocks[id], len(r.log)
	r.block, r.ended = id, false
	r.execute(block, &s.state)
	var depth int32
	if r.Mode.prunes() {
		depth = r.foldPlainAccesses(start)
	}
	r.visits[v.visit] = visit{id, int32(start), int32(len(r.log)), depth, s.doomed}
	if r.Hasty {
		r.seek(r.log[start:])
	} else if r.Mode == Rough && len(r.active) == 1 && needRanges(r.log[start:]) {
		r.found, r.NeedsRanges = true, true
	}
	if r.ended {
		r.release(s)
	} else {
		r.leave(block, s, v.round)
	}
}

func needRanges(accesses []Access) bool {
	for i := range accesses {
		if a := &accesses[i]; a.Indexed || a.Open && a.Sized || a.Wild {
			return true
		}
	}
	return false
}

func (r *run) seek(accesses []Access) {
	for i := range accesses {
		if a := &accesses[i]; a.Sure && a.region == ownFrame && a.IsSuspect() {
			r.unconfirmed = slices.DeleteFunc(r.unconfirmed, func(o Origin) bool { return o == a.Origin })
		}
	}
	if len(r.unconfirmed) == 0 {
		r.found, r.Incomplete = true, true
	}
}

// leave hands the state at the end of a block on to its successors.
func (r *run) leave(block *code.Block, s *entry, round uint64) {
	switch {
	case block.Indirect:
		for _, target := range r.graph.TableTargets {
			r.enter(target, r.newEntry(&s.state), round)
		}
		r.release(s)
	case block.Next != code.NoBlock && block.Taken != code.NoBlock:
		r.branch(block, s, round)
	case block.Next != code.NoBlock || block.Taken != code.NoBlock:
		r.enter(max(block.Next, block.Taken), s, round)
	default:
		r.finish(&s.state)
		r.release(s)
	}
}

func (r *run) branch(block *code.Block, s *entry, round uint64) {
	last := r.function.At(block.End - 1)
	dst, src := s.registers[last.Dst()], s.operand(last)
	if r.Mode == Rough && (dst.isUnknown() || src.isUnknown()) {
		r.noteEdges(true, true)
		r.enter(block.Taken, r.newEntry(&s.state), round)
		r.enter(block.Next, s, round)
		return
	}
	edge, taken, next := r.fork(s, last, &dst, &src)
	if r.record != nil && taken && next {
		r.noteTest(last, dst, src)
	}
	r.noteEdges(taken, next)
	r.takeEdge(block.Taken, edge, taken, round)
	r.takeEdge(block.Next, s, next, round)
}

// takeEdge follows an edge that the kernel can rule out only in a run that prunes nothing.
func (r *run) takeEdge(to code.BlockID, s *entry, possible bool, round uint64) {
	if !possible && r.Mode.prunes() {
		r.release(s)
		return
	}
	s.doomed = s.doomed || !possible
	r.enter(to, s, round)
}

func (r *run) noteEdges(taken, next bool) {
	if r.record != nil {
		record := &r.record.Blocks[r.block]
		record.Taken, record.Next = record.Taken || taken, record.Next || next
	}
}

// finish merges what a caller sees of a state into the function's exit.
func (r *run) finish(s *state) {
	returned := r.unlinked(s.registers[asm.R0])
	r.ReturnsConstants = r.ReturnsConstants || r.tellsOfConstants(returned)
	s.overwrite(ownFrame, -farOffset-cellSize, farOffset+cellSize)
	if r.exit == nil {
		r.exit = r.newEntry(s)
		r.exit.registers[asm.R0] = returned
		return
	}
	earlier := r.exit.registers[asm.R0]
	r.forks = r.forks || earlier != returned
	r.exit.blurred = r.exit.absorb(s, 0, merger{sets: r.sets}) || r.exit.blurred || s.blurred
	r.exit.registers[asm.R0] = r.sets.join(earlier, returned)
}

// gather copies the accesses of the latest visits out of the log: those to the function's own frame
// in the order of their blocks, or else those to its callers'.
func (r *run) gather(own bool) []Access {
	if !own {
		var outer []Access
		for _, v := range r.visits {
			for i := v.start; i < v.end; i++ {
				if r.log[i].region != ownFrame {
					outer = append(outer, r.log[i])
				}
			}
		}
		return outer
	}
	for _, v := range r.visits {
		r.blocks[v.block].accesses += v.end - v.start
	}
	total := int32(0)
	for i := range r.blocks {
		r.blocks[i].accesses, total = total, total+r.blocks[i].accesses
	}
	accesses := r.Spare
	if cap(accesses) < int(total) {
		accesses = r.slabs.accesses.Take(int(total))
	}
	accesses = accesses[:total]
	for _, v := range r.visits {
		next := &r.blocks[v.block].accesses
		*next += int32(copy(accesses[*next:], r.log[v.start:v.end]))
	}
	return accesses
}
