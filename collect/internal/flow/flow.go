// Package flow works out, from the instructions alone, which bytes of its frame each function may use.
//
// It is an abstract interpreter. A register holds a range of numbers, a range of addresses in a frame,
// a map, a function, or a small set of these. A callee that is given a stack address is interpreted too,
// and what it does is charged to the frame's owner, as the verifier charges it.
package flow

import (
	"maps"
	"slices"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/parallel"
	"github.com/bpfstack/bpfstack/model"
)

// Result is what one function does with its frame.
type Result struct {
	// Frame is the deepest byte that the verifier can count, rounded up to 8.
	Frame model.Bytes
	// FastcallBytes is what a kernel with bpf_fastcall takes off Frame.
	FastcallBytes model.Bytes
	// Doubts say why Frame, or the call graph, may be short.
	Doubts    []Doubt
	TailCalls []TailCall
	// Accesses are ordered by instruction. They and Graph are kept only on request.
	Accesses []Access
	Graph    *code.Graph

	callbacks map[int]callbackUse
	// loose says that the frame rests on the low end of an index's range, which may be too low.
	loose bool
	// belowAnchor says that this end is even below the start of the array.
	belowAnchor bool
}

// Doubt is something that could not be bounded.
type Doubt struct {
	At     code.Index
	Reason string
}

// CallbackKinds says how a function whose address the analyzed one loads comes to run.
func (r *Result) CallbackKinds(function int) []model.CallKind {
	switch use := r.callbacks[function]; {
	case use.async && use.sync:
		return []model.CallKind{model.CallCallback, model.CallAsync}
	case use.async:
		return []model.CallKind{model.CallAsync}
	}
	// The kernel takes any other load of a function's address for a call.
	return []model.CallKind{model.CallCallback}
}

// object is what the analyses of all functions share.
type object struct {
	*code.Object
	types   *btfinfo.Info
	maps    []btfinfo.Map
	graphs  []func() *code.Graph
	patched func() map[btfinfo.Site]bool
	// prototypes caches the results of parameters.
	prototypes sync.Map
}

func (o *object) graph(function *code.Function) *code.Graph { return o.graphs[function.Number]() }

// parameters returns the sizes of what a callee's parameters point to, with 0 where that is not known.
func (o *object) parameters(name string) []int64 {
	cached, _ := o.prototypes.Load(name)
	sizes, ok := cached.([]int64)
	if !ok {
		if sizes, ok = o.types.Parameters(name); !ok {
			sizes = make([]int64, argumentCount)
		}
		o.prototypes.Store(name, sizes)
	}
	return sizes
}

// Analyze returns a result for each function of the object.
func Analyze(source *code.Object, types *btfinfo.Info, keepAccesses bool) []Result {
	o := &object{Object: source, types: types, patched: sync.OnceValue(types.Patched)}
	for _, m := range source.Maps {
		definition, _ := types.Map(m.Name)
		o.maps = append(o.maps, definition)
	}
	for _, function := range source.Functions {
		o.graphs = append(o.graphs, sync.OnceValue(function.Graph))
	}
	results := make([]Result, len(source.Functions))
	parallel.Each(len(results), func(p *pool, i int) {
		results[i] = o.analyzeFunction(source.Functions[i], p)
		if keepAccesses {
			results[i].Graph = o.graph(source.Functions[i])
		} else if !results[i].loose {
			results[i].Accesses = nil
		}
	})
	for _, m := range narrowings {
		o.narrowByCallers(results, m)
	}
	o.resolveByPrograms(results)
	for i := range results {
		results[i].anchorUnbounded()
	}
	return results
}

func (o *object) analyzeFunction(function *code.Function, p *pool) Result {
	quick, accesses := o.analyze(function, p, mode{})
	result := Result{Accesses: accesses, callbacks: quick.callbacks}
	result.TailCalls = quick.tailCallsOf(function)
	for _, at := range slices.Sorted(maps.Keys(quick.doubts)) {
		result.Doubts = append(result.Doubts, Doubt{at, quick.doubts[at]})
	}
	if quick.incomplete {
		result.Doubts = append(result.Doubts, Doubt{0, "too complex to follow to the end"})
	}
	graph := o.graph(function)
	for i := range graph.Blocks {
		if block := &graph.Blocks[i]; block.Indirect && len(graph.TableTargets) == 0 {
			result.Doubts = append(result.Doubts, Doubt{block.End - 1, "a jump through a register has no usable jump table"})
		}
	}
	result.measure(function)
	for _, m := range narrowings {
		if !result.gainsFrom(m) {
			break
		}
		if thorough, _ := o.analyze(function, p, m); !thorough.incomplete {
			result.narrow(function, thorough.ranges, m)
		}
	}
	return result
}

// measure sets the frame from the accesses. For one without a bound, its anchor stands in.
func (r *Result) measure(function *code.Function) {
	var deepest, deepestFixed, deepestAnchor model.Offset
	unbounded := false
	for i := range r.Accesses {
		switch a := &r.Accesses[i]; {
		case !a.Counted:
		case a.isUnbounded():
			if unbounded = true; a.Anchor > -farOffset {
				deepest = min(deepest, a.Anchor)
			}
		case a.Indexed:
			deepest, deepestAnchor = min(deepest, a.Start), min(deepestAnchor, a.Anchor)
		default:
			deepestFixed = min(deepestFixed, a.Start)
		}
	}
	r.loose, r.belowAnchor = unbounded || deepest < deepestFixed, unbounded || deepest < min(deepestFixed, deepestAnchor)
	r.Frame, r.FastcallBytes = model.Bytes(-min(deepest, deepestFixed)).RoundUp(cellSize), 0
	if left, ok := fastcallFrame(function, r.Accesses); ok {
		r.FastcallBytes = max(0, r.Frame-left)
	}
}

func (r *Result) gainsFrom(m mode) bool { return r.belowAnchor || (r.loose && !m.sharp) }

// narrow cuts the accesses whose address varies down to what a thorough run found.
func (r *Result) narrow(function *code.Function, ranges map[site]extent, m mode) {
	for i := range r.Accesses {
		a := &r.Accesses[i]
		if found, ok := ranges[site{function.Number, a.At}]; ok && a.Indexed {
			if m.sharp {
				found.start = min(found.start, a.Anchor)
			}
			a.Start, a.End = max(a.Start, found.start), min(a.End, found.end)
		}
	}
	r.measure(function)
}

// anchorUnbounded reports the accesses that have no lower bound, and from then on takes them to start at their anchors.
func (r *Result) anchorUnbounded() {
	for i := range r.Accesses {
		a := &r.Accesses[i]
		if !a.isUnbounded() {
			continue
		}
		doubt := Doubt{a.At, "a stack offset cannot be bounded"}
		if a.Counted && (len(r.Doubts) == 0 || r.Doubts[len(r.Doubts)-1] != doubt) {
			r.Doubts = append(r.Doubts, doubt)
		}
		if a.Start = a.Anchor; a.Anchor <= -farOffset {
			a.Start, a.End, a.Anchor = 0, 0, 0
		}
	}
}
