// Package flow interprets a function's instructions, to learn which bytes of the stack each may touch.
//
// It is an abstract interpreter over the blocks that package code finds. These are its words:
//
//   - A value is what a register may hold: a range of numbers, a range of addresses in a frame, a map, a function,
//     or a small set of these. A value that leads to a frame or a function is a reference, and is never forgotten.
//   - A region is a frame: the function's own, or that of a caller which lent an address.
//   - A cell is a store to a region that the verifier remembers, and a state is all registers and cells.
//   - An [Access] is one use of a region's bytes. Its anchor is its address without the variable part.
//   - A number is settled if the kernel knows it exactly on each path, though it may differ between paths or with
//     the constants. Copies of a number are linked, and its origin says which constants it rests on.
//   - A summary is what a callee does to its callers' regions, given how it is entered.
//
// [Interpreter.Run] enters a function with nothing known, and passes states along the edges until none changes.
// A callee that is lent a stack address is run too, and what it does is charged to the frame's owner, as the
// verifier charges it. The [Mode] says how much is kept apart on the way, and the [Era] how much the verifier
// can work out: a run must never know more, or it would count less.
//
// Package frames turns the accesses into the verifier's figures, package loadings does so for each way to load
// a program, and package slots finds the occupants.
package flow

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/model/helper"
)

// Interpreter runs the functions of one object. It is safe for concurrent use.
type Interpreter struct {
	object       *code.Object
	types        *btfinfo.Info
	constants    *constants.Table
	littleEndian bool
	maps         []btfinfo.Map
	slabs        Slabs
	// graphs, needs, linkages and the result of patchedIn are by function.
	graphs    []func() *code.Graph
	needs     []func() *needed
	linkages  []func() btfinfo.Linkage
	patchedIn func() []dataflow.Set
	// kfuncs caches the results of buffersOf.
	kfuncs sync.Map
}

// New returns an interpreter for an object.
func New(object *code.Object, types *btfinfo.Info, table *constants.Table, slabs Slabs) *Interpreter {
	in := &Interpreter{
		object: object, types: types, constants: table, littleEndian: table.Order() != binary.BigEndian, slabs: slabs,
	}
	in.patchedIn = sync.OnceValue(in.findPatched)
	for _, m := range object.Maps {
		definition, described := types.Map(m.Name)
		if !described {
			definition.KeySize, definition.ValueSize = int64(m.Legacy.KeySize), int64(m.Legacy.ValueSize)
		}
		in.maps = append(in.maps, definition)
	}
	for _, function := range object.Functions {
		in.graphs = append(in.graphs, sync.OnceValue(func() *code.Graph { return function.Graph(slabs.blocks) }))
		in.needs = append(in.needs, sync.OnceValue(func() *needed { return in.findNeeded(function) }))
		in.linkages = append(in.linkages, sync.OnceValue(func() btfinfo.Linkage { return types.Linkage(function) }))
	}
	return in
}

// Graph returns a function's control flow.
func (in *Interpreter) Graph(function *code.Function) *code.Graph {
	return in.graphs[function.Number]()
}

// NewEffects returns an empty effect for each block of a function.
func (in *Interpreter) NewEffects(function *code.Function) []dataflow.Effect {
	return in.slabs.effects.Take(len(in.Graph(function).Blocks))
}

// IsGlobal reports whether a loader has the kernel verify a callee by itself. For [EitherLoader], both must.
func (in *Interpreter) IsGlobal(function *code.Function, loader Loader) bool {
	linkage := in.linkages[function.Number]()
	return (linkage.GlobalToCilium || loader == Libbpf) && (linkage.GlobalToLibbpf || loader == Cilium)
}

// findPatched returns the instructions that CO-RE rewrites, with nil for a function that has none.
func (in *Interpreter) findPatched() []dataflow.Set {
	patched, bySection := make([]dataflow.Set, len(in.object.Functions)), in.types.Shifting()
	for i, function := range in.object.Functions {
		offsets := bySection[function.Section]
		first, _ := slices.BinarySearch(offsets, function.Offset)
		for _, offset := range offsets[first:] {
			at := int((offset - function.Offset) / code.InstructionSize)
			if at >= int(function.Len()) {
				break
			}
			if patched[i] == nil {
				patched[i] = dataflow.NewSet(int(function.Len()))
			}
			patched[i].Add(at, at+1)
		}
	}
	return patched
}

// buffersOf returns the arguments through which a kfunc may reach the stack.
func (in *Interpreter) buffersOf(kfunc string) []helper.Buffer {
	cached, _ := in.kfuncs.Load(kfunc)
	if buffers, ok := cached.([]helper.Buffer); ok {
		return buffers
	}
	buffers, described := in.types.KfuncBuffers(kfunc)
	if !described {
		buffers = blindBuffers()
	}
	for i, b := range buffers {
		if known, ok := helper.ByName(kfunc).Buffer(b.Argument); ok {
			known.Size = cmp.Or(known.Size, b.Size)
			buffers[i] = known
		}
	}
	in.kfuncs.Store(kfunc, buffers)
	return buffers
}

// Request says how to run a function. The zero value is a rough run.
type Request struct {
	Mode   Mode
	Era    Era
	Loader Loader
	// Values may be nil, which leaves every constant open. They must be for a quick run.
	Values *constants.Values
	// Ranged holds some instructions by function, or is nil. It and Watch count from [Pruned] on.
	Ranged []dataflow.Set
	Watch  Watch
	// Sought holds where a run of [Paths] is to look. No paths are merged at the start of those blocks, since compilers
	// merge calls that differ in their arguments. With Hasty, it ends once it is sure of a suspect access from each.
	Sought []Origin
	Hasty  bool
	// Budget, unless it is 0, replaces the work limit.
	Budget int
	// Summaries is for a quick run, and may be nil. So may Spare, whose memory [Outcome.Accesses] takes if it fits.
	Summaries *Summaries
	Spare     []Access
}

// Run interprets a function that is entered with nothing known.
func (in *Interpreter) Run(function *code.Function, request Request) *Outcome {
	budget := cmp.Or(request.Budget, baseBudget+budgetPerInstruction*int(function.Len()))
	a := &analysis{
		Interpreter: in, Request: request, budget: budget, tailCalls: map[Site]tailOperands{},
		Outcome: &Outcome{Doubts: map[code.Index]string{}, Records: map[int]*Record{}},
	}
	a.scratch, _ = scratches.Get().(*scratch)
	defer a.scratch.recycle()
	a.Values, a.Summaries = cmp.Or(request.Values, in.constants.Open()), cmp.Or(request.Summaries, &Summaries{})
	if request.Mode.isQuick() {
		a.memory = a.Summaries.of(request.Mode)
	} else {
		a.memory, a.Ranges, a.Open = newMemory(), map[Site]Extent{}, map[constants.Constant]bool{}
		defer a.memory.recycle()
	}
	a.maxPaths = min(max(pathsTimesLength/int(function.Len()+1), fewestPaths), mostPaths)
	a.unconfirmed = slices.Clone(request.Sought)
	var start state
	start.reset()
	if request.Watch.Owner == function {
		a.watchOwner(start)
	} else {
		r, accesses := a.interpret(function, &start, sight{})
		a.Accesses, a.Callbacks, a.DoomedCalls = accesses, r.callbacks, r.hasDoomedCalls()
	}
	a.Jumps, a.Work = a.jumps(), budget-a.budget
	if a.recursive {
		a.Summaries.Forget()
	}
	return a.Outcome
}
