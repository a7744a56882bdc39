package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/place"
	"github.com/bpfstack/bpfstack/model/wording"
)

// mostOccupants is how many of the largest in a chain's frames are listed.
const mostOccupants = 5

// suspect is a program that a message about a chain may be of.
type suspect struct {
	judged
	image *image
	// doubts counts the figures of the log that the program does not give, though it could.
	doubts int
}

// brokenChains explains a refusal that is about the whole program.
func (e *explainer) brokenChains(images []*image) ([]Finding, error) {
	var suspects []suspect
	var objection string
	var j judged
	for i, m := range images {
		if i == 0 || images[i-1].Program != m.Program {
			j = e.judge(m, e.Message.Rule)
		}
		same, differs := e.compareDepths(m)
		differs = cmp.Or(differs, e.objection(j))
		if differs != "" {
			objection = cmp.Or(objection, differs)
			continue
		}
		s := suspect{judged: j, image: m}
		for _, agrees := range []bool{same, j.exact} {
			if !agrees {
				s.doubts++
			}
		}
		suspects = append(suspects, s)
	}
	switch {
	case len(suspects) == 0 && images[0].Program == images[len(images)-1].Program:
		return nil, fmt.Errorf("the log is from another build of %s: %s", images[0].Name, objection)
	case len(suspects) == 0:
		return nil, fmt.Errorf("the log is from another build: no program can be refused with %q", e.Message.Text)
	}
	least := slices.MinFunc(suspects, func(a, b suspect) int { return cmp.Compare(a.doubts, b.doubts) }).doubts
	suspects = lists.Filter(suspects, func(s suspect) bool { return s.doubts == least })
	suspects = slices.CompactFunc(suspects, func(a, b suspect) bool { return a.image.Program == b.image.Program })
	if first := suspects[0]; !first.exact && first.violation != nil && len(first.Mischarges) == 0 {
		e.notes = append(e.notes, "The log's figures are not those of this object. If the build is the same, "+
			"the kernel found more dead code: give its version with --kernel, and the constants with --set.")
	}
	findings := make([]Finding, len(suspects))
	for i, s := range suspects {
		findings[i] = e.brokenChain(s)
	}
	return findings, nil
}

// compareDepths holds the frames in the log's statistics against the image's.
// The kernel may count less than we do, but never more.
func (e *explainer) compareDepths(m *image) (same bool, objection string) {
	if len(e.Depths) == 0 || slices.ContainsFunc(m.order, (*model.Function).Unbounded) {
		return true, ""
	}
	if len(e.Depths) != len(m.order) {
		return false, fmt.Sprintf("the log has %s, and the object %d",
			phrase.Quantity(len(e.Depths), "function"), len(m.order))
	}
	same = true
	for i, function := range m.order {
		depth, full := e.Depths[i].RoundUp(pointerSize), function.FullFrame.Bytes()
		for _, charge := range m.Mischarges {
			if charge.Root == function.ID && depth > full {
				full = max(full, charge.Frame.RoundUp(pointerSize))
			}
		}
		if depth > full+addedByKernel {
			return false, fmt.Sprintf("the frame of %s is %d bytes in the log, but %d in the object",
				function.Label(), e.Depths[i], full)
		}
		_, unused := function.Narrowed.Range(dialect.All)
		same = same && depth >= full-function.FastcallBytes-unused && depth <= full
	}
	return same, ""
}

// addedByKernel is the most that an inlined bpf_loop and a may_goto add to a frame after it is checked.
const addedByKernel = 24 + 16

// objection says why the kernel cannot have said the message of a program, if it cannot.
func (e *explainer) objection(j judged) string {
	m := &e.Message
	switch {
	case m.Rule == model.RuleTailCallWithCalls && (len(j.TailCalls) == 0 || len(j.functions[j.ID].Calls) == 0):
		return "in the object it does not have both calls and tail calls"
	case m.Rule.IsLocal() && j.violation == nil:
		return fmt.Sprintf("the log says %q, but in the object nothing breaks the rule %s", m.Text, m.Rule)
	case m.Rule == model.RuleTailCallWithCalls, j.exact, len(j.Unknowns) > 0:
		return ""
	case m.Rule == model.RuleFrameSize && j.Depth >= m.Bytes:
		return ""
	case j.violation == nil:
		return fmt.Sprintf("the log says %q, but in the object the heaviest chain, %s, takes %d bytes and breaks "+
			"no such rule", m.Text, strings.Join(j.Names, " → "), j.Depth)
	case m.Bytes > j.violation.Bytes:
		return fmt.Sprintf("the log has %d bytes, but in the object the worst chain, %s, has %d",
			m.Bytes, strings.Join(j.violation.Names, " → "), j.violation.Bytes)
	}
	return ""
}

