package explain

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
)

// target is the memory that a refused instruction is about.
type target struct {
	// owner has the frame, and is the instruction itself or a call that leads to it. Its function is nil if not known.
	owner point
	// anchor is the address without its variable part.
	anchor model.Offset
	// access is what the analysis has for it, if anything.
	access *model.Access
}

// targets returns the memory that a spot uses. There are several if the log does not say which call led to it.
func (e *explainer) targets(s spot) []target {
	anchor, known := e.loggedAddress(s)
	at := s.point
	if s.decoded().Kind() == insn.Arithmetic {
		// The kernel refused to compute the address, before anything used it.
		at, _ = firstUse(s.point)
	}
	// assumed holds those for which the analysis has no access.
	var targets, assumed []target
	visited := map[point]bool{}
	var visit func(p point, callers []point)
	visit = func(p point, callers []point) {
		if visited[p] {
			return
		}
		visited[p] = true
		found := e.targetsAt(p, p == at, anchor, known)
		switch {
		case len(found) > 0:
			targets = append(targets, found...)
		case s.ownsAll(p):
			assumed = append(assumed, target{owner: p, anchor: anchor})
		case len(callers) > 0:
			visit(callers[0], callers[1:])
		default:
			for _, call := range s.callsOf(p.function) {
				visit(call, nil)
			}
		}
	}
	visit(at, s.callers)
	switch {
	case len(targets) > 0, !known:
		return targets
	case len(assumed) > 0:
		return assumed
	}
	return []target{{anchor: anchor}}
}

// ownsAll reports whether any stack address at an instruction must be in its own function's frame.
func (s spot) ownsAll(p point) bool {
	base, _ := p.decoded().Base()
	return base == insn.FramePointer || p.function == s.order[0] || p.function.Global && len(s.callers) == 0
}

// targetsAt returns the accesses of an instruction that can be the refused one, by their anchors.
func (e *explainer) targetsAt(p point, isRefused bool, anchor model.Offset, known bool) []target {
	var targets []target
	m := &e.Message
	varies := m.Indexed || m.Kind == verifierlog.WildPointer
	for i := range p.instruction().Accesses {
		access := &p.instruction().Accesses[i]
		t := target{owner: p, anchor: anchor, access: access}
		otherArgument := isRefused && access.Argument != 0 && m.Register > 0 && access.Argument != m.Register &&
			m.Kind != verifierlog.WildPointer && m.Kind != verifierlog.ForbiddenIndex
		switch {
		case !touches(*access), otherArgument && p.instruction().Callee == "":
			continue
		case !known && varies && !access.Inexact:
			continue
		case !known:
			t.anchor = access.Anchor
		case access.Anchor != anchor && (anchor < access.Start || anchor >= access.End):
			continue
		}
		if !slices.ContainsFunc(targets, func(other target) bool { return other.anchor == t.anchor }) {
			targets = append(targets, t)
		}
	}
	return targets
}

// loggedAddress returns the fixed part of the refused address, as the object has it, where the log gives it.
func (e *explainer) loggedAddress(s spot) (model.Offset, bool) {
	m, decoded := &e.Message, s.decoded()
	base, direct := decoded.Base()
	if decoded.Kind() == insn.Arithmetic {
		_, further := firstUse(s.point)
		offset, known := e.Pointer(uint8(decoded.Dst()))
		if m.HasOffset {
			offset, known = m.Offset, true
		}
		// The address may also be what is added to the number.
		return offset + further, known && (m.HasOffset || s.holdsAddress(decoded.Dst()))
	}
	switch {
	case m.HasOffset && direct && s.instruction().Relocated:
		moved, known := e.loggedOffset()
		return m.Offset - moved + model.Offset(decoded.Offset()), known
	case m.HasOffset && m.Kind != verifierlog.ForbiddenIndex:
		return m.Offset, true
	case direct:
		offset, known := e.Pointer(uint8(base))
		return offset + model.Offset(decoded.Offset()), known
	case m.Register >= 0:
		return e.Pointer(uint8(m.Register))
	}
	return 0, false
}

// loggedOffset returns the offset in the last instruction as it was loaded.
func (e *explainer) loggedOffset() (model.Offset, bool) {
	_, operands := e.At(e.Last()).Decoded()
	return model.Offset(operands.Number()), len(operands.Numbers) > 0
}

// holdsAddress reports false if the path shows that a register was last given something other than an address.
func (s spot) holdsAddress(register insn.Register) bool {
	for _, p := range s.before {
		if decoded := p.decoded(); decoded.Kind() == insn.Arithmetic && decoded.Dst() == register {
			return isAddition(decoded) || decoded.Bits() == 64 && decoded.Computes(insn.Move) && decoded.UsesSrc()
		}
	}
	return true
}

// mostAhead is how far an address is followed to its use.
const mostAhead = 32

// firstUse follows a new address to the access or the call that it is for, and returns the constants
// that are added to it on the way. It returns the start if it finds none.
func firstUse(start point) (use point, added model.Offset) {
	holders := map[insn.Register]model.Offset{start.decoded().Dst(): 0}
	for p := (point{start.function, start.at + 1}); p.exists() && p.at <= start.at+mostAhead; p.at++ {
		decoded := p.decoded()
		base, direct := decoded.Base()
		if offset, holds := holders[base]; direct && holds {
			return p, offset + model.Offset(decoded.Offset())
		}
		source, copied := holders[decoded.Src()]
		_, changed := holders[decoded.Dst()]
		switch {
		case decoded.IsCall():
			for argument := insn.R1; argument <= insn.R5; argument++ {
				if offset, holds := holders[argument]; holds {
					return p, offset
				}
			}
		case decoded.Computes(insn.Move) && decoded.UsesSrc() && copied:
			holders[decoded.Dst()] = source
		case isAddition(decoded) && changed && !decoded.UsesSrc():
			holders[decoded.Dst()] += model.Offset(decoded.Immediate())
		case decoded.Computes(insn.Move), isLoad(decoded):
			delete(holders, decoded.Dst())
		}
	}
	return start, 0
}

// isAddition reports whether an instruction adds to all 64 bits of its destination, as one must to an address.
func isAddition(i insn.Instruction) bool { return i.Computes(insn.Add) && i.Bits() == 64 }

func isLoad(i insn.Instruction) bool {
	return i.Kind() == insn.Load || i.Kind() == insn.LoadWide || i.Kind() == insn.LoadPacket
}
