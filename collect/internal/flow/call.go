package flow

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
)

// callee is what a call instruction leads to: a function of the object, or else a helper or a kfunc.
type callee struct {
	function *code.Function
	helper   *helper.Helper
	id       helper.ID
}

// blind stands for code of which nothing is known: it may use each argument, from its start on.
var blind = func() *helper.Helper {
	h := &helper.Helper{}
	for argument := range helper.Argument(insn.R5) {
		h.Buffers = append(h.Buffers, helper.Buffer{Argument: argument + 1, Use: helper.Updates})
	}
	return h
}()

func helperOf(id helper.ID) callee {
	if h := helper.ByID(id); h != nil {
		return callee{helper: h, id: id}
	}
	return callee{helper: blind}
}

func (a *activation) calleeOf(s *state, i insn.Instruction) callee {
	if i.Kind() == insn.CallRegister {
		switch target := s.registers[min(i.Callee(), insn.StackArguments)]; {
		case target.kind == functionRef:
			return callee{function: a.code.Functions[target.fixed]}
		case target.kind == helperRef:
			return helperOf(helper.ID(target.fixed))
		case target.isConstant():
			return helperOf(helper.ID(target.n))
		}
		a.doubt(model.UnknownCallTarget)
		return callee{helper: blind}
	}
	switch to := a.function.ReferenceAt(a.at); {
	case to == nil && i.IsHelperCall():
		return helperOf(helper.ID(i.Immediate()))
	case to != nil && to.Kind == code.ToFunction:
		return callee{function: a.code.Functions[to.Target]}
	case to != nil && to.Kind == code.ToExtern:
		return callee{helper: a.types.Kfunc(to.Name)}
	}
	return callee{helper: blind}
}

// call replaces the peers by the states in which a call returns to them.
func (a *activation) call(i insn.Instruction) {
	// The arguments of all peers are looked at before any is changed.
	for s := range a.peers.all {
		a.Work += 4
		a.passArguments(s, a.calleeOf(s, i))
	}
	var after bag
	if h := a.calleeOf(a.peers.first, i).helper; h != nil && h.Result == helper.Next {
		after = a.converge()
	}
	for drained := range after.all {
		drained.clobber(constant(0))
	}
	forks := after.first != nil
	for s := range a.peers.drain {
		a.arguments = [insn.R5]value(s.registers[insn.R1:])
		results := a.complete(s, a.calleeOf(s, i))
		forks = forks || results.first != nil && results.first.next != nil
		for s := range results.drain {
			if forks {
				a.put(&after, s, a.within())
			} else {
				s.keyed = false
				after.append(s)
			}
		}
	}
	a.peers = after
}

func (a *activation) passArguments(s *state, to callee) {
	if !slices.ContainsFunc(s.registers[insn.R1:insn.R5+1], value.leadsToStack) {
		return
	}
	h := to.helper
	if to.function != nil {
		if !a.IsGlobal(to.function.Number, a.Loader) &&
			(a.Loader != EitherLoader || !a.IsGlobal(to.function.Number, Cilium)) {
			return
		}
		linkage := a.linkages[to.function.Number]()
		h = &helper.Helper{Buffers: linkage.Buffers, NoStack: linkage.NoStack}
	}
	for register := insn.R1; register <= insn.R5; register++ {
		p, handling := s.registers[register], AsForeign
		if helper.Argument(register) == h.Context {
			handling = AsContext
		}
		if p.kind == lost {
			a.doubt(model.UnknownOwner)
		} else if p.kind == stack && (h.NoStack.Has(register) || handling == AsContext) {
			x := a.handle(s, p, handling)
			x.Maker.Argument, x.helper = uint8(register), uint8(to.id)
			a.noteEither(x, register)
			// A weak kfunc may be missing, and its call then dead.
			x.Either = x.Either || to.id == 0 && to.function == nil
			a.emit(x)
		}
	}
	// The kernel checks all arguments before any output is taken for written.
	for _, reading := range [...]bool{true, false} {
		for n := range h.Buffers {
			if b := &h.Buffers[n]; (b.Use == helper.Reads) == reading && s.registers[b.Argument].kind == stack {
				a.pass(s, h, to.id, b)
			}
		}
	}
}

var uses = [...]Use{
	helper.Reads: Read, helper.Fills: Write, helper.MayFill: MayWrite, helper.Updates: Update, helper.Keeps: Escape,
}

// pass interprets what a callee that is not followed may do through one argument.
func (a *activation) pass(s *state, h *helper.Helper, id helper.ID, b *helper.Buffer) {
	p, handling := s.registers[b.Argument], AsBuffer
	if b.Object {
		handling = AsObject
	}
	x := a.access(s, p, 0, a.sizeOf(s, h, b.Size), uses[b.Use], handling)
	x.Buffer, x.Counted, x.Maker.Argument, x.helper = b, !b.Unchecked, uint8(b.Argument), uint8(id)
	if b.Object {
		x.Boundary = slotSize
	} else if b.Aligned {
		x.Boundary = uint8(x.Size.Least)
	}
	for _, m := range s.registers[insn.R1 : insn.R2+1] {
		if m.kind == mapRef && int(m.fixed) < len(a.code.Maps) && x.mapNumber == 0 {
			x.mapNumber = m.fixed + 1
		}
	}
	a.noteEither(x, insn.Register(b.Argument))
	f := &s.frames[p.place]
	// The kernel cannot tell which bytes a helper fills unless it knows where and how many.
	if x.Counted && x.Size.Grounds != Unstated && (b.Initialized != 0 || !x.Size.Settled || !x.Offset.Settled) {
		demand(f, x)
	}
	a.emit(x)
	buffer := *x
	if buffer.Use.Reads() {
		a.readThrough(s, f, &buffer)
	}
	switch {
	case buffer.Use.Writes():
		a.overwrite(f, &buffer, p, false)
	case buffer.Counted && !a.every.Has(dialect.SparesReadBuffers):
		a.scrub(f, &buffer, p)
	}
}

