// Package loadings looks at each program as the kernel is given it: with its constants, by one loader, and with the
// arguments that its functions really get. That settles what package frames, which takes each function alone, cannot.
//
//   - A root is a function that the kernel verifies with nothing known: the program, a global function or a timer
//     callback. [explorer.verify] runs one in ever slower modes, until its frames and faults are clear.
//   - A pass joins the roots of a program for one era of the verifier, and an outcome joins the passes.
//   - [explorer.search] splits the constants' values until the outcome of each part rests on none of them. Each part
//     is a loading. Its figures hold for all its values, so a search that stops early only counts more.
//
// Programs whose stack no constant can change and have nothing loose or suspect in them,
// which is most, cost nothing here.
package loadings

import (
	"slices"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/frames"
	"github.com/bpfstack/bpfstack/collect/internal/parallel"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Input is an object whose functions have been measured one by one.
type Input struct {
	Code        *code.Object
	Interpreter *flow.Interpreter
	Constants   *constants.Table
	Values      *constants.Values
	// Results is by function. So are the first of Object's functions.
	Results []frames.Result
	Object  *model.Object
}

// explorer holds what the programs of an object share.
type explorer struct {
	Input
	calls *frames.Calls
	// loose, indexed and reads are by function.
	loose   []bool
	indexed []dataflow.Set
	reads   [][]unwrittenRead
	// quickTests holds the decisive tests that the quick run of each function has found.
	quickTests [][]constants.Test
	// otherUnknowns counts those that a function had before, which hold however it is loaded.
	otherUnknowns []int
	// verified caches a *verification by its [root].
	verified sync.Map
}

// entry is a program, or a function that nothing calls, with the ways to load it.
type entry struct {
	function int
	// program is nil for a function that is none.
	program *model.Program
	// atRisk is as [explorer.mayBeRejected] says.
	atRisk  bool
	reached []int
	leaves  []*outcome
	reads   []model.Fault
}

// Add sets each program's Loadings and Faults, and lowers each function's frame to the most that any of them gives.
func Add(in Input) {
	e := &explorer{Input: in, calls: frames.NewCalls(in.Code, in.Object)}
	for i := range in.Results {
		result := &in.Results[i]
		e.loose, e.indexed = append(e.loose, result.Loose), append(e.indexed, result.Indexed(in.Code.Functions[i]))
		e.quickTests = append(e.quickTests, e.decisiveTests(i, result.Record, result.Frame))
		e.otherUnknowns = append(e.otherUnknowns, len(in.Object.Functions[i].Unknowns))
	}
	e.findUnwrittenReads()
	explored, plain := e.entries()
	parallel.Each(len(explored), func(i int) {
		entry := &explored[i]
		entry.reached = e.calls.Reached(entry.function)
		for _, loader := range e.loadersOf(entry) {
			entry.leaves = append(entry.leaves, e.search(entry, loader)...)
		}
		entry.reads = e.unwrittenReadsOf(entry)
	})
	e.settleFunctions(explored, plain)
	for i := range explored {
		if explored[i].program != nil {
			e.settleProgram(&explored[i])
		}
	}
}

// entries returns those that need a closer look, and the functions of the rest.
func (e *explorer) entries() (explored []entry, plain []int) {
	programs := map[int]*model.Program{}
	for i := range e.Object.Programs {
		if number, ok := e.calls.Number(e.Object.Programs[i].ID); ok {
			programs[number] = &e.Object.Programs[i]
		}
	}
	readsConstants := e.calls.LeadTo(func(i int) bool { return e.Results[i].Record != nil })
	atRisk := e.mayBeRejected()
	for i, leads := range e.calls.LeadTo(func(i int) bool {
		return e.needsCloserLook(i) || e.Results[i].RestsOnCallee && readsConstants[i]
	}) {
		switch {
		case programs[i] == nil && e.calls.Callers[i] > 0:
		case leads || atRisk[i]:
			explored = append(explored, entry{function: i, program: programs[i], atRisk: atRisk[i]})
		default:
			plain = append(plain, i)
		}
	}
	return explored, plain
}

// mayBeRejected marks the functions whose chains are too heavy for the strictest kernel as they stand.
// Before a false alarm is raised, it is worth looking for dead code that a quick run cannot see.
func (e *explorer) mayBeRejected() []bool {
	strictest := verifier.DefaultKernel
	heaviest := e.calls.Heaviest(func(i int) model.Bytes { return strictest.Cost(e.Results[i].Frame) })
	branches := e.calls.LeadTo(func(i int) bool { return len(e.Results[i].Graph.Blocks) > 1 })
	calleeJumps := e.calls.LeadTo(func(i int) bool { return e.calls.Callers[i] > 0 && len(e.Results[i].TailCalls) > 0 })
	atRisk := make([]bool, len(heaviest))
	for i, weight := range heaviest {
		keepsMuch := calleeJumps[i] && weight > verifier.TailCallStackLimit
		atRisk[i] = branches[i] && (weight > strictest.Limit() || keepsMuch)
	}
	return atRisk
}

func (e *explorer) needsCloserLook(function int) bool {
	// If its arguments keep a callee from registering a timer callback, that weighs on the chain.
	registers := e.calls.Callers[function] > 0 && slices.ContainsFunc(e.Object.Functions[function].Calls, isAsync)
	return e.loose[function] || len(e.reads[function]) > 0 || registers || e.dependsOnLoader(function) ||
		e.Results[function].HasDeadCode || e.dependsOnConstants(function)
}

func (e *explorer) dependsOnConstants(function int) bool {
	result := &e.Results[function]
	if result.Record == nil {
		return false
	}
	passes := result.PassesConstants || result.ReturnsConstants && e.calls.Callers[function] > 0
	return passes || result.SkimsConstants || e.Values != e.Constants.Open() || len(e.quickTests[function]) > 0
}

func (e *explorer) dependsOnLoader(function int) bool {
	return e.calls.Callers[function] > 0 && e.isGlobal(function, flow.Cilium) != e.isGlobal(function, flow.Libbpf)
}

func (e *explorer) isGlobal(function int, loader flow.Loader) bool {
	return e.Interpreter.IsGlobal(e.Code.Functions[function], loader)
}

var loaderNames = map[flow.Loader]string{flow.Cilium: "cilium/ebpf", flow.Libbpf: "libbpf"}

func (e *explorer) loadersOf(entry *entry) []flow.Loader {
	if slices.ContainsFunc(entry.reached, e.dependsOnLoader) {
		return []flow.Loader{flow.Cilium, flow.Libbpf}
	}
	return []flow.Loader{flow.EitherLoader}
}

func isAsync(call model.Call) bool { return call.Kind == model.CallAsync }
