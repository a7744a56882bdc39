package bpfobject

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/plan"
	"github.com/bpfstack/bpfstack/model"
)

// BTF is a kernel's types.
type BTF struct {
	model.BTF
	Types *btfinfo.Kernel
}

// relocation is an object's code as a loader hands it to one kernel. Verdicts come from that, but slots, listings
// and digests from the code as it was compiled, which is what the debug info describes.
type relocation struct {
	code   *code.Object
	fixups map[btfinfo.Site]*btfinfo.Fixup
}

var errNoRoom = errors.New("the instruction cannot hold the kernel's number")

func siteOf(function *code.Function, at code.Index) btfinfo.Site {
	return btfinfo.Site{Section: function.Section, Offset: function.Offset + uint64(at)*code.InstructionSize}
}

// relocate returns nil if there is nothing to relocate, or nothing to do it against.
func (p *parsed) relocate(source io.ReaderAt, target *BTF) (*relocation, error) {
	if target == nil {
		return nil, nil
	}
	fixups, err := p.types.Relocate(source, target.Types)
	if err != nil {
		return nil, fmt.Errorf("cannot be relocated against %s: %w", target.Name, err)
	} else if len(fixups) == 0 {
		return nil, nil
	}
	r := &relocation{p.code.Copy(), fixups}
	for _, function := range r.code.Functions {
		for at := range function.Len() {
			site := siteOf(function, at)
			if f := fixups[site]; f != nil && !f.Open && !f.Absent && !function.SetNumber(at, f.Value) {
				fixups[site] = &btfinfo.Fixup{Relocation: f.Relocation, Open: true, Err: errNoRoom}
			}
		}
	}
	return r, nil
}

// explainRelocation tells the faults which of the kernel's types they come from, and warns of what stays open.
// Compiled gives each function alone as it was compiled, with its accesses.
func (b *builder) explainRelocation(compiled func() []plan.Function) {
	for _, program := range b.object.Programs {
		for i := range program.Faults {
			fault := &program.Faults[i]
			maker, owner := b.numbers[fault.Function], b.numbers[fault.Owner]
			switch {
			case fault.Cause == model.CauseAbsent:
				fault.Relocation = b.relocated.fixups[siteOf(b.code.Functions[maker], fault.Instruction)].Relocation
				// A module may have a whole type, and a loader may set the constant that keeps the kernel away.
				isSpared := func(l model.Loading) bool { return slices.Contains(l.Spared, i) }
				if fault.Relocation.Member == "" || slices.ContainsFunc(program.Loadings, isSpared) {
					fault.Refused, fault.Unproved, fault.Doubt = 0, fault.Refused|fault.Unproved, model.DoubtLoader
				}
			case fault.Rule == model.RuleOutOfBounds || fault.Rule == model.RuleMisalignedAccess:
				b.blameRelocation(fault, maker, owner, compiled()[owner].Accesses)
			}
		}
	}
	b.warnOfFailedFixups()
}

// blameRelocation finds the same access in the code as compiled, which knows the variable, and then the nearest
// relocation that has moved or lengthened it by just as much.
func (b *builder) blameRelocation(fault *model.Fault, maker, owner int, compiled []flow.Access) {
	at := slices.IndexFunc(compiled, func(a flow.Access) bool {
		return a.At == fault.OwnerInstruction && a.Handling != flow.Formed &&
			a.Maker == flow.Maker{Function: int32(maker), At: fault.Instruction, Argument: uint8(fault.Argument)} &&
			(a.Offset.Grounds == flow.Relocated || a.Size.Grounds == flow.Relocated)
	})
	if at < 0 || fault.Indexed || fault.Unbounded {
		return
	}
	was := &compiled[at]
	growth := map[model.Measure]int64{
		model.MeasureOffset: int64(fault.Reach.Offset - was.Start),
		model.MeasureSize:   int64(fault.Reach.Size) - int64(was.End-was.Start),
	}
	for _, from := range []flow.Site{{Function: maker, At: fault.Instruction}, {Function: owner, At: was.At}} {
		before, after := b.code.Functions[from.Function], b.relocated.code.Functions[from.Function]
		for at := from.At; at >= 0; at-- {
			old, patched := before.Insn(at), after.Insn(at)
			change := patched.Offset() - old.Offset() + patched.Immediate() - old.Immediate()
			if f := b.relocated.fixups[siteOf(before, at)]; f != nil && change != 0 && change == growth[f.Gives] {
				fault.Relocation, fault.Anchor = f.Relocation, was.Anchor
				return
			}
		}
	}
}

func (b *builder) warnOfFailedFixups() {
	var names []string
	var first error
	for _, site := range slices.SortedFunc(maps.Keys(b.relocated.fixups), btfinfo.Site.Compare) {
		if f := b.relocated.fixups[site]; f.Err != nil {
			first, names = cmp.Or(first, f.Err), append(names, cmp.Or(f.Member, f.Type))
		}
	}
	slices.Sort(names)
	if first != nil {
		b.warn(model.WarnNotRelocated, first.Error(), slices.Compact(names)...)
	}
}
