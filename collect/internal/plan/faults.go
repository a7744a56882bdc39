package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/check"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// faultKey is one way in which a spot is wrong.
type faultKey struct {
	spotKey
	rule  model.Rule
	cause model.Cause
}

func compareFaults(a, b faultKey) int {
	return cmp.Or(cmp.Compare(a.owner, b.owner), cmp.Compare(a.at, b.at),
		cmp.Compare(a.maker.Function, b.maker.Function), cmp.Compare(a.maker.At, b.maker.At),
		cmp.Compare(a.maker.Argument, b.maker.Argument), cmp.Compare(a.handling, b.handling),
		cmp.Compare(b.rule, a.rule), cmp.Compare(a.cause, b.cause))
}

// addFault takes in what some dialects make of a finding. With fromAlone, no finer run has come to an end.
func (p *planner) addFault(o *outcome, f *finding, dialects dialect.Set, fromAlone bool) {
	fault := p.faultOf(&f.access, f.Verdict)
	fault.Refused, fault.Unproved = f.refused()&dialects, f.unproved()&dialects
	fault.Sometimes = fault.Sometimes || f.hasSafeWay && f.Rule == model.RuleUninitializedRead
	for _, turn := range f.turns {
		fault.Path = append(fault.Path,
			model.Branch{Function: p.object.Functions[turn.Function].ID, Instruction: turn.At, Taken: turn.Taken})
	}
	fault.Doubt = cmp.Or(f.Doubt, model.DoubtPaths)
	if fromAlone && fault.Doubt == model.DoubtPaths {
		fault.Doubt = model.DoubtWork
	}
	if key := (faultKey{spotOf(&f.access), f.Rule, f.Cause}); fault.Refused|fault.Unproved != 0 {
		o.faults[key] = joined(o.faults[key], fault)
	}
}

// joined returns one fault for two of the same key, in the words of the surer. The first may be empty.
func joined(a, b model.Fault) model.Fault {
	refused, unproved := a.Refused|b.Refused, a.Unproved|b.Unproved
	doubt := b.Doubt
	if a.Unproved != 0 {
		doubt = a.Doubt
	}
	if a.Rule == "" || a.Speculative && !b.Speculative || b.Refused > a.Refused {
		a = b
	}
	a.Refused, a.Unproved, a.Doubt = refused, unproved&^refused, doubt
	if a.Unproved == 0 {
		a.Doubt = ""
	}
	return a
}

// faultOf describes an access, but not who refuses it.
func (p *planner) faultOf(a *flow.Access, v check.Verdict) model.Fault {
	maker, isMove := p.Code.Functions[a.Maker.Function], a.Handling == flow.Moved
	fault := model.Fault{
		Rule: v.Rule, Cause: v.Cause, Function: p.object.Functions[maker.Number].ID, Instruction: a.Maker.At,
		Writes: a.Use.Writes(), Owner: p.object.Functions[a.Owner].ID, OwnerInstruction: a.At,
		Reach: model.Extent{Offset: a.Start, Size: model.Bytes(max(a.End-a.Start, 0))}, Anchor: p.anchorOf(a),
		Indexed: a.Offset.Varies() && a.Offset.Grounds != flow.Relocated || isMove,
		Unbounded: isMove || check.IsUnbounded(a) || a.End >= flow.Far/2 ||
			a.Offset.Grounds == flow.Relocated && a.Open,
	}
	if a.Maker.Argument != 0 {
		fault.Callee, fault.Argument = p.Code.CalleeName(maker, a.Maker.At), int(a.Maker.Argument)
	}
	if number, ok := a.Map(); ok {
		fault.Map = p.Code.Maps[number].Name
	}
	if fault.Unbounded {
		fault.Reach = model.Extent{Offset: fault.Anchor}
	}
	switch u := a.Unwritten; v.Rule {
	case model.RuleMisalignedAccess:
		fault.Align = model.Bytes(a.Boundary)
	case model.RuleUninitializedRead:
		fault.Unwritten = model.Extent{Offset: model.Offset(u.Start), Size: model.Bytes(u.End - u.Start)}
		fault.Sometimes, fault.Writes = u.Sometimes, !a.Use.Reads()
		if u.Start == u.End {
			fault.Unwritten, fault.Sometimes = fault.Reach, true
		}
	default:
	}
	return fault
}

// anchorOf returns an address in the object that an access is meant for. In the round of a loop that goes too far
// the address is fixed, and the function alone knows where the loop began.
func (p *planner) anchorOf(a *flow.Access) model.Offset {
	if alone := p.alone[a.Owner].seen.spots[spotOf(a)]; alone != nil && !a.Offset.Varies() {
		for _, f := range alone.findings {
			if f.access.Offset.Varies() && f.Rule == model.RuleOutOfBounds {
				return alone.first
			}
		}
	}
	return min(max(a.Anchor, -flow.Far), flow.Far)
}

func (p *planner) addMischarge(o *outcome, root int, a *flow.Access) {
	if frame := check.DepthOf(a).Early; frame > o.mischarges[root].Frame {
		o.mischarges[root] = model.Mischarge{
			Root: p.object.Functions[root].ID, Frame: frame,
			Function: p.object.Functions[a.Maker.Function].ID, Instruction: a.Maker.At,
		}
	}
}

