package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// maxLinked is how many copies of a number the kernel narrows, where it has a limit.
const maxLinked = 6

// maxLinks is how many links a state can have.
const maxLinks = 63

// linkTo returns a copy of a value, and sees to it that the two share a link.
func (r *run) linkTo(s *state, v *value) value {
	learns := v.kind == number && !v.isConstant() || v.kind == memory && v.is(orOther)
	if r.Effort == Alone || !learns || v.link != 0 && v.addend() == 0 {
		return *v
	}
	if s.links == maxLinks {
		s.renumberLinks()
	}
	*v = v.unlinked()
	if v.carrier() != 0 && !v.isSettled() && !r.every.Has(dialect.IgnoresLoneLinks) {
		*v = v.with(altered)
	}
	if s.links < maxLinks {
		s.links++
		v.link = s.links
	} else {
		*v = v.with(blurred)
	}
	return *v
}

// linkIf is [run.linkTo] for a kind of copy that only some dialects link. A settled number needs none of them to.
func (r *run) linkIf(trait dialect.Traits, s *state, v *value) value {
	switch {
	case r.Effort == Alone || v.isSettled() || v.kind == memory || r.every.Has(trait):
		return r.linkTo(s, v)
	case v.kind == number && r.disputes(trait):
		*v = v.with(blurred)
	}
	return v.unlinked()
}

// renumberLinks drops the links that join no two values in use, and numbers the others in order.
func (s *state) renumberLinks() {
	if s.links == 0 {
		return
	}
	var holders, renumbered [maxLinks + 1]uint8
	linked := s.linked(make([]*value, 0, 16))
	for _, v := range linked {
		if v.kind != unused {
			holders[v.link] = min(holders[v.link]+1, 2)
		}
	}
	s.links = 0
	for _, v := range linked {
		if holders[v.link] < 2 {
			*v = v.unlinked()
			continue
		}
		if renumbered[v.link] == 0 {
			s.links++
			renumbered[v.link] = s.links
		}
		v.link = renumbered[v.link]
	}
}

// linked appends the values that have a link, in the order in which the kernel counts copies.
func (s *state) linked(to []*value) []*value {
	for v := range s.values {
		if v.link != 0 {
			to = append(to, v)
		}
	}
	return to
}

// limitLinks unlinks the copies of a branch's operands for which the kernel has no room. The source's come first.
func (r *run) limitLinks(s *state, operands ...value) {
	copies, inUse := 0, 0
	for n, tested := range operands {
		if tested.link == 0 || tested.kind != number || tested.isSettled() || n > 0 && tested.link == operands[0].link {
			continue
		}
		r.spend(s.size())
		for v := range s.values {
			if tested.is(blurred) && *v == tested.unlinked() {
				// Some dialect, or some path, may have it for a copy.
				copies++
			}
			if v.link != tested.link {
				continue
			}
			copies++
			if v.kind != unused {
				inUse++
			}
			if copies > maxLinked {
				// Newer kernels do not count the registers that are out of use.
				*v = v.unlinked()
				if inUse <= maxLinked || r.disputes(dialect.LinksAtMostSix) {
					*v = v.with(blurred)
				}
			}
		}
	}
}

// narrow gives a register what a test has shown of it, and its copies too.
func (r *run) narrow(s *state, register insn.Register, narrowed value) {
	tested := &s.registers[register]
	old := *tested
	if narrowed == old || register >= insn.FramePointer {
		return
	}
	if old.link == 0 {
		*tested = narrowed.unlinked()
		return
	}
	*tested = narrowed
	r.spend(s.size())
	for v := range s.values {
		switch {
		case v.link != old.link || v.kind == unused || v == tested:
		case v.addend() == 0 && old.addend() == 0:
			*v = narrowed.carriedBy(*v)
		default:
			*v = r.apart(*v, narrowed, v.addend()-old.addend())
		}
	}
}

// apart works a linked number out anew from the one that was tested. The kernel drops what else it knew of it, so
// one that links the two may know less than one that does not.
func (r *run) apart(old, tested value, distance int64) value {
	n := scalar.AtDistance(r.every, r.numberOf(tested), distance)
	doubts := tested.marks & (unsure | opaque)
	if r.disputes(dialect.LinksSums) || r.disputes(dialect.LinksDifferences) && min(old.addend(), tested.addend()) < 0 {
		n, doubts = scalar.Join(n, r.numberOf(old)), doubts|blurred
	} else if r.disputes(dialect.LinksDifferences) {
		doubts |= blurred
	}
	v := r.valueOf(n).with(doubts)
	v.link, v.fixed = old.link, old.fixed
	return v.carriedBy(old)
}

// linkSum keeps the link of a number to which a constant is added, as far as the dialects do.
func (r *run) linkSum(s *state, i insn.Instruction, a, b, sum value) value {
	by, trait := b.n, dialect.LinksSums
	if i.Bits() == 32 {
		by = int64(int32(by))
	}
	if i.Operation() == insn.Subtract {
		by = -by
	}
	if by < 0 || i.Operation() == insn.Subtract {
		trait = dialect.LinksDifferences
	}
	switch {
	case a.addend() != 0 || by != int64(int32(by)) || a.is(settled) || sum.is(single):
	case by == 0 && r.some.Has(trait), i.Bits() == 32 && r.some.Has(dialect.LinksDifferences):
		// Those that link such a sum know more than we do.
		for v := range s.values {
			if v.link == a.link {
				*v = v.with(blurred)
			}
		}
		return sum.with(blurred)
	case i.Bits() == 64 && r.some.Has(trait):
		sum.link, sum.fixed = a.link, int32(by)
	}
	return sum
}
