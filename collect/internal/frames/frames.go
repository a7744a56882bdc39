// Package frames turns what the interpreter finds into the verifier's figures: each function's frame, the part of it
// that bpf_fastcall frees, and the maps and indexes of its tail calls.
//
// It runs each function by itself, quickly, so its figures hold however the function is called and loaded.
// It marks those that a closer look, which package loadings takes, may lower or find fault with.
package frames

import (
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/parallel"
	"github.com/bpfstack/bpfstack/model"
)

// Result is what one function does with its frame.
type Result struct {
	// Frame is the deepest byte that the verifier can count, rounded up to 8.
	Frame model.Bytes
	// FastcallBytes is what a kernel with bpf_fastcall takes off Frame.
	FastcallBytes model.Bytes
	MayGoto       bool
	// Doubts say why some of the code could not be followed.
	Doubts    []Doubt
	TailCalls []TailCall
	// Loose says that some address varies, or that some access is suspect.
	Loose bool
	// RestsOnCallee says that a callee makes the deepest access.
	RestsOnCallee bool
	// HasDeadCode says that the deepest access, or a call, is in code that the kernel may rule out.
	HasDeadCode bool
	// Unwritten holds, in order, the runs of bytes that may be read before the function itself has written them.
	// PassesUnwritten says that a helper or the like reads some of them.
	Unwritten       []flow.Extent
	PassesUnwritten bool
	// Record is nil unless the function reads constants. It and the three after it are as in [flow.Outcome].
	Record                                            *flow.Record
	PassesConstants, ReturnsConstants, SkimsConstants bool
	// Accesses are ordered by instruction. They and Graph are kept on request, and for a closer look.
	Accesses []flow.Access
	Graph    *code.Graph

	callbacks map[int]flow.CallbackUse
}

// Doubt is something that could not be bounded.
type Doubt struct {
	At     code.Index
	Reason string
}

// WorkLimit is the reason for a [Doubt] that more time would settle.
const WorkLimit = "bpfstack's work limit was reached before all of the code was followed"

// CallbackKinds says how a function whose address the analyzed one loads comes to run.
func (r *Result) CallbackKinds(function int) []model.CallKind {
	switch use := r.callbacks[function]; {
	case use.Async && use.Sync:
		return []model.CallKind{model.CallCallback, model.CallAsync}
	case use.Async:
		return []model.CallKind{model.CallAsync}
	}
	// The kernel takes any other load of a function's address for a call.
	return []model.CallKind{model.CallCallback}
}

// lanes is into how many parts the functions are dealt. Those of a part share what is learnt of callees,
// and the parts must not depend on the machine.
const lanes = 16

// Analyze returns a result for each function of the object.
func Analyze(object *code.Object, interpreter *flow.Interpreter, keepAccesses bool) []Result {
	results := make([]Result, len(object.Functions))
	parallel.Each(min(lanes, len(results)), func(lane int) {
		request := flow.Request{Mode: flow.Rough, Summaries: &flow.Summaries{}}
		defer request.Summaries.Forget()
		for i := lane; i < len(results); i += lanes {
			r := &results[i]
			*r, request.Spare = analyze(object.Functions[i], interpreter, request), nil
			if !keepAccesses && !r.Loose && r.Unwritten == nil {
				r.Accesses, request.Spare = nil, r.Accesses
			}
		}
	})
	return results
}

func analyze(function *code.Function, interpreter *flow.Interpreter, request flow.Request) Result {
	quick := interpreter.Run(function, request)
	if quick.NeedsRanges || hasVagueIndex(function, quick) {
		request.Mode = flow.Quick
		quick = interpreter.Run(function, request)
	}
	r := Result{
		Accesses: quick.Accesses, Graph: interpreter.Graph(function), callbacks: quick.Callbacks,
		TailCalls: tailCallsOf(function, quick), Record: quick.Records[function.Number],
		PassesConstants: quick.PassesConstants, ReturnsConstants: quick.ReturnsConstants,
		SkimsConstants: quick.SkimsConstants, HasDeadCode: quick.DoomedCalls,
	}
	r.noteDoubts(function, quick)
	r.measure(function)
	r.findUnwritten(function.Number, interpreter.NewEffects(function))
	return r
}

func hasVagueIndex(function *code.Function, rough *flow.Outcome) bool {
	for site, jump := range rough.Jumps {
		if jump.Indexes == nil && !loadsIndex(function, site.At) {
			return true
		}
	}
	return false
}

// mayGoto is the opcode of a jump that the kernel takes once a loop has run long enough.
const mayGoto = 0xe5

func (r *Result) noteDoubts(function *code.Function, quick *flow.Outcome) {
	for _, at := range slices.Sorted(maps.Keys(quick.Doubts)) {
		r.Doubts = append(r.Doubts, Doubt{at, quick.Doubts[at]})
	}
	if quick.Exhausted {
		r.Doubts = append(r.Doubts, Doubt{0, WorkLimit})
	} else if quick.Incomplete {
		r.Doubts = append(r.Doubts, Doubt{0, "calls nest too deep to follow"})
	}
	for i := range r.Graph.Blocks {
		block := &r.Graph.Blocks[i]
		if block.Indirect && len(r.Graph.TableTargets) == 0 {
			r.Doubts = append(r.Doubts, Doubt{block.End - 1, "a jump through a register has no usable jump table"})
		}
		r.MayGoto = r.MayGoto || function.At(block.End-1).OpCode() == mayGoto
	}
}

func (r *Result) measure(function *code.Function) {
	var depth, live, own Depth
	for i := range r.Accesses {
		a := &r.Accesses[i]
		depth.Add(a)
		if !a.Doomed {
			live.Add(a)
		}
		if int(a.Origin.Function) == function.Number {
			own.Add(a)
		}
		r.Loose = r.Loose || a.IsSuspect() || a.Counted && a.Indexed
	}
	r.RestsOnCallee = own.Frame() < depth.Frame()
	r.HasDeadCode = r.HasDeadCode || live.Frame() < depth.Frame()
	r.Frame = depth.Frame()
	if left, ok := fastcallFrame(function, r.Accesses); ok {
		r.FastcallBytes = max(0, r.Frame-left)
	}
}

// Indexed returns the instructions that make an access whose address varies, or nil if the frame is not loose.
func (r *Result) Indexed(function *code.Function) dataflow.Set {
	if !r.Loose {
		return nil
	}
	indexed := dataflow.NewSet(int(function.Len()))
	for i := range r.Accesses {
		if a := &r.Accesses[i]; a.Indexed {
			indexed.Add(int(a.At), int(a.At)+1)
		}
	}
	return indexed
}

// Narrow cuts the accesses whose address varies down to what a closer look found, for the sake of the slots.
// One that still has no lower bound is taken to start at its anchor.
func (r *Result) Narrow(function *code.Function, ranges map[flow.Site]flow.Extent) {
	for i := range r.Accesses {
		a := &r.Accesses[i]
		found, ok := ranges[flow.Site{Function: function.Number, At: a.At}]
		if ok && a.Indexed && max(a.Start, found.Start) < min(a.End, found.End) {
			a.Start, a.End = max(a.Start, found.Start), min(a.End, found.End)
		}
		if a.IsUnbounded() {
			a.Start = a.Anchor
		}
		if !a.IsAnchored() {
			a.Start, a.End, a.Anchor = 0, 0, 0
		}
	}
}
