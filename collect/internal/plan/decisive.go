package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// goals are, by function, the things whose being reached bears on an outcome. Each is any of some instructions.
type goals map[int][][]code.Index

// add makes one goal of the sites in each function.
func (g goals) add(sites ...flow.Site) {
	begun := map[int]bool{}
	for _, site := range sites {
		if !begun[site.Function] {
			begun[site.Function], g[site.Function] = true, append(g[site.Function], nil)
		}
		last := &g[site.Function][len(g[site.Function])-1]
		*last = append(*last, site.At)
	}
}

func (g goals) addJumps(s *sighting) { g.add(slices.Collect(maps.Keys(s.Jumps))...) }

// marks has a bit for each goal. Several goals may share a bit.
type marks uint64

// decisiveTests returns the tests of constants that decide whether a function reaches a goal, or a callee that matters.
//
// The kernel walks both edges of any other branch, so a block is sure to lead to a goal if either edge does,
// or for a test, if both do. Debug output that a constant guards is thus no reason to split it.
func (p *planner) decisiveTests(function int, s *sighting, g goals, matters func(callee int) bool) []constants.Test {
	trail, graph := s.Trails[function], p.alone[function].Graph
	if !slices.ContainsFunc(trail, func(t flow.Trail) bool { return t.Test != 0 }) {
		return nil
	}
	sure := make([]marks, len(trail))
	for n, goal := range g[function] {
		for _, at := range goal {
			sure[graph.BlockAt(at)] |= 1 << (n % 24)
		}
	}
	for block, callee := range p.liveCalls(function, trail) {
		if matters(callee) {
			sure[block] |= 1 << (24 + callee%32)
		}
	}
	for id := range trail {
		if trail[id].Schedules {
			sure[id] |= 1 << (56 + id%8)
		}
	}
	isTest := func(id code.BlockID) bool {
		t, b := &trail[id], &graph.Blocks[id]
		return t.Test != 0 && t.Next && t.Taken && !t.Forks && b.Next != code.NoBlock && b.Taken != code.NoBlock
	}
	dataflow.Settle(graph, dataflow.Backward, math.MaxInt, func(id code.BlockID) (changedHead bool) {
		block, passed := &graph.Blocks[id], &trail[id]
		var reach marks
		for next := range graph.Successors(id) {
			if passed.Reached && (passed.Next == passed.Taken || passed.Next == (next == block.Next)) {
				reach |= sure[next]
			}
		}
		if isTest(id) {
			reach = sure[block.Next] & sure[block.Taken]
		}
		changedHead = block.LoopHead && reach&^sure[id] != 0
		sure[id] |= reach
		return changedHead
	})
	var tests []constants.Test
	for _, id := range graph.Order {
		if b := &graph.Blocks[id]; isTest(id) && (sure[b.Next]^sure[b.Taken])&^sure[0] != 0 {
			tests = append(tests, s.Tests[trail[id].Test-1])
		}
	}
	return tests
}

// testsOf returns the tests of constants that can change an outcome's depth or faults.
func (p *planner) testsOf(e *entry, o *outcome, sightings []*sighting) (tests []constants.Test) {
	g := goals{}
	for _, function := range p.weighty(e, o) {
		for _, s := range sightings {
			if f := s.frames[function]; f != nil {
				g.add(f.deepest...)
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(o.faults), compareFaults) {
		if f := o.faults[key]; restsOnCode(&f, p.wanted()) {
			g.add(flow.Site{Function: int(key.owner), At: key.at}, siteOf(key.maker))
			tests = append(tests, p.testsOnPath(f.Path, sightings)...)
		}
	}
	for _, s := range sightings {
		if e.atRisk {
			g.addJumps(s)
		}
	}
	matters := map[int]bool{}
	for _, function := range e.reached {
		schedules := slices.ContainsFunc(p.object.Functions[function].Calls, isAsync)
		matters[function] = len(g[function]) > 0 || schedules ||
			slices.ContainsFunc(p.calls.callees[function], func(callee int) bool { return matters[callee] })
	}
	for _, s := range sightings {
		for _, function := range slices.Backward(e.reached) {
			tests = append(tests, p.decisiveTests(function, s, g, func(callee int) bool { return matters[callee] })...)
		}
	}
	return tests
}

// testsOnPath returns the tests of constants by which a fault parts from a safe access, such as one that picks a map.
func (p *planner) testsOnPath(path []model.Branch, sightings []*sighting) (tests []constants.Test) {
	for _, branch := range path {
		function, _ := p.calls.number(branch.Function)
		block := p.alone[function].Graph.BlockAt(branch.Instruction)
		for _, s := range sightings {
			if trail := s.Trails[function]; trail != nil && trail[block].Test != 0 {
				tests = append(tests, s.Tests[trail[block].Test-1])
			}
		}
	}
	return tests
}

// weighty returns the functions whose frames can decide a verdict: those of the heaviest chain, by either rounding.
// Where the other frames rest on constants, their most will do.
func (p *planner) weighty(e *entry, o *outcome) (functions []int) {
	for _, rounding := range [...]model.Bytes{32, 16} {
		weights, next := map[int]model.Bytes{}, map[int]int{}
		for _, function := range e.reached {
			next[function] = -1
			for _, callee := range p.calls.callees[function] {
				_, isWeighed := weights[callee] // Only a recursive one is not.
				if isWeighed && (next[function] < 0 || weights[callee] > weights[next[function]]) {
					next[function] = callee
				}
			}
			// The raw frame breaks ties, so that both roundings mostly agree.
			frame := o.functions[function].most(p.wanted())
			weights[function] = weights[next[function]] + max(frame.RoundUp(rounding), 2*rounding-32)<<16 + frame
		}
		o.weight = max(o.weight, weights[e.function]>>16)
		for function := e.function; function >= 0; function = next[function] {
			functions = append(functions, function)
		}
	}
	startsChain := func(call model.Call) bool { return call.Kind.StartsChain() }
	for _, function := range e.reached {
		if e.atRisk && p.calleeJumps(function) || slices.ContainsFunc(p.object.Functions[function].Calls, startsChain) {
			return e.reached
		}
	}
	slices.Sort(functions)
	return slices.Compact(functions)
}

func isAsync(call model.Call) bool { return call.Kind == model.CallAsync }
