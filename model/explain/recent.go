package explain

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/place"
)

const (
	// recentInstructions is how many count as the last.
	recentInstructions = 16
	mostRecent         = 8
)

// otherRefusal gives the line, and the stack that the last instructions used.
func (e *explainer) otherRefusal(s spot) Finding {
	f := e.newFinding(s)
	f.Recent, f.Cause = e.recent(s), strings.TrimSpace(e.wideLength(s)+" "+e.lostBound(s))
	for _, use := range f.Recent {
		if !slices.Contains(f.Occupants, use.Occupant) {
			f.Occupants = append(f.Occupants, use.Occupant)
		}
	}
	if f.Cause == "" && e.Message.Meaning != nil {
		refusal := *e.Refusal
		if len(refusal.Path) == 0 {
			// The spot stands in for the instruction that the log lacks.
			refusal.Path = []verifierlog.Index{s.indexOf(s.point)}
		}
		accountFor(&refusal, objectWitness{s.image, refusal.Path}).apply(&f)
	}
	return f
}

// recent lists the accesses of the refused instruction, the loads of its operands, and then those before it.
func (e *explainer) recent(s spot) []Use {
	points := slices.Concat([]point{s.point}, e.reloads(s), s.before[:min(len(s.before), recentInstructions)])
	var uses []Use
	for i, p := range points {
		if !slices.Contains(points[:i], p) {
			uses = append(uses, s.usesAt(p)...)
		}
	}
	return uses[:min(len(uses), mostRecent)]
}

// usesAt returns one use for each occupant that an instruction touches.
func (s spot) usesAt(p point) []Use {
	var uses []Use
	var held []*model.Occupant
	for _, access := range lists.Filter(p.instruction().Accesses, touches) {
		bytes := model.Extent{Offset: access.Anchor, Size: model.Bytes(access.End - access.Anchor)}
		if access.Inexact {
			bytes.Size = 1
		}
		for _, part := range place.Resolve(s.object, p.function, bytes, p.at) {
			earlier := slices.Index(held, part.Occupant)
			if earlier >= 0 || access.Inexact {
				part = part.Holder()
			}
			use := Use{Site: p.site(), Use: access.Use, Occupant: occupantOf(p.function, part)}
			if earlier < 0 {
				uses, held = append(uses, use), append(held, part.Occupant)
				continue
			}
			if uses[earlier].Use != use.Use {
				use.Use = model.UseUpdate
			}
			uses[earlier] = use
		}
	}
	return uses
}

// reloads returns the loads from the stack that the refused instruction's operands come from, latest first.
func (e *explainer) reloads(s spot) []point {
	wanted := e.operands(s)
	var loads []point
	for _, p := range s.before {
		decoded := p.decoded()
		switch {
		case p.function != s.function:
			return loads
		case decoded.IsCall():
			for register := range insn.R6 {
				delete(wanted, register)
			}
		case !wanted[decoded.Dst()]:
		case decoded.Kind() == insn.Arithmetic:
			wanted[decoded.Dst()] = !decoded.Computes(insn.Move)
			if decoded.UsesSrc() {
				wanted[decoded.Src()] = true
			}
		case isLoad(decoded):
			delete(wanted, decoded.Dst())
			if slices.ContainsFunc(p.instruction().Accesses, touches) {
				loads = append(loads, p)
			}
		}
	}
	return loads
}

// operands returns the register that the message names, or else those that the instruction reads.
func (e *explainer) operands(s spot) map[insn.Register]bool {
	decoded := s.decoded()
	base, direct := decoded.Base()
	switch {
	case e.Message.Register >= 0:
		return map[insn.Register]bool{insn.Register(e.Message.Register): true}
	case decoded.IsCall():
		lengths := map[insn.Register]bool{}
		for _, buffer := range helper.ByName(s.instruction().Target).Buffers {
			lengths[insn.Register(buffer.Size.In)] = buffer.Size.In != 0
		}
		if aboutBounds.MatchString(e.Message.Text) {
			return lengths
		}
		return map[insn.Register]bool{1: true, 2: true, 3: true, 4: true, 5: true}
	case decoded.Kind() == insn.Atomic, decoded.Kind() == insn.Store && decoded.UsesSrc():
		return map[insn.Register]bool{base: true, decoded.Src(): true}
	case direct:
		return map[insn.Register]bool{base: true}
	}
	return map[insn.Register]bool{decoded.Dst(): true, decoded.Src(): decoded.UsesSrc()}
}

// aboutBounds matches the messages that a number with too wide a range leads to.
var aboutBounds = regexp.MustCompile(`unbounded|min value|max value|zero-sized|variable-offset|` +
	`invalid access to (map|memory|packet)|outside of the`)

// wideLength words the fault that was found at the spot, if any. The kernel may object to a length by itself,
// before it comes to the stack.
func (e *explainer) wideLength(s spot) string {
	fault := s.fault(model.RuleOutOfBounds)
	if fault == nil || !aboutBounds.MatchString(e.Message.Text) {
		return ""
	}
	return s.worded(fault).Message()
}

// lostBound points out a number that was loaded from the stack and used with no check in between.
func (e *explainer) lostBound(s spot) string {
	if !aboutBounds.MatchString(e.Message.Text) {
		return ""
	}
	for _, load := range e.reloads(s) {
		uses := s.usesAt(load)
		if len(uses) == 0 || s.checkedSince(load) || e.loadsAddress(s, load) {
			continue
		}
		where := fmt.Sprintf("instruction %d", load.at)
		if instruction := load.instruction(); instruction.Line > 0 {
			where = fmt.Sprintf("%s:%d", path.Base(instruction.File), instruction.Line)
		}
		return fmt.Sprintf("A number is loaded from %s (%s) and used without a check. A bound that was checked "+
			"on another copy may not hold for it. Just before its use, put barrier_var() on it, "+
			"and after that check both of its ends.",
			uses[0].Occupant.Label, where)
	}
	return ""
}

// checkedSince reports whether a branch between a load and the spot tests what it loads.
func (s spot) checkedSince(load point) bool {
	register := load.decoded().Dst()
	return slices.ContainsFunc(s.before[:slices.Index(s.before, load)], func(p point) bool {
		decoded := p.decoded()
		return decoded.Kind() == insn.Branch &&
			(decoded.Dst() == register || decoded.UsesSrc() && decoded.Src() == register)
	})
}

// loadsAddress tells a saved pointer from a number: by the log's state, by its type, or by its use.
func (e *explainer) loadsAddress(s spot, load point) bool {
	if e.Instructions[s.indexOf(load)].LoadsPointer {
		return true
	}
	if model.Bytes(load.decoded().Width()) < pointerSize {
		return false
	}
	for _, access := range load.instruction().Accesses {
		for _, held := range access.Occupants {
			if held.HoldsPointer || held.Spill != nil && held.Spill.Holds == model.ValueAddress {
				return true
			}
		}
	}
	register := load.decoded().Dst()
	base, direct := s.decoded().Base()
	isSum := isAddition(s.decoded()) && s.decoded().Dst() == register
	return direct && base == register || isSum
}
