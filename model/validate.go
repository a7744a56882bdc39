package model

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// The bounds of a valid report, which keep sums of its figures from overflowing.
const (
	maxBytes        = 1 << 40
	maxInstructions = 1 << 27
)

// Validate returns the first fault that would mislead or crash code that trusts the report: an ID
// that is missing or doubled, a reference to nothing, a kind that does not exist, or a figure out
// of range. It does not work the figures out again.
func (r *Report) Validate() error {
	if r.Schema != Schema {
		return fmt.Errorf("schema is %d, not %d", r.Schema, Schema)
	}
	o := r.Omitted
	if min(r.NativeObjects, o.Objects, o.Programs, o.Functions, o.Accepted, o.Rejected, o.Unknown, o.Unjudged()) < 0 {
		return errors.New("omitted holds a negative count")
	}
	for i := range r.Objects {
		object := &r.Objects[i]
		if object.Path == "" {
			return fmt.Errorf("object %d has no path", i+1)
		}
		v := validator{object: object, functions: object.FunctionsByID(), judged: r.Kernel != ""}
		if err := v.validate(); err != nil {
			return fmt.Errorf("object %q: %w", object.Path, err)
		}
	}
	return nil
}

// validator checks one object, and keeps the first fault.
type validator struct {
	object    *Object
	functions map[FunctionID]*Function
	judged    bool
	fault     error
}

func (v *validator) validate() error {
	for i := range v.object.Functions {
		v.function(&v.object.Functions[i])
		if v.fault != nil {
			return fmt.Errorf("function %q: %w", v.object.Functions[i].Name, v.fault)
		}
	}
	programs := map[FunctionID]bool{}
	for i := range v.object.Programs {
		program := &v.object.Programs[i]
		if programs[program.ID] {
			v.fail(fmt.Errorf("id %q is used twice", program.ID))
		}
		programs[program.ID] = true
		v.program(program)
		if v.fault != nil {
			return fmt.Errorf("program %q: %w", program.Name, v.fault)
		}
	}
	for i := range v.object.Layouts {
		v.layout(LayoutID(i + 1))
		if v.fault != nil {
			return fmt.Errorf("layout %q: %w", v.object.Layouts[i].Name, v.fault)
		}
	}
	return nil
}

func (v *validator) fail(err error) { v.fault = cmp.Or(v.fault, err) }

func inRange[T ~int | ~int32 | ~int64](v *validator, field string, value, low, high T) {
	if value < low || value > high {
		v.fail(fmt.Errorf("%s is %d, outside %d to %d", field, value, low, high))
	}
}

func oneOf[T ~string](v *validator, field string, value T, allowed ...T) {
	if !slices.Contains(allowed, value) {
		v.fail(fmt.Errorf("%s %q does not exist", field, value))
	}
}

func (v *validator) size(field string, size Bytes) { inRange(v, field, size, 0, maxBytes) }

func (v *validator) extent(offset Offset, size Bytes) {
	inRange(v, "offset", offset, -maxBytes, maxBytes)
	v.size("size", size)
}

func (v *validator) instruction(index InstructionIndex) {
	inRange(v, "instruction", index, 0, maxInstructions)
}

func (v *validator) reference(field string, id FunctionID) {
	if v.functions[id] == nil {
		v.fail(fmt.Errorf("%s %q is not a function of the object", field, id))
	}
}

func (v *validator) function(f *Function) {
	if f.ID == "" {
		v.fail(errors.New("it has no id"))
	} else if v.functions[f.ID] != f {
		v.fail(fmt.Errorf("id %q is used twice", f.ID))
	}
	inRange(v, "instructions", f.Instructions, 0, maxInstructions)
	inRange(v, "full_frame", f.FullFrame, UnknownFrame, maxBytes)
	inRange(v, "frame", f.Frame, UnknownFrame, maxBytes)
	if f.Frame > f.FullFrame {
		v.fail(fmt.Errorf("frame is %d, above its full_frame of %d", f.Frame, f.FullFrame))
	}
	inRange(v, "fastcall_bytes", f.FastcallBytes, 0, f.FullFrame.Bytes())
	inRange(v, "narrowed_bytes", f.NarrowedBytes, 0, f.FullFrame.Bytes())
	v.narrowings(f.Narrowed, f.FullFrame.Bytes())
	for _, unknown := range f.Unknowns {
		v.instruction(unknown.Instruction)
	}
	for _, call := range f.Calls {
		v.reference("callee", call.Callee)
		oneOf(v, "call kind", call.Kind, CallDirect, CallCallback, CallAsync, CallException)
		v.instruction(call.Instruction)
	}
	for i := range f.TailCalls {
		v.tailCall(&f.TailCalls[i])
	}
	v.slots(f)
	for _, file := range f.Source {
		for _, line := range file.Lines {
			v.size("a line's live bytes", line.Live)
			inRange(v, "a line's instruction", line.Instruction, 0, f.Instructions)
		}
	}
	if f.Peak != nil {
		v.size("peak", f.Peak.Bytes)
		v.instruction(f.Peak.Instruction)
	}
	for _, record := range f.Records {
		v.size("instruction_offset", record.InstructionOffset)
		for _, location := range record.Locations {
			oneOf(v, "location kind", location.Kind,
				LocationRegister, LocationDirect, LocationIndirect, LocationConstant)
			v.extent(location.Offset, location.Size)
		}
	}
}

