package loadings

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/frames"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// outcome is what the kernels make of a program with some values, by one loader.
type outcome struct {
	values *constants.Values
	loader flow.Loader
	// own says that the object's own values are among them.
	own bool
	// functions lacks those that no kernel reaches.
	functions    map[int]usage
	doubts       map[doubt]bool
	faults       map[suspectKey]model.Fault
	unregistered []int

	// roots are those that the oldest kernels verify.
	roots  []int
	tests  []constants.Test
	open   map[constants.Constant]bool
	ranges []map[flow.Site]flow.Extent
	// indexed says that a constant may be an index or bound one.
	indexed bool
	work    int
}

// usage is what one function comes to.
type usage struct {
	// full holds for every kernel, and newer from 6.12 on.
	full, newer model.Bytes
	jumps       bool
}

type doubt struct {
	function int
	frames.Doubt
}

func (o *outcome) equals(other *outcome) bool {
	sameFault := func(a, b model.Fault) bool { return a.Older == b.Older && a.Newer == b.Newer }
	return maps.Equal(o.nonEmpty(), other.nonEmpty()) && maps.Equal(o.doubts, other.doubts) &&
		maps.EqualFunc(o.faults, other.faults, sameFault) && slices.Equal(o.unregistered, other.unregistered)
}

func (o *outcome) nonEmpty() map[int]usage {
	functions := maps.Clone(o.functions)
	maps.DeleteFunc(functions, func(_ int, u usage) bool { return u == usage{} })
	return functions
}

// pass verifies the roots of a program, and those that they lead to. Linux 6.1 verifies every global function
// that the program holds, and later ones only those that live code calls.
func (e *explorer) pass(entry *entry, r root, eager bool) (roots []int, all []*verification) {
	roots = []int{entry.function}
	for _, call := range e.Object.Functions[entry.function].Calls {
		if callback, ok := e.calls.Number(call.Callee); ok && call.Kind == model.CallException {
			roots = append(roots, callback)
		}
	}
	for _, function := range entry.reached {
		if eager && function != entry.function && e.isGlobal(function, r.loader) {
			roots = append(roots, function)
		}
	}
	seen := map[int]bool{}
	for pending := roots; len(pending) > 0; pending = pending[1:] {
		r.function = pending[0]
		if !seen[r.function] {
			v := e.verify(r)
			seen[r.function], all, pending = true, append(all, v), append(pending, v.roots...)
		}
	}
	return slices.Sorted(maps.Keys(seen)), all
}

func (e *explorer) outcome(entry *entry, values *constants.Values, loader flow.Loader) *outcome {
	o := &outcome{
		values: values, loader: loader, functions: map[int]usage{}, doubts: map[doubt]bool{},
		faults: map[suspectKey]model.Fault{}, open: map[constants.Constant]bool{},
	}
	r := root{values: values, loader: loader, era: flow.Older}
	var older []*verification
	o.roots, older = e.pass(entry, r, true)
	// Elsewhere the eras differ only in code that the newer proves dead, which is seldom worth a second run.
	hasIndex := slices.ContainsFunc(entry.reached, func(function int) bool { return e.loose[function] })
	if slices.ContainsFunc(older, func(v *verification) bool { return v.skips || hasIndex && v.mayDifferByEra() }) {
		r.era = flow.Newer
	}
	_, newer := e.pass(entry, r, false)
	for _, v := range older {
		e.add(o, v, flow.Older)
	}
	for _, v := range newer {
		e.add(o, v, flow.Newer)
	}
	if slices.ContainsFunc(newer, (*verification).hasFaults) {
		r.era = flow.Latest
		_, latest := e.pass(entry, r, false)
		o.addLatest(latest)
	}
	o.dropWildMoves()
	o.unregistered = e.unregistered(entry, newer)
	return o
}

func (v *verification) mayDifferByEra() bool { return v.indexes || v.hasFaults() }

