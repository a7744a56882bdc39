package debuginfo

import (
	"iter"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// stay is a stretch during which a register holds a variable. There are very many, and few are asked for,
// so the declaration is not read yet.
type stay struct {
	dwarf.RegisterPiece
	during   model.Interval
	variable dwarf.Offset
}

// RegisterStays returns how many records [Function.InRegister] goes through.
func (f *Function) RegisterStays(register insn.Register) int {
	if register >= insn.FramePointer {
		return 0
	}
	return len(f.stays[register])
}

// InRegister yields the variables, or parts of them, that a register holds when an instruction starts.
// Those of outer scopes come first.
func (f *Function) InRegister(
	register insn.Register, at code.Index,
) iter.Seq2[*Declaration, dwarf.RegisterPiece] {
	return func(yield func(*Declaration, dwarf.RegisterPiece) bool) {
		if register >= insn.FramePointer {
			return
		}
		for _, s := range f.stays[register] {
			if at < s.during.Start() || at >= s.during.End() {
				continue
			}
			d, err := f.source.origin(s.variable, 0)
			if err == nil && d.Type != nil && d.Name != "" && !yield(d, s.RegisterPiece) {
				return
			}
		}
	}
}

// Variable returns what a name means at an instruction, or nil if it is no local variable.
func (f *Function) Variable(name string, at code.Index) *Declaration {
	const maxTried = 256
	tried := 0
	for id := f.ScopeAt(at); ; id = f.Scopes[id].Parent {
		scope := &f.Scopes[id]
		for _, variable := range slices.Backward(scope.variables) {
			tried++
			if tried > maxTried {
				return nil
			}
			if d, err := f.source.origin(variable, 0); err == nil && d.Name == name && d.Type != nil {
				return d
			}
		}
		// An inlined function does not see the variables of its caller.
		if id == 0 || scope.call != 0 {
			return nil
		}
	}
}
