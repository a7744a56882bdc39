package slots

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/plan"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// diamond has four blocks of ten instructions. The first branches to the second and third, which meet in the last.
func diamond() *code.Graph {
	return &code.Graph{
		Blocks: []code.Block{
			{Start: 0, End: 10, Next: 1, Taken: 2, Rank: 0},
			{Start: 10, End: 20, Next: code.NoBlock, Taken: 3, Rank: 1},
			{Start: 20, End: 30, Next: 3, Taken: code.NoBlock, Rank: 2},
			{Start: 30, End: 40, Next: code.NoBlock, Taken: code.NoBlock, Rank: 3},
		},
		Order: []code.BlockID{0, 1, 2, 3},
	}
}

func firstOfWeb(f *frame, n node) node {
	return node(slices.IndexFunc(f.touches, func(t touch) bool { return t.web == f.touches[n].web }))
}

func isHeld(f *frame, at code.Index) bool {
	return slices.ContainsFunc(f.webs, func(w *web) bool { return lifetime.Has(w.live, at) })
}

func TestWebsJoinReadsWithTheWritesThatReachThem(t *testing.T) {
	type use struct {
		at  code.Index
		use flow.Use
	}
	for name, test := range map[string]struct {
		uses []use
		// webs holds the first touch of each touch's web.
		webs []node
		held []model.Interval
	}{
		"a write on each branch": {
			[]use{{12, flow.Write}, {25, flow.Write}, {33, flow.Read}},
			[]node{0, 0, 0}, []model.Interval{{12, 20}, {25, 34}},
		},
		"one branch overwrites": {
			[]use{{2, flow.Write}, {15, flow.Write}, {33, flow.Read}},
			[]node{0, 0, 0}, []model.Interval{{2, 10}, {15, 34}},
		},
		"two values in turn": {
			[]use{{2, flow.Write}, {22, flow.Read}, {31, flow.Write}, {35, flow.Read}},
			[]node{0, 0, 2, 2}, []model.Interval{{2, 10}, {20, 23}, {31, 36}},
		},
		"a partial write keeps the old value": {
			[]use{{2, flow.Write}, {31, flow.MayWrite}, {35, flow.Read}},
			[]node{0, 0, 0}, []model.Interval{{2, 36}},
		},
		"a branch that never writes holds nothing": {
			[]use{{12, flow.Write}, {33, flow.Read}},
			[]node{0, 0}, []model.Interval{{12, 20}, {30, 34}},
		},
		"an address that escapes": {
			[]use{{31, flow.Write}, {32, flow.Escape}},
			[]node{0, 0}, []model.Interval{{31, 40}},
		},
	} {
		f := &frame{Input: Input{Flow: &plan.Function{Graph: diamond()}}}
		for _, u := range test.uses {
			access := &flow.Access{At: u.at, Use: u.use}
			f.touches = append(f.touches, touch{Access: access, span: span{-8, 0}, use: u.use})
		}
		if !f.joinWebs() {
			t.Fatalf("%s: not followed", name)
		}
		var webs []node
		for n := range node(len(f.touches)) {
			webs = append(webs, firstOfWeb(f, n))
		}
		if !slices.Equal(webs, test.webs) {
			t.Errorf("%s: the webs are %v, want %v", name, webs, test.webs)
		}
		for at := range code.Index(40) {
			if got, want := isHeld(f, at), lifetime.Has(test.held, at); got != want {
				t.Errorf("%s: held at %d is %t, want %t", name, at, got, want)
			}
		}
	}
}

const blockLength = 3

// randomGraph has loops, and a way to every block.
func randomGraph(random *rand.Rand) *code.Graph {
	graph, count := &code.Graph{}, 2+random.Int32N(10)
	for id := range code.BlockID(count) {
		start := code.Index(id) * blockLength
		block := code.Block{Start: start, End: start + blockLength, Next: id + 1, Taken: code.NoBlock, Rank: int32(id)}
		// The solver may take any block for the head of a loop.
		block.InLoop, block.LoopHead = true, true
		if random.IntN(4) > 0 {
			block.Taken = code.BlockID(random.Int32N(count))
		}
		leadsOn := slices.ContainsFunc(graph.Blocks, func(earlier code.Block) bool { return earlier.Taken == id+1 })
		if int32(id) == count-1 || leadsOn && random.IntN(2) == 0 {
			block.Next = code.NoBlock
		}
		graph.Blocks, graph.Order = append(graph.Blocks, block), append(graph.Order, id)
	}
	return graph
}

// readsAhead follows every path from an instruction up to its first write, and returns the reads on the way.
func readsAhead(graph *code.Graph, uses map[code.Index]flow.Use, from code.Index) (reads []code.Index) {
	seen := map[code.Index]bool{}
	for pending := []code.Index{from}; len(pending) > 0; pending = pending[1:] {
		at, block := pending[0], &graph.Blocks[pending[0]/blockLength]
		ahead := []code.Index{at + 1}
		if at+1 == block.End {
			ahead = nil
			for next := range graph.Successors(code.BlockID(at / blockLength)) {
				ahead = append(ahead, graph.Blocks[next].Start)
			}
		}
		for _, next := range ahead {
			use, touches := uses[next]
			if seen[next] || use == flow.Write {
				continue
			}
			seen[next], pending = true, append(pending, next)
			if touches {
				reads = append(reads, next)
			}
		}
	}
	return reads
}

func TestWebsAreWhatEveryPathGives(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 0))
		graph := randomGraph(random)
		f := &frame{Input: Input{Flow: &plan.Function{Graph: graph}}}
		length := code.Index(len(graph.Blocks)) * blockLength
		uses, nodes := map[code.Index]flow.Use{0: flow.Write}, map[code.Index]node{}
		for range len(graph.Blocks) {
			uses[1+code.Index(random.IntN(int(length)-1))] = []flow.Use{flow.Read, flow.Write}[random.IntN(2)]
		}
		for _, at := range slices.Sorted(maps.Keys(uses)) {
			access := &flow.Access{At: at, Use: uses[at]}
			nodes[at] = node(len(f.touches))
			f.touches = append(f.touches, touch{Access: access, span: span{-8, 0}, use: access.Use})
		}
		if !f.joinWebs() {
			t.Fatalf("seed %d: not followed", seed)
		}
		var want unionFind
		want.extend(len(f.touches))
		for at := range length {
			reads := readsAhead(graph, uses, at)
			n, touches := nodes[at]
			for i := 0; touches && i < len(reads); i++ {
				want.join(n, nodes[reads[i]])
			}
			if got := isHeld(f, at); got != (touches || len(reads) > 0) {
				t.Fatalf("seed %d: held at %d is %t, with the reads %v ahead", seed, at, got, reads)
			}
		}
		for n := range node(len(f.touches)) {
			if firstOfWeb(f, n) != want.root(n) {
				t.Fatalf("seed %d: touch %d is in web %d, want %d", seed, n, firstOfWeb(f, n), want.root(n))
			}
		}
	}
}