func (e *explorer) add(o *outcome, v *verification, era flow.Era) {
	for function, frame := range v.frames {
		u := o.functions[function]
		u.full, u.jumps = max(u.full, frame), u.jumps || slices.Contains(v.jumpers, function)
		if era == flow.Newer {
			u.newer = max(u.newer, frame)
		}
		o.functions[function] = u
	}
	for key, s := range v.suspects {
		reason, certainty := doubtOf(key, &s, v.limited), certaintyOf(key, &s)
		switch {
		case reason != "" && era == flow.Older && v.frames[key.owner] > verifier.DefaultKernel.Limit():
			// The older kernels refuse the frame whatever its size, and the newer need not share the doubt.
		case reason != "":
			o.doubts[doubt{key.owner, frames.Doubt{At: key.at, Reason: reason}}] = true
		case certainty != "":
			e.addFault(o, key, &s, era, certainty)
		}
	}
	maps.Copy(o.open, v.open)
	o.tests, o.ranges = append(o.tests, v.tests...), append(o.ranges, v.ranges)
	o.indexed, o.work = o.indexed || v.skims || v.byConstant && (v.loose || v.hasFaults()), o.work+v.work
}

func (e *explorer) addFault(o *outcome, key suspectKey, s *suspect, era flow.Era, certainty model.Certainty) {
	fault, known := o.faults[key]
	if !known {
		fault = e.faultOf(key.owner, s)
		fault.Rule = model.RuleOutOfBounds
		if key.flaw == misalignment {
			fault.Rule, fault.Align = model.RuleMisalignedAccess, model.Bytes(s.Misses)
		}
	}
	if era == flow.Older {
		fault.Older = surer(fault.Older, certainty)
	} else {
		fault.Newer = surer(fault.Newer, certainty)
	}
	o.faults[key] = fault
}

func surer(a, b model.Certainty) model.Certainty {
	if b == model.Certain {
		return b
	}
	return cmp.Or(a, b)
}

// addLatest leaves a fault certain after 6.12 only if all that those releases have learnt cannot clear it.
// Where it may, their frames count too.
func (o *outcome) addLatest(latest []*verification) {
	for _, v := range latest {
		for function, frame := range v.frames {
			u := o.functions[function]
			o.functions[function] = usage{max(u.full, frame), max(u.newer, frame), u.jumps}
		}
	}
	for key, fault := range o.faults {
		if fault.Newer == "" {
			continue
		}
		fault.Latest = model.Possible
		if slices.ContainsFunc(latest, func(v *verification) bool { return v.suspects[key].Sure }) {
			fault.Latest = fault.Newer
		}
		o.faults[key] = fault
	}
}

// dropWildMoves leaves an address that is moved too far to the access that uses it, which says more.
func (o *outcome) dropWildMoves() {
	for key, wild := range o.faults {
		if key.flaw != wildMove {
			continue
		}
		for other, fault := range o.faults {
			asSure := fault.Older == wild.Older && fault.Newer == wild.Newer
			if other.flaw == overrun && other.owner == key.owner && asSure {
				delete(o.faults, key)
			}
		}
	}
}

// callbacksOf returns the timer callbacks and the like that a program holds.
func (e *explorer) callbacksOf(entry *entry) []int {
	var callbacks []int
	for _, function := range entry.reached {
		for _, call := range e.Object.Functions[function].Calls {
			if callback, ok := e.calls.Number(call.Callee); ok && call.Kind == model.CallAsync {
				callbacks = append(callbacks, callback)
			}
		}
	}
	slices.Sort(callbacks)
	return slices.Compact(callbacks)
}

func (e *explorer) unregistered(entry *entry, all []*verification) []int {
	return slices.DeleteFunc(e.callbacksOf(entry), func(callback int) bool {
		return slices.ContainsFunc(all, func(v *verification) bool { return slices.Contains(v.registered, callback) })
	})
}
