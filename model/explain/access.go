package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/place"
	"github.com/bpfstack/bpfstack/model/verifier"
	"github.com/bpfstack/bpfstack/model/wording"
)

// explainSpot returns a finding for each piece of memory that the refusal at a spot may be about.
func (e *explainer) explainSpot(s spot) []Finding {
	if e.Message.Kind == verifierlog.Other {
		if fault := s.fault(e.Message.Rule); fault != nil {
			return []Finding{e.predicted(s, fault)}
		}
		return []Finding{e.otherRefusal(s)}
	}
	targets := e.targets(s)
	if len(targets) == 0 {
		return []Finding{e.otherRefusal(s)}
	}
	findings := make([]Finding, len(targets))
	for i, t := range targets {
		findings[i] = e.newFinding(s)
		switch f := &findings[i]; {
		case e.isBelowLimit(s, t):
			e.frameTooLarge(f, s, t)
		case e.Message.Rule != "" && e.Message.Kind != verifierlog.ForbiddenIndex:
			e.fault(f, s, t)
		default:
			e.forbiddenUse(f, s, t)
		}
	}
	return findings
}

// fault returns the one of a rule that was found at the spot, or nil.
func (s spot) fault(rule model.Rule) *model.Fault {
	for i := range s.Faults {
		if f := &s.Faults[i]; f.Rule == rule && f.Function == s.function.ID && f.Instruction == s.at {
			return f
		}
	}
	return nil
}

// worded names the places of a fault of the program.
func (p program) worded(fault *model.Fault) wording.Fault {
	finding := wording.Resolve(p.object, fault)
	finding.Privileged = verifier.NeedsPerfmon(p.Section)
	return finding
}

// predicted words a refusal that gives no figures as the fault that was found in its place.
func (e *explainer) predicted(s spot, fault *model.Fault) Finding {
	f, finding := e.newFinding(s), s.worded(fault)
	f.Rule, f.Cause = fault.Rule, finding.Message()
	if finding.Places[0].Occupant != nil {
		f.name(s, s.functions[fault.Owner], finding.Places...)
	}
	return f
}

func (e *explainer) newFinding(s spot) Finding {
	f := Finding{
		Object: s.object.Path, Program: string(s.ID), Rule: cmp.Or(e.Message.Rule, RuleOther), Site: s.site(),
		Inlined: s.instruction().Inlined, Occupants: []Occupant{},
	}
	for _, call := range slices.Backward(s.callers) {
		f.Callers = append(f.Callers, call.site())
	}
	return f
}

// resolve returns the places of some bytes from the target's anchor on.
func (s spot) resolve(t target, skip, size model.Bytes) []place.Place {
	bytes := model.Extent{Offset: t.anchor.Add(skip), Size: max(size, 1)}
	return place.Resolve(s.object, t.owner.function, bytes, t.owner.at)
}

// name adds the places, which lie in the owner's frame, or in that of the spot if the owner is nil.
func (f *Finding) name(s spot, owner *model.Function, places ...place.Place) {
	for _, p := range places {
		f.Occupants = append(f.Occupants, occupantOf(cmp.Or(owner, s.function), p))
	}
}

// fault words the refusal as the fault that it is.
func (e *explainer) fault(f *Finding, s spot, t target) {
	fault := e.observe(s, t)
	predicted := slices.IndexFunc(s.Faults, func(found model.Fault) bool {
		sameOwner := found.Owner == fault.Owner && found.OwnerInstruction == fault.OwnerInstruction
		return found.Function == fault.Function && found.Instruction == fault.Instruction && sameOwner &&
			found.Anchor == fault.Anchor && e.fitsFault(&found, s.point)
	})
	if predicted >= 0 {
		// What the analysis knows of all paths adds to what the kernel saw on one.
		first, run := fault.Unwritten.Offset, s.Faults[predicted].Unwritten
		fault = s.Faults[predicted]
		fault.Unwritten = model.Extent{Offset: first, Size: max(0, model.Bytes(run.Offset.Add(run.Size)-first))}
	}
	finding := s.worded(&fault)
	finding.Observed = predicted < 0 || e.Message.Kind == verifierlog.Unwritten && fault.Unwritten.Size == 0
	if e.Message.Kind == verifierlog.Unwritten {
		e.unwritten(f, s, t, finding)
		return
	}
	f.name(s, t.owner.function, finding.Places...)
	f.Cause = finding.Message()
	if e.wasMoved(s) {
		f.Cause = fmt.Sprintf("The loader moved the access to %s to where the running kernel has that member, "+
			"which is outside the copy on the stack. Read the member from the kernel's struct with BPF_CORE_READ, "+
			"or give the copy a type without preserve_access_index.", place.Words(finding.Places))
	}
	if fault.Indexed && predicted < 0 {
		f.Recent, f.Cause = e.recent(s), strings.TrimSpace(f.Cause+" "+e.lostBound(s))
	}
}

