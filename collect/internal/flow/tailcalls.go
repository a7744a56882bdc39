package flow

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// TailCall is a call of bpf_tail_call.
type TailCall struct {
	At code.Index
	// Maps holds numbers of maps. AnyMap says that it may also be another.
	Maps   []int
	AnyMap bool
	// Indexes is nil where the index is not one of a few.
	Indexes []uint32
	// Programs holds the numbers of the programs that make the call with these operands, or is nil for all.
	Programs []int
}

func (c TailCall) isVague() bool { return c.AnyMap || c.Indexes == nil }

func (c TailCall) sameOperands(other TailCall) bool {
	return c.At == other.At && c.AnyMap == other.AnyMap && slices.Equal(c.Maps, other.Maps) && slices.Equal(c.Indexes, other.Indexes)
}

// tailCallsOf returns the tail calls that the analysis met in one function, in order.
func (a *analysis) tailCallsOf(function *code.Function) []TailCall {
	var calls []TailCall
	for where := range a.tailCalls {
		if where.function == function.Number {
			calls = append(calls, a.tailCall(where))
		}
	}
	slices.SortFunc(calls, func(a, b TailCall) int { return cmp.Compare(a.At, b.At) })
	return calls
}

// tailCall says what the operands of a tail call may be.
func (a *analysis) tailCall(where site) TailCall {
	operands := a.tailCalls[where]
	call := TailCall{At: where.at}
	for _, table := range a.sets.members(operands.table) {
		if table.kind == mapRef {
			call.Maps = append(call.Maps, int(table.lo))
		} else {
			call.AnyMap = true
		}
	}
	for _, index := range a.sets.members(operands.index) {
		index = unsigned(a.sets.asScalar(index), 32)
		if index.hi-index.lo >= maxAlternatives {
			call.Indexes = nil
			return call
		}
		for n := index.lo; n <= index.hi; n++ {
			call.Indexes = append(call.Indexes, uint32(n))
		}
	}
	slices.Sort(call.Indexes)
	call.Indexes = slices.Compact(call.Indexes)
	return call
}

// resolveByPrograms finds the map and the index that each program hands to a static function that tail-calls.
func (o *object) resolveByPrograms(results []Result) {
	var wrappers []int
	for i := range results {
		if !o.Functions[i].Global && slices.ContainsFunc(results[i].TailCalls, TailCall.isVague) {
			wrappers = append(wrappers, i)
		}
	}
	if len(wrappers) == 0 {
		return
	}
	g, p := o.callGraph(), &pool{}
	resolved := map[int][]TailCall{}
	// Other entrances are shared between programs, so what they lead to stays as it is.
	var unresolved []int
	for _, i := range g.entrancesTo(wrappers) {
		if !o.Functions[i].IsProgram() || len(g.callers[i]) > 0 {
			unresolved = append(unresolved, i)
			continue
		}
		a, _ := o.analyze(o.Functions[i], p, mode{numbers: true})
		if a.incomplete {
			unresolved = append(unresolved, i)
		}
		for _, wrapper := range wrappers {
			for _, call := range a.tailCallsOf(o.Functions[wrapper]) {
				same := slices.IndexFunc(resolved[wrapper], call.sameOperands)
				if same < 0 {
					same, resolved[wrapper] = len(resolved[wrapper]), append(resolved[wrapper], call)
				}
				resolved[wrapper][same].Programs = append(resolved[wrapper][same].Programs, i)
			}
		}
	}
	open := reachable(unresolved, g.callees)
	for wrapper, calls := range resolved {
		if !open[wrapper] {
			slices.SortStableFunc(calls, func(a, b TailCall) int { return cmp.Compare(a.At, b.At) })
			results[wrapper].TailCalls = calls
		}
	}
}