func (a *activation) sizeOf(s *state, h *helper.Helper, rule helper.Size) Range {
	size := int64(rule.Bytes)
	if rule.In != 0 {
		length := s.registers[rule.In].asNumber()
		a.relyOn(s, length)
		a.IndexesConstants = a.IndexesConstants || length.origin() != 0
		return a.rangeOf(length, 0)
	}
	if m := s.registers[h.Map]; h.Map != 0 && m.kind == mapRef && rule.OfKey {
		size = a.maps[m.fixed].keySize
	} else if h.Map != 0 && m.kind == mapRef && rule.OfValue {
		size = a.maps[m.fixed].valueSize
	}
	if size == 0 {
		return unstated
	}
	return exactly(size)
}

// scrub forgets the numbers in a buffer that a helper reads, which older kernels take for one that it may change.
func (a *activation) scrub(f *frame, buffer *Access, p value) {
	isSure := !a.disputes(dialect.SparesReadBuffers) && !p.is(orOther) &&
		isWholly(buffer.Offset) && isWholly(buffer.Size)
	for index, bytes := range span(int64(buffer.Start), int64(buffer.End)) {
		if index < len(f.slots) && !f.slots[index].leadsToStack() {
			f.slots[index].forget(isSure, false)
			f.slots[index].zero &^= bytes
		}
	}
}

// readThrough allows for a callee following pointers in a buffer, as a print helper does for %s.
func (a *activation) readThrough(s *state, f *frame, buffer *Access) {
	for index := range span(max(int64(buffer.Start), slotStart(len(f.slots)-1)), int64(buffer.End)) {
		if p := f.at(index).value; p.kind == stack {
			x := a.access(s, p, 0, unstated, Read, Plainly)
			x.Counted = false
			a.emit(x)
		}
	}
}

const (
	maxErrno = 4095
	maxCPUs  = 8192
)

// complete interprets a call whose arguments have been passed, and returns the states after it.
func (a *activation) complete(s *state, to callee) bag {
	h := to.helper
	switch {
	case to.function != nil:
		return a.callFunction(s, to.function)
	case h.Callback != 0:
		return a.repeat(s, h)
	case h.Schedules:
		a.schedule(s, to)
	case to.id == helper.TailCall:
		a.tailCall(s)
	case to.id == 0:
		for _, v := range s.registers[insn.R1 : insn.R5+1] {
			a.noteCallback(s, v, CallbackUse{Sync: true})
		}
	}
	s.clobber(a.resultOf(s, h))
	if h.Result == helper.Never && a.Effort != Alone {
		a.release(s)
		return bag{}
	}
	return bagOf(s)
}

func (a *activation) resultOf(s *state, h *helper.Helper) value {
	m := s.registers[h.Map]
	switch {
	case h.Result == helper.Element && h.Map != 0 && m.kind == mapRef && a.maps[m.fixed].inner != 0:
		return reference(mapRef, int(a.maps[m.fixed].inner))
	case a.Effort == Alone && h.Returns != 0 && s.registers[h.Returns].kind == stack:
		// The kernel takes the result for other memory, but the slots must know whose it may be.
		return s.registers[h.Returns].with(orOther)
	case h.Result == helper.Element && h.Map != 0 && (m.kind != mapRef || a.maps[m.fixed].holdsMaps ||
		a.maps[m.fixed].holdsSockets && (a.disputes(dialect.TrustsSockets) || !a.some.Has(dialect.TrustsSockets))):
		return vague
	case h.Result == helper.Element:
		return value{tag: tag{kind: memory, marks: orOther}}
	case h.Result == helper.Next && (h.Name == "bpf_iter_num_next" || h.Name == "bpf_iter_bits_next"):
		return value{tag: tag{kind: memory}}
	case h.Result == helper.Next:
		// Only newer kernels know that a pointer to one of their own objects is not null.
		return vague
	case h.AtMost != 0:
		size := a.rangeOf(s.registers[h.AtMost].asNumber(), 0)
		a.Disputed = a.Disputed || a.Dialects&h.Unbounded != 0 && a.Dialects&^h.Unbounded != 0
		if a.Dialects&h.Unbounded != 0 || size.Least < 0 || size.Most >= Far || size.Grounds == Relocated {
			return unbounded(blurred)
		}
		result := a.valueOf(scalar.Signed(-maxErrno, int64(size.Most)))
		if size.Grounds != Exact || size.Settled && size.Varies() {
			return result.with(blurred)
		}
		return result
	case h.Result == helper.CPU && a.every.Has(dialect.BoundsCPU):
		return a.valueOf(scalar.Unsigned(0, maxCPUs-1)).with(blurred | machine)
	case h.Result == helper.CPU && a.disputes(dialect.BoundsCPU):
		return unbounded(blurred)
	case h.Result == helper.Number || h.Result == helper.CPU:
		return value{}
	}
	return anything
}