// wasMoved reports whether CO-RE has given a load or a store another offset than the object's.
func (e *explainer) wasMoved(s spot) bool {
	_, direct := s.decoded().Base()
	moved, known := e.loggedOffset()
	return direct && s.instruction().Relocated && (!known || moved != model.Offset(s.decoded().Offset()))
}

// observe makes a fault of what the message says.
func (e *explainer) observe(s spot, t target) model.Fault {
	m, decoded := &e.Message, s.decoded()
	fault := model.Fault{
		Rule: m.Rule, Function: s.function.ID, Instruction: s.at, Position: s.instruction().Position,
		Writes:           decoded.Kind() == insn.Store || decoded.Kind() == insn.Atomic,
		OwnerInstruction: t.owner.at, Anchor: t.anchor, Reach: model.Extent{Offset: t.anchor, Size: m.Size},
		Indexed: m.Indexed || m.Kind == verifierlog.WildPointer, Align: m.Size,
		Unbounded: m.Unbounded, Unwritten: model.Extent{Offset: t.anchor.Add(m.Byte), Size: 1},
	}
	if t.owner.function != nil {
		fault.Owner = t.owner.function.ID
	}
	if decoded.IsCall() {
		fault.Callee, fault.Argument = s.instruction().Target, max(m.Register, 0)
		if t.access != nil && t.owner == s.point {
			fault.Argument = t.access.Argument
		}
	}
	if fault.Indexed && m.Rule != model.RuleMisalignedAccess && m.Rule != model.RuleUninitializedRead {
		fault.Reach = model.Extent{}
		if a := t.access; a != nil && (a.End > 0 || m.Rule == "") && a.End < wildReach && a.Start > -wildReach {
			fault.Reach = model.Extent{Offset: a.Start, Size: model.Bytes(a.End - a.Start)}
		}
	} else if base, direct := decoded.Base(); direct && t.anchor >= 0 && base != insn.FramePointer {
		// The register still points into the variable that is meant.
		fault.Anchor -= model.Offset(decoded.Offset())
	}
	return fault
}

func (e *explainer) unwritten(f *Finding, s spot, t target, finding wording.Fault) {
	places := s.resolve(t, e.Message.Byte, 1)
	for i, p := range places {
		// The kernel names one byte. The rest of a hole, or of a member that it is the first of, goes with it.
		if p.Name() != "" && (p.Hole || p.Offset == p.Whole.Offset) {
			places[i].Size = min(p.Whole.Size-model.Bytes(p.Offset-p.Whole.Offset), e.Message.Size-e.Message.Byte)
		}
	}
	f.name(s, t.owner.function, places...)
	if finding.Observed {
		finding.Places = places
	}
	f.Cause = finding.Message()
	if held := places[0].Occupant; finding.Observed && held != nil {
		if opaque := opaqueType(held.Type, places[0].Path); opaque != "" {
			f.Rule, f.Cause = RuleOther, fmt.Sprintf("%s is %s, whose bytes only the kernel may use. "+
				"Give its address to the functions that are made for it, and neither read nor copy it.",
				held.Label(), opaque)
		} else if strings.HasSuffix(places[0].Type, "*") {
			f.Cause += " A pointer that was written gives the same message without CAP_PERFMON."
		}
	}
}

// opaqueType names the types that the verifier keeps track of on the stack, and lets nothing read.
func opaqueType(typeName, path string) string {
	switch {
	case strings.Contains(typeName, "bpf_dynptr"):
		return "a dynptr"
	case strings.Contains(typeName, "bpf_iter_"):
		return "an iterator"
	case strings.Contains(path, ".__opaque"):
		return "the holder of a dynptr or an iterator"
	}
	return ""
}

// forbiddenUse explains the refusals about one stack access that no rule predicts.
func (e *explainer) forbiddenUse(f *Finding, s spot, t target) {
	width := model.Bytes(s.decoded().Width())
	if s.decoded().IsCall() && t.access != nil {
		// Only the call is known that leads to the access.
		width = model.Bytes(t.access.End - t.anchor)
	}
	places := s.resolve(t, 0, width)
	if e.Message.Kind == verifierlog.ForbiddenIndex {
		fault := e.observe(s, t)
		fault.Indexed = true
		places = s.worded(&fault).Places
	}
	f.name(s, t.owner.function, places...)
	f.Recent = e.recent(s)
	what := f.Occupants[0].Label
	if len(places) > 1 {
		what = place.Words(places)
	}
	f.Cause = (&account{Refusal: e.Refusal, it: &Occupant{Label: what}}).words()
}
