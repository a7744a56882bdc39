package frames

import (
	"cmp"
	"slices"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
)

// TailCall is a call of bpf_tail_call.
type TailCall struct {
	At code.Index
	flow.Jump
	// Programs holds the numbers of the programs that make the call with these operands, or is nil for all.
	Programs []int
}

func (c TailCall) isVague() bool { return c.AnyMap || c.Indexes == nil }

func (c TailCall) sameOperands(other TailCall) bool {
	return c.At == other.At && c.AnyMap == other.AnyMap &&
		slices.Equal(c.Maps, other.Maps) && slices.Equal(c.Indexes, other.Indexes)
}

// tailCallsOf returns the tail calls that a run met in one function, in order.
func tailCallsOf(function *code.Function, outcome *flow.Outcome) []TailCall {
	var calls []TailCall
	for where, jump := range outcome.Jumps {
		if where.Function == function.Number {
			jump.Indexes = slices.Compact(slices.Sorted(slices.Values(jump.Indexes)))
			calls = append(calls, TailCall{At: where.At, Jump: jump})
		}
	}
	slices.SortFunc(calls, func(a, b TailCall) int { return cmp.Compare(a.At, b.At) })
	return calls
}

// loadsIndex reports whether the code that runs into a tail call takes its index straight from memory other than the
// frame. It can then be any, whatever other paths give.
func loadsIndex(function *code.Function, call code.Index) bool {
	for at := call - 1; at >= 0 && !function.At(at).Class().IsJump(); at-- {
		insn := function.At(at)
		if insn.Dst() == asm.R3 && !insn.Class().IsStore() {
			return insn.Class() == asm.LdXClass && insn.Src() != asm.R10
		}
	}
	return false
}

// ResolveTailCalls finds the map and the index that each program hands to a static function that tail-calls.
func ResolveTailCalls(source *code.Object, object *model.Object, interpreter *flow.Interpreter, results []Result) {
	isWrapper := func(i int) bool {
		return !source.Functions[i].Global && slices.ContainsFunc(results[i].TailCalls, TailCall.isVague)
	}
	if !slices.ContainsFunc(source.Functions, func(f *code.Function) bool { return isWrapper(f.Number) }) {
		return
	}
	calls, resolved := NewCalls(source, object), map[int][]TailCall{}
	// Other entrances are shared between programs, so what they lead to stays as it is.
	var unresolved []int
	entered := enteredFromOutside(source)
	for i, leads := range calls.LeadTo(isWrapper) {
		function := source.Functions[i]
		switch {
		case !leads || calls.Callers[i] > 0 && !entered[i]:
			continue
		case !function.IsProgram() || calls.Callers[i] > 0 || isWrapper(i):
			unresolved = append(unresolved, i)
			continue
		}
		outcome := interpreter.Run(function, flow.Request{Mode: flow.WithArguments})
		if outcome.Incomplete {
			unresolved = append(unresolved, i)
		}
		for _, wrapper := range calls.Reached(i) {
			if isWrapper(wrapper) {
				resolved[wrapper] = addProgram(resolved[wrapper], tailCallsOf(source.Functions[wrapper], outcome), i)
			}
		}
	}
	for _, open := range calls.Reached(unresolved...) {
		delete(resolved, open)
	}
	for wrapper, found := range resolved {
		if len(found) > 0 {
			slices.SortStableFunc(found, func(a, b TailCall) int { return cmp.Compare(a.At, b.At) })
			results[wrapper].TailCalls = found
		}
	}
}

// enteredFromOutside marks the functions that can run with arguments that no call instruction sets.
func enteredFromOutside(source *code.Object) []bool {
	entered := make([]bool, len(source.Functions))
	for i, function := range source.Functions {
		entered[i] = entered[i] || function.Global || function.IsProgram()
		for _, r := range function.References {
			if r.Kind == code.ToFunction && !function.At(r.At).IsCall() {
				entered[r.Target] = true
			}
		}
	}
	return entered
}

func addProgram(known, made []TailCall, program int) []TailCall {
	for _, call := range made {
		same := slices.IndexFunc(known, call.sameOperands)
		if same < 0 {
			same, known = len(known), append(known, call)
		}
		known[same].Programs = append(known[same].Programs, program)
	}
	return known
}
