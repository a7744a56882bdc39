package advice

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// trial is a program as it would be after some changes. It has no faults, since no change bears on those.
type trial struct {
	*search
	// copies parallels [search.reached].
	copies []model.Function
	// programs holds the program and then those that were split off it, judged.
	programs []model.Program
	// trims holds the changes to each frame.
	trims map[model.FunctionID][]*change
	// inlined lists the functions whose frames have become part of another's, and gained is their sum.
	inlined map[model.FunctionID][]model.FunctionID
	gained  map[model.FunctionID]model.Bytes
	// jumps holds the functions that have gained a tail call.
	jumps map[model.FunctionID]bool
}

// try makes the changes to a copy of what the program reaches, and judges that.
func (s *search) try(changes []*change) *trial {
	s.spend(s.size)
	t := &trial{
		search: s, copies: slices.Clone(s.reached), trims: map[model.FunctionID][]*change{},
		inlined: map[model.FunctionID][]model.FunctionID{}, gained: map[model.FunctionID]model.Bytes{},
		jumps: map[model.FunctionID]bool{},
	}
	entries := []model.FunctionID{s.program.ID}
	calls := map[model.FunctionID]model.AdviceKind{}
	for _, c := range changes {
		for _, same := range s.edits[c.id()] {
			t.trims[same.Function] = append(t.trims[same.Function], same)
		}
		if c.callee != "" {
			calls[c.callee] = c.Kind
		}
		if c.Kind == model.AdviceSplitTailCall {
			entries = append(entries, c.callee)
		}
	}
	for id := range t.trims {
		function := t.function(id)
		function.FullFrame -= model.FrameSize(t.saved(id, function.Frame.Bytes()))
	}
	for i := range t.copies {
		if slices.ContainsFunc(t.copies[i].Calls, func(call model.Call) bool { return calls[call.Callee] != "" }) {
			t.rewire(&t.copies[i], calls)
		}
	}

	loadings := t.loadings()
	for _, id := range entries {
		t.programs = append(t.programs, model.Program{
			ID: id, Section: s.program.Section, Loaders: s.program.Loaders, Loadings: loadings,
		})
	}
	object := *s.object
	object.Programs, object.Functions = t.programs, t.copies
	verifier.Weigh(&object, s.kernel)
	return t
}

// function returns the trial's copy of a function, or nil.
func (t *trial) function(id model.FunctionID) *model.Function {
	at, reached := t.position[id]
	if !reached {
		return nil
	}
	return &t.copies[at]
}

// saved returns what the changes take off the top depth bytes of a frame.
func (t *trial) saved(id model.FunctionID, depth model.Bytes) model.Bytes {
	if t.trims[id] == nil {
		return 0
	}
	return t.frame(id).savingWithin(depth, t.trims[id]...)
}

// loadings returns the program's loadings after the changes. An inlined frame counts in full in each of them.
func (t *trial) loadings() []model.Loading {
	loadings := slices.Clone(t.program.Loadings)
	for i := range loadings {
		loading := &loadings[i]
		loading.Frames, loading.Spared = slices.Clone(loading.Frames), nil
		for j := range loading.Frames {
			loaded := &loading.Frames[j]
			loaded.DeadTailCalls = loaded.DeadTailCalls && !t.jumps[loaded.Function]
			_, unused := loaded.Narrowed.Range(t.dialects)
			loaded.FullFrame += t.gained[loaded.Function] - t.saved(loaded.Function, loaded.FullFrame-unused)
		}
	}
	return loadings
}

// rewire inlines or splits off a function's callees, which have been rewired already.
func (t *trial) rewire(function *model.Function, changed map[model.FunctionID]model.AdviceKind) {
	calls := make([]model.Call, 0, len(function.Calls))
	jumps := false
	for _, call := range function.Calls {
		switch callee := t.function(call.Callee); {
		case call.Kind != model.CallDirect || changed[call.Callee] == "":
			calls = append(calls, call)
		case changed[call.Callee] == model.AdviceSplitTailCall:
			jumps = true
		default:
			var r room
			if t.overlaps {
				r = t.frame(function.ID).roomAt(call.Instruction)
			}
			unused, _ := callee.Narrowed.Range(t.dialects)
			growth := t.growth(function.ID, callee.ID, max(0, callee.FullFrame.Bytes()-unused), r)
			function.FullFrame += model.FrameSize(growth)
			function.MayGoto = function.MayGoto || callee.MayGoto
			t.gained[function.ID] += growth
			calls, jumps = append(calls, callee.Calls...), jumps || len(callee.TailCalls) > 0
			t.inlined[function.ID] = lists.AppendNew(t.inlined[function.ID], callee.ID)
			t.inlined[function.ID] = lists.AppendNew(t.inlined[function.ID], t.inlined[callee.ID]...)
		}
	}
	function.Calls = lists.FirstOfEach(calls, func(call model.Call) model.Call {
		return model.Call{Callee: call.Callee, Kind: call.Kind}
	})
	if jumps {
		function.TailCalls, function.DeadTailCalls, t.jumps[function.ID] = anyTailCall, false, true
	}
}

// anyTailCall stands for a function's tail calls, since no rule asks where they lead.
var anyTailCall = []model.TailCall{{Unresolved: true}}

// bare returns what the rules need of a function.
func bare(function *model.Function) model.Function {
	copied := *function
	copied.FullFrame, copied.Unknowns = max(function.FullFrame, 0), nil
	copied.Declared = function.Declared || function.FullFrame == model.UnknownFrame
	if len(function.TailCalls) > 0 {
		copied.TailCalls = anyTailCall
	}
	return copied
}

// violations lists the rules that any of the programs breaks.
func (t *trial) violations() []model.Violation {
	var all []model.Violation
	for i := range t.programs {
		all = append(all, t.programs[i].Violations...)
	}
	return all
}

func (t *trial) passes() bool { return len(t.violations()) == 0 }

func (t *trial) depth() (depth model.Bytes) {
	for i := range t.programs {
		depth = max(depth, t.programs[i].Depth)
	}
	return depth
}