func (v *validator) tailCall(call *TailCall) {
	v.instruction(call.Instruction)
	for _, target := range call.Targets {
		if target.Program != "" {
			v.reference("tail-call target", target.Program)
		}
	}
}

func (v *validator) slots(f *Function) {
	floors := map[string]Offset{}
	for i := range f.Slots {
		slot := &f.Slots[i]
		oneOf(v, "slot kind", slot.Kind, KindVariable, KindSpill, KindTemporary, KindPadding, KindUnknown)
		v.extent(slot.Offset, slot.Size)
		if floor, ok := floors[slot.Base]; ok && slot.Offset.Add(slot.Size) > floor {
			v.fail(fmt.Errorf("the slot at %d is not below the one before it", slot.Offset))
		}
		floors[slot.Base] = slot.Offset
		for j := range slot.Occupants {
			v.occupant(&slot.Occupants[j], f.Instructions)
		}
	}
}

func (v *validator) occupant(o *Occupant, instructions InstructionIndex) {
	oneOf(v, "occupant kind", o.Kind, KindVariable, KindSpill, KindTemporary)
	v.extent(o.Offset, o.Size)
	inRange(v, "layout", o.Layout, 0, LayoutID(len(v.object.Layouts)))
	var free InstructionIndex
	for _, live := range o.Live {
		inRange(v, "the start of a live interval", live.Start(), free, instructions)
		inRange(v, "the end of a live interval", live.End(), live.Start(), instructions)
		free = live.End()
	}
	oneOf(v, "size bound", o.SizeBound, "", AtLeast, AtMost)
	if o.Spill != nil {
		v.spill(o.Spill)
	}
}

func (v *validator) spill(s *Spill) {
	oneOf(v, "kind of value", s.Holds, ValueVariable, ValueMember, ValueAddress, ValueField, ValueResult,
		ValueConstant, ValueArgument, ValueComputed, ValueUnknown)
	v.size("the size of a spill's root", s.Root.Size)
	inRange(v, "loaded", s.Loaded, 0, RegisterSize)
	inRange(v, "a spill's calls", s.Calls, len(s.Across), maxInstructions)
}

func (v *validator) program(p *Program) {
	v.reference("id", p.ID)
	v.faults(p.Faults)
	v.mischarges(p.Mischarges)
	v.loadings(p)
	if !v.judged {
		return
	}
	oneOf(v, "verdict", p.Verdict, Accepted, Rejected, Undecided)
	v.size("depth", p.Depth)
	inRange(v, "limit", p.Limit, 1, maxBytes)
	inRange(v, "headroom", p.Headroom, -maxBytes, maxBytes)
	inRange(v, "margin", p.Margin, -maxBytes, maxBytes)
	v.chain(p.Chain)
	if p.MarginChain != nil {
		v.chain(*p.MarginChain)
	}
	for _, violation := range slices.Concat(p.Violations, p.Cautions) {
		if !violation.Rule.IsLocal() {
			oneOf(v, "rule", violation.Rule, ChainRules...)
		}
		if violation.Instruction != nil {
			v.instruction(*violation.Instruction)
		}
		if violation.Function != "" {
			v.reference("violation's function", violation.Function)
		}
		v.size("bytes", violation.Bytes)
		v.size("excess", violation.Excess)
		v.chain(violation.Chain)
	}
	inRange(v, "tail_call_depth", p.TailCallDepth, 0, maxInstructions)
	v.size("tail_call_bytes", p.TailCallBytes)
	for _, id := range p.TailCallRun {
		v.reference("tail_call_run entry", id)
	}
	for i := range p.TailCalls {
		site := &p.TailCalls[i]
		v.reference("tail-call site", site.Function)
		v.size("kept", site.Kept)
		v.tailCall(&site.TailCall)
	}
	v.advice(p.Advice)
	if p.Plan != nil {
		v.advice(p.Plan.Changes)
	}
}

func (v *validator) advice(list []Advice) {
	for _, advice := range list {
		v.reference("advice function", advice.Function)
		v.size("advice bytes", advice.Bytes)
	}
}

func (v *validator) chain(c Chain) {
	if len(c.Steps) == 0 || len(c.Steps) != len(c.Names) {
		v.fail(fmt.Errorf("a chain has %d names and %d steps", len(c.Names), len(c.Steps)))
	}
	for _, step := range c.Steps {
		v.reference("step", step.Function)
		v.size("frame", step.Frame)
		v.size("counted", step.Counted)
	}
}

func (v *validator) layout(id LayoutID) {
	l := v.object.Layout(id)
	v.size("size", l.Size)
	v.size("align", l.Align)
	for _, member := range l.Members {
		v.extent(member.Offset, member.Size)
		v.size("align", member.Align)
		inRange(v, "layout", member.Layout, 0, id-1)
		inRange(v, "bit_offset", Bytes(member.BitOffset), 0, maxBytes)
		inRange(v, "bit_size", Bytes(member.BitSize), 0, maxBytes)
	}
}
