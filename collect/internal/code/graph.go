package code

import (
	"iter"
	"slices"

	"github.com/bpfstack/bpfstack/model/insn"
)

// BlockID is a place in [Graph.Blocks].
type BlockID int32

// NoBlock stands where control does not go on, or leaves the function's code.
const NoBlock BlockID = -1

// Block is a run of instructions that is entered at its start and left at its end.
type Block struct {
	Start, End Index
	// Next is reached by falling through, and Taken by the jump that ends the block.
	Next, Taken BlockID
	// indirect says that the block ends in a jump to one of [Graph.TableTargets].
	indirect bool
	// Root says that control starts here: at the function's entry, or in code that nothing reaches.
	Root bool
	// LoopHead says that an edge comes here from a block that is not earlier in [Graph.Order].
	LoopHead bool
	// InLoop is set for every block of a loop, and for others that [Graph.Order] puts between them.
	InLoop bool
	// Rank is the block's place in [Graph.Order].
	Rank int32
}

// Graph is the control flow of a function.
type Graph struct {
	// Blocks are in the order of their instructions.
	Blocks []Block
	// Order is a reverse postorder: loops aside, a block comes after all that lead to it.
	Order        []BlockID
	TableTargets []BlockID

	// blockAt is by instruction.
	blockAt []BlockID
}

// Successors yields the blocks that control can reach from the end of one.
func (g *Graph) Successors(id BlockID) iter.Seq[BlockID] {
	return func(yield func(BlockID) bool) {
		b := &g.Blocks[id]
		if b.Next != NoBlock && !yield(b.Next) || b.Taken != NoBlock && !yield(b.Taken) {
			return
		}
		if b.indirect {
			slices.Values(g.TableTargets)(yield)
		}
	}
}

// BlockAt returns the block that holds an instruction.
func (g *Graph) BlockAt(at Index) BlockID {
	if len(g.Blocks) == 0 {
		return 0
	}
	return g.blockAt[min(max(int(at), 0), len(g.blockAt)-1)]
}

// jump describes the instruction that ends a block.
type jump struct {
	target                         int64
	direct, indirect, fallsThrough bool
}

// jumpAt says where control goes from an instruction.
func (f *Function) jumpAt(at Index) jump {
	i := f.Insn(at)
	switch kind := i.Kind(); kind {
	case insn.Exit:
		return jump{}
	case insn.JumpRegister:
		return jump{indirect: true}
	case insn.Jump, insn.Branch, insn.MayGoto:
		return jump{target: int64(at) + 1 + i.Distance(), direct: true, fallsThrough: kind != insn.Jump}
	default:
		return jump{fallsThrough: true}
	}
}

func (f *Function) holds(target int64) bool { return target >= 0 && target < int64(f.Len()) }

// leaders marks the instructions that start a block.
func (f *Function) leaders() []bool {
	leads := make([]bool, f.Len()+1)
	leads[0] = true
	for _, target := range f.tableTargets {
		leads[target] = true
	}
	for at := range f.Len() {
		if !f.Insn(at).EndsBlock() {
			continue
		}
		leads[at+1] = true
		if j := f.jumpAt(at); j.direct && f.holds(j.target) {
			leads[j.target] = true
		}
	}
	return leads
}

// maxTableEdges bounds a function's indirect jumps times their targets. Beyond it they lead nowhere that is known.
const maxTableEdges = 1 << 20

// Graph works out the function's control flow.
func (f *Function) Graph() *Graph {
	if f.Len() == 0 {
		return &Graph{}
	}
	g, leads := &Graph{blockAt: make([]BlockID, f.Len())}, f.leaders()
	for at := range f.Len() {
		if leads[at] {
			g.Blocks = append(g.Blocks, Block{Start: at, Next: NoBlock, Taken: NoBlock})
		}
		last := BlockID(len(g.Blocks) - 1)
		g.blockAt[at], g.Blocks[last].End = last, at+1
	}
	tableTargets := f.tableTargets
	tableEdges := 0
	for i := range g.Blocks {
		b := &g.Blocks[i]
		j := f.jumpAt(b.End - 1)
		if j.fallsThrough && b.End < f.Len() {
			b.Next = BlockID(i + 1)
		}
		if j.direct && f.holds(j.target) {
			b.Taken = g.BlockAt(Index(j.target))
		}
		b.indirect = j.indirect
		if b.indirect {
			tableEdges += len(tableTargets)
		}
	}
	if tableEdges > maxTableEdges {
		tableTargets = nil
	}
	for _, target := range tableTargets {
		g.TableTargets = append(g.TableTargets, g.BlockAt(target))
	}
	g.sort()
	return g
}

// successor returns the block's nth successor, which may be NoBlock, and whether there is an nth.
func (g *Graph) successor(id BlockID, n int32) (BlockID, bool) {
	switch b := &g.Blocks[id]; {
	case n == 0:
		return b.Taken, true
	case n == 1:
		return b.Next, true
	case b.indirect && int(n)-2 < len(g.TableTargets):
		return g.TableTargets[n-2], true
	}
	return NoBlock, false
}

func (g *Graph) sort() {
	const unseen, open, closed = 0, 1, 2
	type visit struct {
		block BlockID
		next  int32
	}
	marks := make([]uint8, len(g.Blocks))
	g.Order = make([]BlockID, 0, len(g.Blocks))
	var path []visit
	for root := range BlockID(len(g.Blocks)) {
		if marks[root] != unseen {
			continue
		}
		g.Blocks[root].Root, marks[root] = true, open
		path = append(path, visit{block: root})
		for len(path) > 0 {
			top := &path[len(path)-1]
			next, more := g.successor(top.block, top.next)
			top.next++
			switch {
			case !more:
				marks[top.block] = closed
				g.Order = append(g.Order, top.block)
				path = path[:len(path)-1]
			case next == NoBlock:
			case marks[next] == open:
				g.Blocks[next].LoopHead = true
			case marks[next] == unseen:
				marks[next] = open
				path = append(path, visit{block: next})
			}
		}
	}
	slices.Reverse(g.Order)
	for rank, id := range g.Order {
		g.Blocks[id].Rank = int32(rank)
	}
	g.markLoops()
}

func (g *Graph) markLoops() {
	earliestHead := int32(len(g.Blocks))
	for _, id := range slices.Backward(g.Order) {
		for next := range g.Successors(id) {
			earliestHead = min(earliestHead, g.Blocks[next].Rank)
		}
		g.Blocks[id].InLoop = earliestHead <= g.Blocks[id].Rank
	}
}
