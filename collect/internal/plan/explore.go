package plan

import (
	"iter"
	"slices"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/parallel"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// planner holds what the programs of an object share.
type planner struct {
	Subject
	// alone and hints are by function. So are the first of object's functions.
	alone  []Function
	hints  []func() *flow.Hints
	object *model.Object
	calls  *calls
	// readsConstants and jumps mark the functions that do so, or call one that does.
	readsConstants, jumps []bool
	// shared holds a func() *verification for each root that several programs may have.
	shared sync.Map
}

// entry is a program, or a function that nothing calls, with the ways to load it.
type entry struct {
	function int
	// program is nil for a function that is none.
	program *model.Program
	// isPlain says that its functions alone have said all. atRisk is as [planner.mayBeRejected] says.
	isPlain, atRisk bool
	reached         []int
	leaves          []*outcome
}

// Findings are what the model does not hold of an exploration.
type Findings struct {
	// TailCalls is by function.
	TailCalls [][]TailCall

	// liveJumps is by the function of each program that makes a tail call.
	liveJumps map[int][]*flow.Jump
	frames    []model.Bytes
	ranges    ranges
}

// Explore sets each function's frame and unknowns, and each program's faults and loadings.
// The object's first functions are those of the code, and have their calls.
func Explore(subject Subject, alone []Function, object *model.Object) *Findings {
	p := &planner{Subject: subject, alone: alone, object: object, calls: newCalls(subject.Code, object)}
	for i := range alone {
		p.hints = append(p.hints, sync.OnceValue(func() *flow.Hints { return p.hintsOf(i) }))
	}
	p.readsConstants = p.calls.leadTo(func(i int) bool { return alone[i].seen.ReadsConstants })
	p.jumps = p.calls.leadTo(func(i int) bool { return len(alone[i].seen.Jumps) > 0 })
	entries, untouched := p.entries()
	parallel.Each(len(entries), func(i int) {
		e := &entries[i]
		e.reached = p.calls.reached(e.function)
		for _, loader := range p.loadersOf(e) {
			e.leaves = append(e.leaves, p.search(e, loader)...)
		}
	})
	return p.settle(entries, untouched)
}

// entries returns those that have something to be found or reported, and the functions of the rest.
func (p *planner) entries() (entries []entry, untouched []int) {
	programs := map[int]*model.Program{}
	for i := range p.object.Programs {
		if number, ok := p.calls.number(p.object.Programs[i].ID); ok {
			programs[number] = &p.object.Programs[i]
		}
	}
	atRisk, isOpen := p.mayBeRejected(), p.calls.leadTo(p.needsCloserLook)
	for i, hasFindings := range p.calls.leadTo(func(i int) bool { return len(p.alone[i].seen.findings) > 0 }) {
		switch {
		case programs[i] == nil && p.calls.callers[i] > 0:
		case isOpen[i] || atRisk[i] || hasFindings || p.jumps[i] && p.Values.AreSet():
			entries = append(entries, entry{
				function: i, program: programs[i], isPlain: !isOpen[i] && !atRisk[i], atRisk: atRisk[i],
			})
		default:
			untouched = append(untouched, i)
		}
	}
	return entries, untouched
}

// mayBeRejected marks the functions whose chains are too heavy for the strictest kernel as they stand.
// Before a false alarm is raised, it is worth looking for dead code that a function alone does not show.
func (p *planner) mayBeRejected() []bool {
	strictest := verifier.DefaultKernel
	heaviest := p.calls.heaviest(func(i int) model.Bytes { return strictest.Cost(p.alone[i].Frame) })
	branches := p.calls.leadTo(func(i int) bool { return len(p.alone[i].Graph.Blocks) > 1 })
	atRisk := make([]bool, len(heaviest))
	for i, weight := range heaviest {
		keepsMuch := weight > verifier.TailCallStackLimit && p.calleeJumps(i)
		atRisk[i] = branches[i] && (weight > strictest.Limit() || keepsMuch)
	}
	return atRisk
}

func (p *planner) calleeJumps(function int) bool {
	return slices.ContainsFunc(p.calls.callees[function], func(callee int) bool { return p.jumps[callee] })
}

func (p *planner) needsCloserLook(function int) bool {
	f, isCalled := &p.alone[function], p.calls.callers[function] > 0
	isUnproved := func(f *finding) bool {
		return f.Rule != model.RuleRelocatedAccess || f.Wrong != 0 || f.access.Doomed
	}
	for _, jump := range f.seen.Jumps {
		// A static function may be handed the map or the index.
		if jump.Blurred || (jump.AnyMap || jump.AnyIndex) && isCalled && !p.Code.Functions[function].Global {
			return true
		}
	}
	for _, call := range p.object.Functions[function].Calls {
		// If its arguments keep a callee from registering a timer callback, that weighs on the chain.
		callee, defined := p.calls.number(call.Callee)
		if call.Kind == model.CallAsync && isCalled || call.Kind != model.CallDirect && defined && p.jumps[callee] {
			return true
		}
	}
	return slices.ContainsFunc(f.seen.findings, isUnproved) || len(f.seen.Doubts) > 0 || f.seen.Incomplete ||
		f.seen.Strays || f.hasDeadCode || p.dependsOnLoader(function) || p.dependsOnConstants(function)
}

func (p *planner) dependsOnConstants(function int) bool {
	seen := p.alone[function].seen
	if !p.readsConstants[function] {
		return false
	}
	if seen.PassesConstants || seen.IndexesConstants || seen.ReturnsConstants && p.calls.callers[function] > 0 {
		return true
	}
	goals := goals{}
	if f := seen.frames[function]; f != nil {
		if slices.ContainsFunc(f.deepest, func(s flow.Site) bool { return s.Function != function }) {
			return true
		}
		goals.add(f.deepest...)
	}
	goals.addJumps(seen)
	hasWeight := func(callee int) bool { return p.alone[callee].Frame > 0 || len(p.calls.callees[callee]) > 0 }
	return len(p.decisiveTests(function, seen, goals, hasWeight)) > 0
}

func (p *planner) dependsOnLoader(function int) bool {
	return p.calls.callers[function] > 0 &&
		p.Flow.IsGlobal(function, flow.Cilium) != p.Flow.IsGlobal(function, flow.Libbpf)
}

var loaderNames = map[flow.Loader]string{flow.Cilium: "cilium/ebpf", flow.Libbpf: "libbpf"}

func (p *planner) loadersOf(e *entry) []flow.Loader {
	if slices.ContainsFunc(e.reached, p.dependsOnLoader) {
		return []flow.Loader{flow.Cilium, flow.Libbpf}
	}
	return []flow.Loader{flow.EitherLoader}
}

// liveCalls yields the calls of functions, and the loads of their addresses, in the blocks that a run has reached.
func (p *planner) liveCalls(function int, trail []flow.Trail) iter.Seq2[code.BlockID, int] {
	return func(yield func(code.BlockID, int) bool) {
		for _, r := range p.Code.Functions[function].References {
			if r.Kind != code.ToFunction {
				continue
			}
			if block := p.alone[function].Graph.BlockAt(r.At); trail[block].Reached && !yield(block, r.Target) {
				return
			}
		}
	}
}
