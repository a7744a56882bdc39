package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// narrowByCallers bounds the indexes that a static function is given, by following every way into it.
func (o *object) narrowByCallers(results []Result) {
	var loose []int
	for i := range results {
		if results[i].loose && !o.Functions[i].Global {
			loose = append(loose, i)
		}
	}
	if len(loose) == 0 {
		return
	}
	callers, callees := make([][]int, len(results)), make([][]int, len(results))
	// An entrance can be entered with arguments that no call instruction sets.
	entrance := make([]bool, len(results))
	for caller, function := range o.Functions {
		entrance[caller] = entrance[caller] || function.Global
		for _, r := range function.References {
			if r.Kind == code.ToFunction {
				callers[r.Target], callees[caller] = append(callers[r.Target], caller), append(callees[caller], r.Target)
				entrance[r.Target] = entrance[r.Target] || !function.At(r.At).IsCall()
			}
		}
	}

	ranges, p := map[site]extent{}, &pool{}
	var failed []int
	for i, leadsThere := range reachable(loose, callers) {
		if !leadsThere || (!entrance[i] && len(callers[i]) > 0) {
			continue
		}
		thorough, _ := o.analyze(o.Functions[i], p, true)
		if thorough.incomplete {
			failed = append(failed, i)
		}
		for where, found := range thorough.ranges {
			extend(ranges, where, found)
		}
	}
	unfinished := reachable(failed, callees)
	for _, i := range loose {
		if !unfinished[i] {
			results[i].narrow(o.Functions[i], ranges)
		}
	}
}

// reachable marks the nodes that some path of edges, perhaps empty, leads to from the starts.
func reachable(starts []int, edges [][]int) []bool {
	reached := make([]bool, len(edges))
	for pending := append([]int(nil), starts...); len(pending) > 0; {
		node := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !reached[node] {
			reached[node] = true
			pending = append(pending, edges[node]...)
		}
	}
	return reached
}
