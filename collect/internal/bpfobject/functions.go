package bpfobject

import (
	"cmp"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/naming"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

func (b *builder) addFunction(name string) *model.Function {
	name = cmp.Or(name, "(unnamed)")
	readable := naming.Readable(name)
	if readable != "" {
		// The instances of a Rust generic differ only in a hash, which the readable name leaves out.
		readable = string(b.labels.Next(readable))
	}
	b.object.Functions = append(b.object.Functions, model.Function{
		Name: name, ID: b.ids.Next(name), Demangled: readable,
		Calls: []model.Call{}, TailCalls: []model.TailCall{}, Slots: []model.Slot{},
	})
	return &b.object.Functions[len(b.object.Functions)-1]
}

func (b *builder) addFunctions(shapes *flow.Object) {
	for i, source := range b.code.Functions {
		f, result := b.addFunction(source.Name), &b.flows[i]
		b.numbers[f.ID] = i
		f.Section, f.Global, f.Instructions = source.Section, source.Global && !source.Hidden, source.Len()
		f.Code, f.Spelled, f.Exported = b.code.Digest(source), source.Spelled(), source.Global
		f.Frame, f.FullFrame = model.FrameSize(result.Frame), model.FrameSize(result.Frame)
		f.FastcallBytes, f.MayGoto, f.StackArguments = result.FastcallBytes, result.MayGoto, result.StackArguments
	}
	for _, source := range b.code.Functions {
		b.addCalls(source)
		for _, r := range source.References {
			if r.Kind == code.ToFunction {
				b.object.Functions[r.Target].Global = shapes.IsGlobal(r.Target, flow.EitherLoader)
			}
		}
	}
}

func (b *builder) addCalls(source *code.Function) {
	calls, seen := []model.Call{}, map[model.Call]bool{}
	add := func(callee model.FunctionID, kind model.CallKind, at code.Index) {
		if edge := (model.Call{Callee: callee, Kind: kind}); !seen[edge] {
			seen[edge] = true
			calls = append(calls, model.Call{Callee: callee, Kind: kind, Instruction: at})
		}
	}
	for _, r := range source.References {
		switch isCall := source.Insn(r.At).IsCall(); {
		case r.Kind == code.ToFunction && isCall:
			add(b.object.Functions[r.Target].ID, model.CallDirect, r.At)
		case r.Kind == code.ToFunction:
			for _, kind := range b.flows[source.Number].CallbackKinds(r.Target) {
				add(b.object.Functions[r.Target].ID, kind, r.At)
			}
		case r.Kind == code.ToExtern && isCall && !b.types.IsKfunc(r.Name):
			add(b.extern(r.Name), model.CallDirect, r.At)
		}
	}
	b.object.Functions[source.Number].Calls = calls
}

// extern returns a function that stands for an undefined one, so that it shows in chains with an unknown frame.
func (b *builder) extern(name string) model.FunctionID {
	if _, known := b.externs[name]; !known {
		f := b.addFunction(name)
		f.Frame, f.FullFrame, f.Global = model.UnknownFrame, model.UnknownFrame, true
		f.Unknowns = []model.Unknown{wording.Unknown(model.UnknownUndefined, 0)}
		b.externs[name] = f.ID
		b.warn(model.WarnUndefined, "", f.Label())
	}
	return b.externs[name]
}
