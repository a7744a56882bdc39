package plan

import (
	"maps"
	"slices"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// outcome is what the kernels make of a program with some values, by one loader.
type outcome struct {
	values *constants.Values
	loader flow.Loader
	// own says that the object's own values are among them.
	own bool
	// functions lacks those that no kernel counts.
	functions    map[int]usage
	doubts       doubts
	faults       map[faultKey]model.Fault
	unregistered []int

	callbacks  map[int]bool
	jumps      flow.Jumps
	mischarges map[int]model.Mischarge
	ranges     ranges
	tests      []constants.Test
	open       map[constants.Constant]bool
	// indexed says that a constant may be an index or a length, or bound one.
	indexed bool
	// weight is that of the heaviest chain on the oldest kernels. It is set only if constants are open.
	weight model.Bytes
	work   int
}

// usage is what one function comes to.
type usage struct {
	frames [dialect.Count]model.Bytes
	jumps  bool
}

// most returns the largest frame of some dialects.
func (u usage) most(dialects dialect.Set) (frame model.Bytes) {
	for d := range dialects.Each() {
		frame = max(frame, u.frames[d])
	}
	return frame
}

func (u usage) max(other usage) usage {
	for d := range u.frames {
		u.frames[d] = max(u.frames[d], other.frames[d])
	}
	u.jumps = u.jumps || other.jumps
	return u
}

// count has some dialects count at least so much of a function's frame.
func (o *outcome) count(function int, frame model.Bytes, dialects dialect.Set) {
	u := o.functions[function]
	for d := range dialects.Each() {
		u.frames[d] = max(u.frames[d], frame)
	}
	if u != (usage{}) {
		o.functions[function] = u
	}
}

// doubt is why a frame cannot be bounded.
type doubt struct {
	flow.Site
	kind model.UnknownKind
}

// doubts say for which dialects each holds.
type doubts map[doubt]dialect.Set

func (d doubts) add(s *sighting, dialects dialect.Set) {
	for site, kind := range s.Doubts {
		d[doubt{site, kind}] |= dialects
	}
	for function, f := range s.frames {
		for _, at := range f.unbounded {
			d[doubt{flow.Site{Function: function, At: at}, model.UnknownOffset}] |= dialects
		}
	}
}

func (o *outcome) equals(other *outcome) bool {
	sameFault := func(a, b model.Fault) bool { return a.Refused == b.Refused && a.Unproved == b.Unproved }
	return maps.Equal(o.functions, other.functions) && maps.Equal(o.doubts, other.doubts) &&
		maps.EqualFunc(o.faults, other.faults, sameFault) && slices.Equal(o.unregistered, other.unregistered)
}

// withOlder adds the dialects that have not been asked to a set that holds the first that has.
func withOlder(dialects dialect.Set) dialect.Set {
	if dialects&asked&-asked != 0 {
		return dialects | dialect.All&^asked
	}
	return dialects
}

var (
	countingEarly = dialect.Without(dialect.CountsEveryAccess)
	newest        = dialect.Only(dialect.Dialect(dialect.Count - 1))
)

func (p *planner) outcome(e *entry, values *constants.Values, loader flow.Loader) *outcome {
	o := &outcome{
		values: values, loader: loader, functions: map[int]usage{}, doubts: doubts{},
		faults: map[faultKey]model.Fault{}, callbacks: map[int]bool{}, jumps: flow.Jumps{},
		mischarges: map[int]model.Mischarge{}, ranges: ranges{}, open: map[constants.Constant]bool{},
	}
	var firsts []*sighting
	registered, verified, pending := map[int]bool{}, map[int]dialect.Set{}, p.firstRoots(e, loader)
	done := map[int]*verification{}
	for ; len(pending) > 0; pending = pending[1:] {
		function, dialects := pending[0].function, pending[0].dialects&^verified[pending[0].function]
		verified[function] |= dialects
		if dialects == 0 {
			continue
		}
		if done[function] == nil {
			done[function] = p.verification(e, root{function, values, loader, e.atRisk})
			firsts, o.work = append(firsts, done[function].first), o.work+done[function].work
		}
		for _, v := range done[function].views {
			v.dialects &= dialects
			if v.dialects != 0 {
				p.add(o, function, v)
				pending = append(pending, p.nextRoots(v, loader)...)
			}
			for callback, use := range v.Callbacks {
				registered[callback] = registered[callback] || use.Async && v.dialects&newest != 0
			}
		}
	}
	if spared := asked &^ p.wanted(); spared != 0 {
		p.add(o, e.function, view{spared, p.fromAlone(e.function).first})
	}
	o.unregistered = slices.DeleteFunc(p.timerCallbacks(e), func(callback int) bool { return registered[callback] })
	p.addUnpruned(e, o)
	p.finishFaults(e, o, firsts)
	for _, s := range firsts {
		for _, c := range s.Open {
			o.open[c] = true
		}
		o.indexed = o.indexed || s.IndexesConstants
	}
	if len(o.open) > 0 {
		o.tests = p.testsOf(e, o, firsts)
	}
	return o
}

// verification shares the work on a global function or a callback among the programs that have it.
func (p *planner) verification(e *entry, r root) *verification {
	switch {
	case e.isPlain:
		return p.fromAlone(r.function)
	case r.function == e.function || r.values != p.Values:
		return p.verify(r)
	}
	cached, _ := p.shared.LoadOrStore(r, sync.OnceValue(func() *verification { return p.verify(r) }))
	verify, _ := cached.(func() *verification)
	return verify()
}

// wanted is a root that some dialects verify.
type wanted struct {
	function int
	dialects dialect.Set
}

func (p *planner) firstRoots(e *entry, loader flow.Loader) []wanted {
	roots := []wanted{{e.function, p.wanted()}}
	if e.isPlain {
		return roots
	}
	for _, call := range p.object.Functions[e.function].Calls {
		if callback, ok := p.calls.number(call.Callee); ok && call.Kind == model.CallException {
			roots = append(roots, wanted{callback, p.wanted()})
		}
	}
	for _, function := range e.reached {
		if function != e.function && p.Flow.IsGlobal(function, loader) {
			roots = append(roots, wanted{function, p.wanted() & dialect.Without(dialect.SkipsDeadGlobals)})
		}
	}
	return roots
}

// nextRoots returns the global functions that a view's live code calls, and the callbacks that it has not followed.
func (p *planner) nextRoots(v view, loader flow.Loader) (roots []wanted) {
	for _, function := range slices.Sorted(maps.Keys(v.Trails)) {
		for _, callee := range p.liveCalls(function, v.Trails[function]) {
			if p.Flow.IsGlobal(callee, loader) {
				roots = append(roots, wanted{callee, v.dialects})
			}
		}
	}
	for _, callback := range slices.Sorted(maps.Keys(v.Callbacks)) {
		if v.Trails != nil && (v.Callbacks[callback].Async || v.Trails[callback] == nil) {
			roots = append(roots, wanted{callback, v.dialects})
		}
	}
	return roots
}

// add takes in what some dialects make of one root.
func (p *planner) add(o *outcome, root int, v view) {
	dialects := withOlder(v.dialects)
	for function, f := range v.frames {
		o.count(function, f.Frame, dialects&^countingEarly)
		o.count(function, f.Early, dialects&countingEarly)
	}
	o.doubts.add(v.sighting, dialects)
	for _, f := range v.findings {
		p.addFault(o, f, dialects, v.Trails == nil)
	}
	if v.dialects&p.wanted() == 0 {
		return
	}
	for site, jump := range v.Jumps {
		o.jumps.Add(site, jump)
		o.functions[site.Function] = o.functions[site.Function].max(usage{jumps: true})
	}
	for callback := range v.Callbacks {
		o.callbacks[callback] = true
	}
	for key, s := range v.spots {
		if p.alone[key.owner].isOpenAt(key) {
			o.ranges.extend(key, s.reach)
		}
	}
	if v.stray != nil && dialects&dialect.Without(dialect.ChargesOwner) != 0 {
		p.addMischarge(o, root, v.stray)
	}
}

// ranges say how far the accesses of some spots reach.
type ranges map[spotKey]extent

func (r ranges) extend(key spotKey, by extent) {
	if known, ok := r[key]; ok {
		by = by.hull(known)
	}
	r[key] = by
}

// isOpenAt reports whether the function alone could not tell how far an access reaches.
func (f *Function) isOpenAt(key spotKey) bool {
	here := f.seen.spots[key]
	return here != nil && len(here.findings) > 0
}

// addUnpruned counts all of a function's code for the dialects that prune none of it.
func (p *planner) addUnpruned(e *entry, o *outcome) {
	for _, function := range e.reached {
		if p.readsConstants[e.function] {
			o.count(function, p.alone[function].Frame, dialect.Without(dialect.ReadsFrozenData))
		}
		if p.alone[function].FastcallBytes > 0 {
			o.count(function, p.alone[function].Frame, dialect.With(dialect.RemovesFastcallSpills))
		}
	}
}

// timerCallbacks returns the timer callbacks and the like that a program holds.
func (p *planner) timerCallbacks(e *entry) []int {
	var callbacks []int
	for _, function := range e.reached {
		for _, call := range p.object.Functions[function].Calls {
			if callback, ok := p.calls.number(call.Callee); ok && isAsync(call) {
				callbacks = append(callbacks, callback)
			}
		}
	}
	slices.Sort(callbacks)
	return slices.Compact(callbacks)
}