func (e *explainer) brokenChain(s suspect) Finding {
	f := Finding{Object: s.object.Path, Program: string(s.ID), Rule: e.Message.Rule, Occupants: []Occupant{}}
	chain := s.describe(&f)
	subject := s.functions[s.ID]
	for _, step := range chain.Steps {
		function := s.functions[step.Function]
		if f.Rule == model.RuleCallDepth || f.Rule == model.RuleRecursion || function.Frame > subject.Frame {
			subject = function
		}
	}
	f.Site = siteIn(subject, subject.Position)
	if (f.Rule == model.RuleTailCallStack || f.Rule == model.RuleTailCallWithCalls) && len(s.TailCalls) > 0 {
		// It is the tail call at the end of the chain, or else the program's first.
		call := s.TailCalls[max(0, slices.IndexFunc(s.TailCalls, func(site model.TailCallSite) bool {
			return len(chain.Steps) > 0 && site.Function == chain.Steps[len(chain.Steps)-1].Function
		}))]
		f.Site = siteIn(s.functions[call.Function], call.Position)
	}
	if refused, ok := s.image.follow(e.Path); ok && e.Message.AtInstruction {
		f.Site, f.Inlined = refused.site(), refused.instruction().Inlined
	}
	switch {
	case f.Rule.IsLocal():
		f.Cause = (&account{Refusal: e.Refusal}).words()
		f.Site = siteIn(s.functions[s.violation.Function], s.violation.Position)
	case f.Rule == model.RuleTailCallWithCalls && s.violation == nil:
		f.Cause = (&account{Refusal: e.Refusal}).words()
	case f.Rule == model.RuleTailCallWithCalls, f.Rule == model.RuleCallDepth, f.Rule == model.RuleRecursion:
		f.Cause += " " + e.Message.Cure
	default:
		f.Occupants = s.largestOccupants(chain, f.Rule)
	}
	if s.exact && e.Message.Bytes > 0 && e.Message.Bytes < s.violation.Bytes {
		f.Cause += fmt.Sprintf(" The kernel stopped counting at %d.", e.Message.Bytes)
	}
	return f
}

// describe gives a finding the chain that breaks the rule, or else the heaviest, and the plan.
func (j judged) describe(f *Finding) model.Chain {
	chain := j.Chain
	switch {
	case j.violation != nil:
		chain, f.Cause = j.violation.Chain, j.violation.Message
		if j.Condition != "" {
			f.Cause += " It depends on how it is loaded: " + j.Condition + "."
		}
	case len(j.Unknowns) > 0:
		f.Cause = "The object does not bound this program's depth: " +
			wording.Reasons(j.Unknowns, len(j.Unknowns)) + "."
	}
	for i, step := range chain.Steps {
		link := Link{Step: step, Label: j.functions[step.Function].Label()}
		if i > 0 {
			calls := j.functions[chain.Steps[i-1].Function].Calls
			at := slices.IndexFunc(calls, func(call model.Call) bool { return call.Callee == step.Function })
			if at >= 0 {
				link.Position = calls[at].Position
			}
		}
		f.Chain = append(f.Chain, link)
	}
	j.judgement.adviser.Advise(j.Program)
	f.Kernel, f.Plan = j.judgement.kernel.Label(), j.Plan
	return chain
}

func (j judged) largestOccupants(chain model.Chain, rule model.Rule) []Occupant {
	occupants := []Occupant{}
	steps := chain.Steps
	if rule == model.RuleTailCallStack && len(steps) > 0 {
		// The frame that makes the tail call does not count.
		steps = steps[:len(steps)-1]
	}
	for _, step := range steps {
		function := j.functions[step.Function]
		for i := range function.Slots {
			if held := function.Slots[i].Largest(); held != nil && held.Size > 0 {
				occupants = append(occupants, occupantOf(function, place.Place{Occupant: held}.Holder()))
			}
		}
	}
	slices.SortStableFunc(occupants, func(a, b Occupant) int { return cmp.Compare(b.Size, a.Size) })
	return occupants[:min(len(occupants), mostOccupants)]
}

// isBelowLimit tells a frame that is too large from an access that leaves its variable: the kernel words both alike.
func (e *explainer) isBelowLimit(s spot, t target) bool {
	m := &e.Message
	if m.Kind != verifierlog.Outside || e.wasMoved(s) {
		return false
	}
	if m.Indexed {
		return model.Bytes(-t.anchor) > e.options.Kernel.Limit()
	}
	return m.Size >= 0 && t.anchor.Add(m.Size) <= 0 && t.anchor < 0
}

func (e *explainer) frameTooLarge(f *Finding, s spot, t target) {
	f.Rule = model.RuleFrameSize
	for _, p := range s.resolve(t, 0, 1) {
		f.name(s, t.owner.function, p.Holder())
	}
	e.judge(s.image, f.Rule).describe(f)
	where := place.Address(t.anchor)
	if first := f.Occupants[0]; first.Name != "" || first.Type != "" && first.Kind == model.KindTemporary {
		where = cmp.Or(first.Name, first.Label) + ", at " + where + ","
	}
	f.Cause = strings.TrimSpace(fmt.Sprintf("The access to %s is below the limit of the stack. %s", where, f.Cause))
}
