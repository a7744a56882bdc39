package verifier

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/wording"
)

// graph is the part of an object's call graph that some programs reach. Callees come before their
// callers, so one pass in order settles any question about all paths.
type graph struct {
	functions functionIndex
	nodes     []node
	position  map[*model.Function]int
	// detached holds the functions that start a chain of their own, whichever helper is given their address.
	detached map[*model.Function]bool
	// weights caches the passes that hold for every program of the graph.
	weights map[weighing]*weights
}

type node struct {
	function *model.Function
	// callees run on top of the node's frame. Calls that close a cycle are left out.
	callees []int
	// reenters is the first callee that closes a cycle, or none.
	reenters int
	// callbacks start chains of their own.
	callbacks []int
	unknowns  []wording.Obstacle
	// calledBack says that some function of the graph hands this one to a helper that calls it at once.
	calledBack bool

	// recursive says that the node or something below it reenters.
	recursive bool
	// notable says that the node or something below it holds anything that a [reach] lists.
	notable bool
}

type functionIndex = map[model.FunctionID]*model.Function

// startsChain reports whether a call leaves its callee out of the caller's chain.
func (g *graph) startsChain(call *model.Call, callee *model.Function) bool {
	return call.Kind.StartsChain() || call.Kind == model.CallCallback && g.detached[callee]
}

func newGraph(functions functionIndex, detached map[*model.Function]bool, entries ...*model.Function) *graph {
	g := &graph{functions: functions, detached: detached, weights: map[weighing]*weights{}}
	roots := slices.Clone(entries)
	sorted := newSorter(func(caller *model.Function) (callees []*model.Function) {
		for i := range caller.Calls {
			call := &caller.Calls[i]
			switch callee := functions[call.Callee]; {
			case callee == nil:
			case g.startsChain(call, callee):
				roots = append(roots, callee)
			default:
				callees = append(callees, callee)
			}
		}
		return callees
	})
	for ; len(roots) > 0; roots = roots[1:] {
		sorted.add(roots[0])
	}

	g.nodes, g.position = make([]node, len(sorted.order)), sorted.position
	for at, function := range sorted.order {
		g.link(at, function)
	}
	return g
}

func (g *graph) link(at int, function *model.Function) {
	n := &g.nodes[at]
	n.function, n.reenters, n.unknowns = function, none, unknownsOf(function)
	for i := range function.Calls {
		call := &function.Calls[i]
		target := g.functions[call.Callee]
		callee, found := g.position[target]
		if found && call.Kind == model.CallCallback {
			g.nodes[callee].calledBack = true
		}
		switch {
		case !found:
			lacking := obstacle(model.UnknownCallee, function)
			lacking.Callee = call.Callee
			n.unknowns = append(n.unknowns, lacking)
		case g.startsChain(call, target):
			n.callbacks = append(n.callbacks, callee)
		case callee < at:
			n.callees = append(n.callees, callee)
			n.recursive = n.recursive || g.nodes[callee].recursive
			n.notable = n.notable || g.nodes[callee].notable
		case n.reenters == none:
			n.reenters, n.recursive = callee, true
		}
	}
	n.notable = n.notable || function.StackArguments || len(n.unknowns)+len(n.callbacks)+len(function.TailCalls) > 0
}

func obstacle(kind model.UnknownKind, function *model.Function) wording.Obstacle {
	return wording.Obstacle{Unknown: model.Unknown{Kind: kind}, Function: function}
}

// unknownsOf gives each of a function's reasons once.
func unknownsOf(function *model.Function) []wording.Obstacle {
	if function.FullFrame == model.UnknownFrame && len(function.Unknowns) == 0 {
		return []wording.Obstacle{obstacle(model.UnknownFrameSize, function)}
	}
	var all []wording.Obstacle
	places := map[string]int{}
	for _, u := range function.Unknowns {
		if _, seen := places[u.Reason]; !seen {
			places[u.Reason], all = len(all), append(all, wording.Obstacle{Unknown: u, Function: function})
		}
		all[places[u.Reason]].Kernels |= cmp.Or(u.Kernels, dialect.All)
	}
	return all
}

// reach is what one program can get to, whatever the kernel.
type reach struct {
	*graph
	// roots start chains: first the program, then the callbacks that it reaches.
	roots []int
	// notable holds the notable nodes that the roots reach, callers first.
	notable   []int
	tailCalls bool
	recursive bool
}

// reach walks only towards notable nodes, so a program that has none costs nothing here.
func (g *graph) reach(program *model.Function) *reach {
	r := &reach{graph: g}
	isRoot, seen := map[int]bool{}, map[int]bool{}
	var pending []int
	visit := func(at int) {
		if g.nodes[at].notable && !seen[at] {
			seen[at] = true
			pending = append(pending, at)
		}
	}
	addRoot := func(at int) {
		if !isRoot[at] {
			isRoot[at] = true
			r.roots = append(r.roots, at)
			r.recursive = r.recursive || g.nodes[at].recursive
			visit(at)
		}
	}
	addRoot(g.position[program])
	for ; len(pending) > 0; pending = pending[1:] {
		n := &g.nodes[pending[0]]
		r.tailCalls = r.tailCalls || len(n.function.TailCalls) > 0
		for _, callee := range n.callees {
			visit(callee)
		}
		for _, callback := range n.callbacks {
			addRoot(callback)
		}
	}
	r.notable = slices.Sorted(maps.Keys(seen))
	slices.Reverse(r.notable)
	return r
}

// unknowns lists why the program's depth cannot be bounded.
func (r *reach) unknowns() []wording.Obstacle {
	var all []wording.Obstacle
	for _, at := range r.notable {
		all = append(all, r.nodes[at].unknowns...)
	}
	if r.recursive {
		all = append(all, obstacle(model.UnknownRecursion, nil))
	}
	return all
}

// belowCallbacks marks what the program's callbacks reach, themselves included.
func (r *reach) belowCallbacks() []bool {
	below := make([]bool, len(r.nodes))
	for _, at := range r.notable {
		for _, callback := range r.nodes[at].callbacks {
			below[callback] = true
		}
	}
	for at, n := range slices.Backward(r.nodes) {
		for _, callee := range n.callees {
			below[callee] = below[callee] || below[at]
		}
	}
	return below
}

// cycle returns a path from a root that ends by entering one of its functions again. The graph must be
// the program's own: then the first recursive callee of each node is the way that the sort went.
func (r *reach) cycle() []int {
	first := func(among []int) int {
		return among[slices.IndexFunc(among, func(at int) bool { return r.nodes[at].recursive })]
	}
	path := []int{first(r.roots)}
	for {
		n := &r.nodes[path[len(path)-1]]
		if n.reenters != none {
			return append(path, n.reenters)
		}
		path = append(path, first(n.callees))
	}
}

// routes returns a function that gives a shortest path to a function, or the program alone if it does not reach that.
func (r *reach) routes() func(model.FunctionID) []int {
	caller := map[int]int{}
	for _, root := range r.roots {
		caller[root] = none
	}
	for pending := slices.Clone(r.roots); len(pending) > 0; pending = pending[1:] {
		for _, callee := range r.nodes[pending[0]].callees {
			if _, seen := caller[callee]; !seen {
				caller[callee], pending = pending[0], append(pending, callee)
			}
		}
	}
	return func(function model.FunctionID) (path []int) {
		at, inGraph := r.position[r.functions[function]]
		if _, reached := caller[at]; !inGraph || !reached {
			at = r.roots[0]
		}
		for ; at != none; at = caller[at] {
			path = append(path, at)
		}
		slices.Reverse(path)
		return path
	}
}