// finishFaults adds the faults that no single access shows, and drops those that another tells better.
func (p *planner) finishFaults(e *entry, o *outcome, firsts []*sighting) {
	p.addTailCallsInCallbacks(e, o)
	toldOfIndex := map[int32]bool{}
	for _, key := range slices.SortedFunc(maps.Keys(o.faults), compareFaults) {
		fault := o.faults[key]
		switch {
		case key.handling == flow.Moved:
			o.leaveToAccess(key, &fault)
		case key.rule == model.RuleVariableOffset && key.cause == "":
			// One index is enough to tell of a function.
			if toldOfIndex[key.owner] {
				fault = model.Fault{}
			}
			toldOfIndex[key.owner] = true
		case key.rule == model.RuleUninitializedRead && fault.Unproved&newest == 0 && fault.Callee == "":
			// No real path makes the load, so it is worth telling only where root may be refused.
			refusing := dialect.Without(dialect.AllowsUnwritten) | countingEarly
			if p.storesAtIndex(int(key.owner)) {
				refusing |= dialect.Without(dialect.ScrubsSpills)
			}
			fault.Unproved &= refusing
		}
		o.faults[key] = fault
		if fault.Refused|fault.Unproved == 0 {
			delete(o.faults, key)
		}
	}
	if e.program == nil || !verifier.NeedsPerfmon(e.program.Section) {
		p.addSpeculative(e, o, firsts)
	}
}

// leaveToAccess takes from a fault about a move the dialects for which a use of the address says as much.
func (o *outcome) leaveToAccess(move faultKey, fault *model.Fault) {
	for key, other := range o.faults {
		if key.owner == move.owner && key.handling != flow.Moved && other.Indexed && key.rule == model.RuleOutOfBounds {
			fault.Refused &^= other.Refused
			fault.Unproved &^= other.Refused | other.Unproved
		}
	}
}

// addSpeculative adds the buffers that only a mispredicted branch leaves unwritten. Without CAP_PERFMON the verifier
// walks those too. Only a buffer is worth saying so of: the source has no hold on the compiler's reloads.
func (p *planner) addSpeculative(e *entry, o *outcome, firsts []*sighting) {
	for _, function := range e.reached {
		if !p.mayBlameSpeculation(function) {
			continue
		}
		for _, f := range p.alone[function].seen.findings {
			a := &f.access
			key := faultKey{spotOf(a), f.Rule, f.Cause}
			isReached := func(s *sighting) bool { return s.spots[key.spotKey] != nil }
			if f.Rule != model.RuleUninitializedRead || a.Handling != flow.AsBuffer || !a.Use.Reads() || a.Either ||
				a.Open || !slices.ContainsFunc(firsts, isReached) {
				continue
			}
			if known := o.faults[key]; known.Unproved&newest == 0 && known.Refused&newest == 0 {
				fault := p.faultOf(a, f.Verdict)
				fault.Speculative, fault.Doubt = true, model.DoubtLoader
				fault.Refused, fault.Unproved = known.Refused, f.Unproved&^known.Refused
				o.faults[key] = fault
			}
		}
	}
}

// mayBlameSpeculation is false where a function alone may miss a write for another reason than a branch that is
// tested twice: for its constants, its arguments or an index.
func (p *planner) mayBlameSpeculation(function int) bool {
	seen := p.alone[function].seen
	return !seen.ReadsConstants && (p.calls.callers[function] == 0 || p.Flow.IsGlobal(function, flow.EitherLoader)) &&
		!p.storesAtIndex(function)
}

func (p *planner) storesAtIndex(function int) bool {
	return slices.ContainsFunc(p.alone[function].seen.findings, func(f *finding) bool {
		return f.access.Open && f.access.Use.Writes()
	})
}

func (p *planner) addTailCallsInCallbacks(e *entry, o *outcome) {
	for _, caller := range e.reached {
		for _, call := range p.object.Functions[caller].Calls {
			callback, defined := p.calls.number(call.Callee)
			if !defined || !p.jumps[callback] || call.Kind == model.CallDirect ||
				call.Kind != model.CallException && !o.callbacks[callback] {
				continue
			}
			for _, function := range p.calls.reached(callback) {
				for site := range p.alone[function].seen.Jumps {
					a := flow.Access{Owner: int32(function), At: site.At}
					a.Maker = flow.Maker{Function: a.Owner, At: a.At}
					v := check.TailCallIn(call.Kind, function == callback && o.jumps[site] != nil)
					p.addFault(o, &finding{Verdict: v, access: a, always: v.Wrong}, dialect.All, false)
				}
			}
		}
	}
}

// restsOnCode reports whether a fault holds for some dialects, and a closer look at the code could change that.
func restsOnCode(f *model.Fault, dialects dialect.Set) bool {
	return (f.Refused|f.Unproved)&dialects != 0 && !f.Speculative && isSettleable(f.Rule, f.Doubt)
}
