package flow

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// argumentCount is how many registers carry arguments.
const argumentCount = 5

// call interprets any call instruction, and returns the value of R0 after it.
func (r *run) call(s *state, insn code.Instruction) value {
	if insn.UsesSrc() {
		return r.callRegister(s, insn)
	}
	switch reference := r.function.ReferenceAt(r.at); {
	case reference == nil && insn.IsHelperCall():
		r.callHelper(s, helperID(insn.Immediate()))
	case reference != nil && reference.Kind == code.ToFunction:
		return r.callFunction(s, r.object.Functions[reference.Target])
	case reference != nil && reference.Kind == code.ToExtern:
		return r.callKfunc(s, reference.Name)
	default:
		r.callOpaque(s, "")
	}
	return unknown
}

// callRegister interprets callx. Its register was in the immediate before clang 19.
func (r *run) callRegister(s *state, insn code.Instruction) value {
	target := s.registers[cmp.Or(insn.Dst(), asm.Register(insn.Immediate()&0xf))]
	if target.kind == helperRef {
		r.callHelper(s, helperID(target.lo))
		return unknown
	}
	before := r.newEntry(s)
	for _, callee := range r.sets.members(target) {
		after := r.newEntry(&before.state)
		switch {
		case callee.kind == funcRef:
			r.callFunction(&after.state, r.object.Functions[callee.lo])
		case callee.kind == helperRef || callee.isConstant():
			r.callHelper(&after.state, helperID(callee.lo))
		default:
			r.callOpaque(&after.state, "")
			r.doubt("a call goes through a register whose value is not known")
		}
		s.absorb(&r.sets, &after.state, false)
		r.spare = append(r.spare, after)
	}
	r.spare = append(r.spare, before)
	return unknown
}

func (r *run) callHelper(s *state, id helperID) {
	if id < 0 || id > lastHelper {
		r.callOpaque(s, "")
		return
	}
	for _, b := range helpers[id].buffers {
		if s.registers[b.register].kind != scalar {
			r.pass(s, b, r.sizeOf(s, b.size))
		}
	}
	if it, ok := iteratorOf(id); ok {
		r.iterate(s, it)
	} else if id == helperTimerSetCallback {
		r.noteCallbacks(s.registers[asm.R2], true)
	} else if id == helperTailCall {
		r.noteTailCall(s.registers[asm.R2], s.registers[asm.R3])
	}
}

// mapArgument returns the number of the map that the current call is given, if that is certain.
func mapArgument(s *state) (int, bool) {
	for register := asm.R1; register <= asm.R2; register++ {
		if v := s.registers[register]; v.kind == mapRef {
			return int(v.lo), true
		}
	}
	return 0, false
}

func (r *run) sizeOf(s *state, rule sizeRule) value {
	size := rule.bytes
	if rule.register != 0 {
		return r.sets.asScalar(s.registers[rule.register])
	} else if number, ok := mapArgument(s); ok && rule.key {
		size = r.object.maps[number].KeySize
	} else if ok && rule.value {
		size = r.object.maps[number].ValueSize
	}
	if size == 0 {
		return unknown
	}
	return constant(size)
}

// pass logs what a callee that is not interpreted may do through one argument.
func (r *run) pass(s *state, b buffer, size value) {
	argument := s.registers[b.register]
	for _, p := range r.sets.members(argument) {
		if p.kind != pointer {
			continue
		}
		a := r.note(p, b.use, size)
		a.Counted, a.Argument = !b.unchecked, uint8(b.register)
		if number, ok := mapArgument(s); ok {
			a.mapNumber = int32(number) + 1
		}
		if argument.kind == several && a.Use == Write {
			a.Use = MayWrite
		}
		if r.apply(s, a); a.Use.Reads() {
			r.readThrough(s, *a)
		}
	}
}

// readThrough allows for a callee following pointers in a buffer, as a print helper does for %s.
func (r *run) readThrough(s *state, buffer Access) {
	first, last := s.overlapping(buffer.region, int64(buffer.Start), int64(buffer.End))
	for _, c := range s.cells[first:last] {
		for _, p := range r.sets.members(c.value) {
			if p.kind == pointer {
				r.note(p, Read, unknown).Counted = false
			}
		}
	}
}

// callOpaque interprets a call of which at most the prototype is known.
func (r *run) callOpaque(s *state, name string) {
	var sizes []int64
	for register := asm.R1; register <= argumentCount; register++ {
		if !r.sets.holds(s.registers[register], pointer) {
			continue
		}
		if sizes == nil {
			sizes = r.object.parameters(name)
		}
		if int(register) > len(sizes) {
			return
		}
		b := updates(register, fixed(sizes[register-1]))
		if initializes(name, register) {
			b.use = Write
		}
		r.pass(s, b, r.sizeOf(s, b.size))
	}
}

// initializes reports whether a kfunc sets up an iterator or a dynptr in the argument, reading nothing.
func initializes(kfunc string, register asm.Register) bool {
	return (register == asm.R1 && strings.HasPrefix(kfunc, "bpf_iter_") && strings.HasSuffix(kfunc, "_new")) ||
		(register == asm.R3 && strings.HasPrefix(kfunc, "bpf_dynptr_from_"))
}

func schedulesCallback(kfunc string) bool {
	for _, prefix := range [...]string{"bpf_wq_set_callback", "bpf_task_work_schedule", "bpf_call_rcu"} {
		if strings.HasPrefix(kfunc, prefix) {
			return true
		}
	}
	return false
}

func (r *run) callKfunc(s *state, name string) value {
	for register := asm.R1; register <= argumentCount; register++ {
		r.noteCallbacks(s.registers[register], schedulesCallback(name))
	}
	r.callOpaque(s, name)
	if strings.HasPrefix(name, "bpf_dynptr_slice") {
		// The slice may be the buffer that the caller lent.
		return r.sets.join(unknown, s.registers[asm.R3])
	}
	return unknown
}

// CalleeName returns the name of what a call instruction calls, or "" if only a register says.
func CalleeName(object *code.Object, function *code.Function, at code.Index) string {
	insn := function.At(at)
	if reference := function.ReferenceAt(at); reference != nil && reference.Kind == code.ToFunction {
		return object.Functions[reference.Target].Name
	} else if reference != nil {
		return reference.Name
	}
	if !insn.IsHelperCall() {
		return ""
	}
	if id := helperID(insn.Immediate()); id >= 0 && id <= lastHelper {
		return helpers[id].name
	}
	return fmt.Sprintf("helper %d", insn.Immediate())
}
