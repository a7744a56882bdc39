package dataflow

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// randomGraph keeps its blocks in their own order, which the solver must cope with as with any other.
func randomGraph(random *rand.Rand) *code.Graph {
	count := 1 + random.IntN(12)
	g := &code.Graph{Blocks: make([]code.Block, count)}
	for id := range code.BlockID(count) {
		b := &g.Blocks[id]
		b.Rank, b.Next, b.Taken = int32(id), code.NoBlock, code.NoBlock
		if int(id)+1 < count && random.IntN(5) > 0 {
			b.Next = id + 1
		}
		if random.IntN(2) == 0 {
			b.Taken = code.BlockID(random.IntN(count))
			g.Blocks[b.Taken].LoopHead = g.Blocks[b.Taken].LoopHead || b.Taken <= id
			for inside := b.Taken; inside <= id; inside++ {
				g.Blocks[inside].InLoop = true
			}
		}
		g.Order = append(g.Order, id)
	}
	return g
}

func randomSet(set Set, facts int, random *rand.Rand) {
	for fact := range facts {
		if random.IntN(4) == 0 {
			set.Add(fact, fact+1)
		}
	}
}

// search answers for one fact and one block by walking paths: the fact holds if some path brings it.
func search(p *Problem, fact int, block code.BlockID) bool {
	successors := func(id code.BlockID) []code.BlockID { return slices.Collect(p.Graph.Successors(id)) }
	seen := map[code.BlockID]bool{}
	var through, into func(code.BlockID) bool
	through = func(id code.BlockID) bool {
		return p.Gen.Of(id).Has(fact) || !p.Kill.Of(id).Has(fact) && into(id)
	}
	into = func(id code.BlockID) bool {
		if seen[id] {
			return false
		}
		seen[id] = true
		sources := successors(id)
		if p.Direction == Forward {
			sources = slices.DeleteFunc(slices.Clone(p.Graph.Order), func(from code.BlockID) bool {
				return !slices.Contains(successors(from), id)
			})
		}
		return slices.ContainsFunc(sources, through)
	}
	if p.Direction == Forward {
		return into(block)
	}
	return through(block)
}

func randomProblem(seed uint64, direction Direction, facts int) *Problem {
	random := rand.New(rand.NewPCG(seed, 1))
	g := randomGraph(random)
	p := &Problem{Graph: g, Direction: direction, Facts: facts}
	p.Gen, p.Kill = NewSets(g, facts), NewSets(g, facts)
	for _, id := range g.Order {
		randomSet(p.Gen.Of(id), facts, random)
		randomSet(p.Kill.Of(id), facts, random)
	}
	return p
}

func TestSolutionsAgreeWithWalkingPaths(t *testing.T) {
	for seed := range uint64(200) {
		p := randomProblem(seed, Direction(seed%2), 70)
		starts, ok := p.Solve()
		if !ok {
			t.Fatalf("seed %d: the solver gave up", seed)
		}
		for _, id := range p.Graph.Order {
			for fact := range p.Facts {
				if got, want := starts.Of(id).Has(fact), search(p, fact, id); got != want {
					t.Fatalf("seed %d: fact %d at block %d is %t, want %t", seed, fact, id, got, want)
				}
			}
		}
	}
}

func TestLiveAgreesWithWalkingPaths(t *testing.T) {
	for seed := range uint64(200) {
		p := randomProblem(seed, Backward, Places)
		var effects []Effect
		for _, id := range p.Graph.Order {
			effects = append(effects, Effect{Reads: p.Gen.Of(id)[0], Replaces: p.Kill.Of(id)[0]})
		}
		Live(p.Graph, effects)
		for _, id := range p.Graph.Order {
			for place := range Places {
				if got, want := effects[id].Reads>>place&1 != 0, search(p, place, id); got != want {
					t.Fatalf("seed %d: place %d at block %d is live: %t, want %t", seed, place, id, got, want)
				}
			}
		}
	}
}

func TestSetsCrossWords(t *testing.T) {
	set := NewSet(130)
	set.Add(62, 130)
	set.Remove(65, 128)
	if got, want := slices.Collect(set.All()), []int{62, 63, 64, 128, 129}; !slices.Equal(got, want) {
		t.Errorf("the set holds %v, want %v", got, want)
	}
}
