package btfinfo

import (
	"slices"

	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
)

// Linkage says how the kernel verifies a function that a program calls. It verifies a global one by itself,
// and checks each caller's arguments against the prototype. It follows each call into a static one.
type Linkage struct {
	// GlobalToCilium and GlobalToLibbpf differ for a hidden function, which libbpf makes static.
	// They also differ where damaged BTF leaves the question open.
	GlobalToCilium, GlobalToLibbpf bool
	// Buffers and NoStack say what a global function makes of a stack address, as those of a [helper.Helper] do.
	Buffers []helper.Buffer
	NoStack insn.Registers
}

// Linkage looks a function up by its place, since the functions of linked units can share a name.
// It decodes every type that the prototype reaches, so ask only about functions that are called.
func (i *Info) Linkage(function *code.Function) Linkage {
	described, isListed := i.functionAt(Site{function.Section, function.Offset})
	switch {
	case !isListed && i.damage == nil:
		return Linkage{}
	case described == nil:
		return Linkage{GlobalToCilium: function.Global, Buffers: unknownBuffers()}
	case described.Linkage != btf.GlobalFunc, isRustBuiltin(described):
		return Linkage{}
	}
	madeStatic := function.Hidden && function.Section == ".text"
	linkage := Linkage{GlobalToCilium: true, GlobalToLibbpf: !madeStatic}
	linkage.Buffers, linkage.NoStack = globalArguments(described)
	return linkage
}

// isRustBuiltin tells Rust's memcpy and its like by the type of their length. aya, which loads them, makes them static.
func isRustBuiltin(function *btf.Func) bool {
	prototype, ok := function.Type.(*btf.FuncProto)
	return ok && slices.Contains(model.RustBuiltins, function.Name) &&
		slices.ContainsFunc(prototype.Params, func(p btf.FuncParam) bool { return p.Type.TypeName() == "usize" })
}

// functionAt returns nil where BTF lists no function, or one that cannot be decoded.
func (i *Info) functionAt(site Site) (function *btf.Func, isListed bool) {
	id, isListed := i.functionIDs[site]
	if !isListed {
		return nil, false
	}
	t, _ := i.spec.TypeByID(id)
	function, ok := t.(*btf.Func)
	if !ok {
		i.undecodable.Store(true)
	}
	return function, true
}

// NameAt returns the name of the function that BTF says starts at a place, or "".
func (i *Info) NameAt(site Site) string {
	if function, _ := i.functionAt(site); function != nil {
		return function.Name
	}
	return ""
}

// Variables returns the variables of a section such as .rodata or .kconfig.
func (i *Info) Variables(section string) []*btf.Var {
	var variables []*btf.Var
	for _, member := range i.section(section) {
		if variable, ok := member.Type.(*btf.Var); ok {
			variables = append(variables, variable)
		}
	}
	return variables
}
