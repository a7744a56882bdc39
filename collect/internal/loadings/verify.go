package loadings

import (
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/frames"
	"github.com/bpfstack/bpfstack/model"
)

// root is a function that the kernel verifies by itself, and how.
type root struct {
	function int
	values   *constants.Values
	loader   flow.Loader
	era      flow.Era
}

// verification is what the kernel finds in a root and the static functions below it.
type verification struct {
	// frames has an entry for each function that is reached.
	frames   map[int]model.Bytes
	suspects map[suspectKey]suspect
	// jumpers holds the functions in which a tail call is reached.
	jumpers []int
	// roots are verified apart because of this one. Among them, registered holds the timer callbacks and the like.
	roots, registered []int
	// tests are the branches on open constants that can change any of the above.
	tests  []constants.Test
	open   map[constants.Constant]bool
	ranges map[flow.Site]flow.Extent
	// loose says that an index bears on a frame. Limited says that a closer look ran into the work limit.
	loose, limited bool
	// indexes says that some address varies, and skims is [flow.Outcome.SkimsConstants].
	indexes, skims bool
	// byConstant and skips are [flow.Outcome.IndexesByConstant] and [flow.Outcome.SkipsCallback].
	byConstant, skips bool
	work              int
}

// smallWork is the most that a root may have cost if its paths are to be kept apart just to lower a frame.
const smallWork = 1 << 16

// pairingWork is what a root may cost to pair the buffers and sizes of merged calls, which are as a rule sound.
const pairingWork = 1 << 19

func (e *explorer) verify(r root) *verification {
	cached, ok := e.verified.Load(r)
	if !ok {
		cached, _ = e.verified.LoadOrStore(r, e.verifyAfresh(r))
	}
	v, _ := cached.(*verification)
	return v
}

func (e *explorer) verifyAfresh(r root) *verification {
	work := 0
	request := flow.Request{Era: r.era, Loader: r.loader, Values: r.values, Ranged: e.indexed}
	run := func(mode flow.Mode) *flow.Outcome {
		request.Mode = mode
		outcome := e.Interpreter.Run(e.Code.Functions[r.function], request)
		work += outcome.Work
		return outcome
	}
	outcome := run(flow.Pruned)
	if outcome.Incomplete {
		v := e.fromQuickRuns(r)
		v.work, v.limited = work, outcome.Exhausted
		return v
	}
	v := e.read(r, outcome)
	if (v.meritsFullWork() || v.skims && r.values != e.Constants.Open()) && e.hasLoops(outcome) {
		if unrolled := run(flow.Unrolled); unrolled.Incomplete {
			v.limited = unrolled.Exhausted
		} else {
			v = e.read(r, unrolled).within(v)
		}
	}
	if v.hasFaults() || v.loose && work < smallWork {
		// Only a frame needs the run to go on to its end.
		request.Sought, request.Hasty = v.sought(), !v.loose
		if !v.meritsFullWork() {
			request.Budget = pairingWork
		}
		paths := run(flow.Paths)
		found := e.read(r, paths)
		if paths.Incomplete {
			v.confirm(found)
		} else {
			// Only a run that merges paths shows how the branches on constants bear on each other.
			found.tests = append(v.tests, found.tests...)
			v = found.within(v)
		}
	}
	v.work = work
	return v
}

// meritsFullWork is false where only merged calls are in doubt. Keeping rounds apart does nothing for those.
func (v *verification) meritsFullWork() bool { return v.loose || v.hasPairedFaults() }

func (e *explorer) hasLoops(outcome *flow.Outcome) bool {
	for function, record := range outcome.Records {
		for id, block := range e.Interpreter.Graph(e.Code.Functions[function]).Blocks {
			if block.LoopHead && record.Blocks[id].Reached {
				return true
			}
		}
	}
	return len(outcome.Callbacks) > 0
}

// read sums up a run.
func (e *explorer) read(r root, outcome *flow.Outcome) *verification {
	v := &verification{
		frames: map[int]model.Bytes{}, suspects: map[suspectKey]suspect{}, open: outcome.Open, ranges: outcome.Ranges,
		skims: outcome.SkimsConstants, byConstant: outcome.IndexesByConstant, skips: outcome.SkipsCallback,
	}
	for _, function := range slices.Sorted(maps.Keys(outcome.Records)) {
		record := outcome.Records[function]
		var depth frames.Depth
		for _, block := range record.Blocks {
			depth.AddFixed(model.Offset(-block.Depth))
		}
		for i := range record.Notable {
			depth.Add(&record.Notable[i])
			v.indexes = v.indexes || record.Notable[i].Indexed && !record.Notable[i].Relocated
			v.suspect(function, &record.Notable[i])
		}
		v.frames[function], v.loose = depth.Frame(), v.loose || depth.IsLoose()
		for _, call := range e.callsIn(function, record) {
			if e.isGlobal(call.callee, r.loader) {
				v.roots = append(v.roots, call.callee)
			}
		}
		v.tests = append(v.tests, e.decisiveTests(function, record, depth.Frame())...)
	}
	for _, callback := range slices.Sorted(maps.Keys(outcome.Callbacks)) {
		if outcome.Callbacks[callback].Async {
			v.registered = append(v.registered, callback)
		}
		// The interpreter follows the callbacks of helpers, but not those of kfuncs.
		if outcome.Callbacks[callback].Async || outcome.Records[callback] == nil {
			v.roots = append(v.roots, callback)
		}
	}
	for site := range outcome.Jumps {
		v.jumpers = append(v.jumpers, site.Function)
	}
	return v
}

// fromQuickRuns stands in for a run that could not be finished. It takes all code for live.
func (e *explorer) fromQuickRuns(r root) *verification {
	v := &verification{frames: map[int]model.Bytes{}, suspects: map[suspectKey]suspect{}}
	for _, function := range e.calls.Reached(r.function) {
		result := &e.Results[function]
		v.frames[function], v.jumpers = result.Frame, append(v.jumpers, function)
		for i := range result.Accesses {
			v.suspect(function, &result.Accesses[i])
		}
		for _, call := range e.Object.Functions[function].Calls {
			if callback, ok := e.calls.Number(call.Callee); ok && call.Kind == model.CallAsync {
				v.registered = append(v.registered, callback)
			}
		}
	}
	return v
}

// within keeps only what a coarser run allows too. Each covers all that the kernel does, and where
// the finer one had to merge too much, it can be the worse.
func (v *verification) within(coarser *verification) *verification {
	v.indexes, v.byConstant = v.indexes || coarser.indexes, v.byConstant || coarser.byConstant
	// A frame with an access that has no bound is only the least that it can be.
	unbounded := map[int]bool{}
	for key, s := range coarser.suspects {
		unbounded[key.owner] = unbounded[key.owner] || s.IsUnbounded()
	}
	for function, frame := range v.frames {
		if !unbounded[function] {
			v.frames[function] = min(frame, coarser.frames[function])
		}
	}
	// What is sure stays: on a path that no value takes the verifier gives up bounds, which a merge hides.
	maps.DeleteFunc(v.suspects, func(key suspectKey, s suspect) bool {
		_, both := coarser.suspects[key]
		key.flaw = overrun
		_, overruns := coarser.suspects[key]
		return !both && !overruns && !s.Sure
	})
	return v
}

// confirm takes over what an unfinished run is sure of.
func (v *verification) confirm(found *verification) {
	for key, s := range found.suspects {
		if _, both := v.suspects[key]; both && s.Sure {
			v.suspects[key] = s
		}
	}
}
