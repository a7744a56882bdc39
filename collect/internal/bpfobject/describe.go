package bpfobject

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/collect/internal/plan"
	"github.com/bpfstack/bpfstack/collect/internal/slots"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/parallel"
)

// description is what came of looking up one function's debug info.
type description struct {
	// layouts are numbered for this function alone, until they are merged into the object's.
	layouts []*debuginfo.Layout
	// staleIn is a debug file whose function of this name has other code or lines.
	staleIn  *debugFile
	borrowed bool
	err      error
}

func (d *description) layoutID(layout *debuginfo.Layout) model.LayoutID {
	i := slices.Index(d.layouts, layout)
	if i < 0 {
		i, d.layouts = len(d.layouts), append(d.layouts, layout)
	}
	return model.LayoutID(i + 1)
}

// describer adds slots and source positions to the functions of one object.
type describer struct {
	*builder
	source     *debuginfo.Source
	debugFiles *DebugFiles
	patched    func() map[btfinfo.Site]bool
	// findings holds, by function, the places that the programs' faults name.
	findings map[model.FunctionID][]place
}

// describe adds slots and source positions to every function, and on request its trace.
func (b *builder) describe(found *plan.Findings) {
	debugFiles := cmp.Or(b.options.DebugFiles, &DebugFiles{})
	source, damage := debuginfo.Open(b.file, b.types)
	d := describer{b, source, debugFiles, sync.OnceValue(b.types.Patched), map[model.FunctionID][]place{}}
	for _, program := range b.object.Programs {
		for i, fault := range program.Faults {
			d.await(fault.Function, fault.Instruction, &program.Faults[i].Position)
			for n, branch := range fault.Path {
				d.await(branch.Function, branch.Instruction, &fault.Path[n].Position)
			}
		}
		for i, m := range program.Mischarges {
			d.await(m.Function, m.Instruction, &program.Mischarges[i].Position)
		}
	}
	descriptions := make([]description, len(b.code.Functions))
	parallel.Each(len(descriptions), func(i int) {
		found.Narrow(i, &b.flows[i])
		d.function(i, &descriptions[i])
	})
	for _, outcome := range descriptions {
		damage = cmp.Or(damage, outcome.err)
	}
	b.object.Compiler = source.Compiler(b.file)
	b.mergeLayouts(descriptions)
	d.warnOfDebugInfo(damage, descriptions)
}

// place is an instruction whose position is wanted, and where that goes.
type place struct {
	at       model.InstructionIndex
	position *model.Position
}

func (d *describer) await(function model.FunctionID, at model.InstructionIndex, position *model.Position) {
	d.findings[function] = append(d.findings[function], place{at, position})
}

func (d *describer) function(number int, outcome *description) {
	function, measured, f := d.code.Functions[number], &d.flows[number], &d.object.Functions[number]
	debug, err := d.source.Function(function)
	outcome.err = err
	if !debug.Described {
		debug = d.debugFiles.lend(function, debug, outcome)
	}
	debug.Follow(measured.Graph)
	if d.options.Trace {
		f.Trace = d.trace(function, debug)
	}
	built := slots.Build(slots.Input{
		Object: d.code, Function: function, Flow: measured, Debug: debug, LayoutID: outcome.layoutID, Trace: f.Trace,
	})
	f.Slots, f.Peak, f.Source = built.Slots, built.Peak, built.Source
	if !debug.Described {
		d.addPurposes(f, outcome)
	}
	measured.Accesses, measured.Graph = nil, nil
	f.OffsetsInferred = debug.CountsFromBottom() && !debug.HasFrameSize
	f.Unoptimized = debug.IsUnoptimized()
	locate(f, debug)
	for _, p := range d.findings[f.ID] {
		*p.position = debug.LocateExactly(p.at)
	}
}

func locate(f *model.Function, debug *debuginfo.Function) {
	f.Position = debug.Position
	for i := range f.Calls {
		f.Calls[i].Position, _ = debug.LocateOwn(f.Calls[i].Instruction)
	}
	for i := range f.TailCalls {
		position, inlined := debug.LocateOwn(f.TailCalls[i].Instruction)
		// The line inside a wrapper such as bpf_tail_call_static is the same for every site.
		for _, call := range slices.Backward(inlined) {
			if !strings.Contains(call.Function, "tail_call") {
				break
			}
			position = call.Position
		}
		f.TailCalls[i].Position = position
	}
	for i := range f.Unknowns {
		f.Unknowns[i].Position, _ = debug.LocateOwn(f.Unknowns[i].Instruction)
	}
}

// mergeLayouts numbers the layouts in the order of the functions, once each however many units declare them.
// A nested one comes before the one that holds it.
func (b *builder) mergeLayouts(descriptions []description) {
	type identity struct {
		name     string
		size     model.Bytes
		position model.Position
	}
	ids, numbered := map[identity][]model.LayoutID{}, map[*debuginfo.Layout]model.LayoutID{}
	sharing := b.types.SharingByType()
	var number func(*debuginfo.Layout) model.LayoutID
	number = func(source *debuginfo.Layout) model.LayoutID {
		if source == nil || numbered[source] != 0 {
			return numbered[source]
		}
		layout := source.Layout
		layout.Members = slices.Clone(layout.Members)
		for i, member := range source.MemberTypes {
			layout.Members[i].Layout = number(member.Layout)
		}
		key := identity{layout.Name, layout.Size, layout.Position}
		at := slices.IndexFunc(ids[key], func(id model.LayoutID) bool {
			return slices.Equal(b.object.Layout(id).Members, layout.Members)
		})
		if at < 0 {
			shared := sharing[layout.Name]
			layout.Maps, layout.Globals, layout.TrieKey = shared.Maps, shared.Globals, shared.TrieKey
			b.object.Layouts = append(b.object.Layouts, layout)
			at, ids[key] = len(ids[key]), append(ids[key], model.LayoutID(len(b.object.Layouts)))
		}
		numbered[source] = ids[key][at]
		return numbered[source]
	}
	for i, d := range descriptions {
		renumbered := make([]model.LayoutID, 1, len(d.layouts)+1)
		for _, layout := range d.layouts {
			renumbered = append(renumbered, number(layout))
		}
		for _, slot := range b.object.Functions[i].Slots {
			for j := range slot.Occupants {
				slot.Occupants[j].Layout = renumbered[slot.Occupants[j].Layout]
			}
		}
	}
}
