package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
)

// Outcome is what one run found.
type Outcome struct {
	// Accesses are those of the function's own frame, ordered by block. Only a [Quick] run gives them.
	Accesses []Access
	// NeedsRanges says that a [Rough] run has met an address or a size that varies. It ends there, and says no more.
	NeedsRanges bool
	// Incomplete says that some code was not followed, and Exhausted that the work limit is why.
	Incomplete, Exhausted bool
	// Work is what the run spent, in about the cost of one instruction.
	Work int
	// Doubts say why an instruction of the function could not be followed.
	Doubts map[code.Index]string
	// DoomedCalls says that a quick run found a call of a function, or perhaps a registration, to be dead.
	DoomedCalls bool
	// Callbacks says, by its number, how each function that a helper is given comes to run.
	Callbacks map[int]CallbackUse
	// Jumps holds the arguments of the tail calls. From [WithArguments] on, those in callees are among them.
	Jumps map[Site]Jump

	// Records is by the number of each function that was reached. A quick run has only that of a function that reads
	// constants, with whether it hands something of them to a callee or to its caller.
	Records                           map[int]*Record
	PassesConstants, ReturnsConstants bool
	// Ranges holds how far each instruction of [Request.Ranged] may reach into its own function's frame.
	Ranges map[Site]Extent
	// Open holds the constants that were read and have no one value.
	Open map[constants.Constant]bool
	// SkimsConstants says that constants were read at an address that the run could not tell.
	SkimsConstants bool
	// IndexesByConstant says that an open constant meets a variable, an address or a size, so it may bound one.
	IndexesByConstant bool
	// SkipsCallback says that a loop is to run no times, which only Linux 6.1 verifies the callback of.
	SkipsCallback bool
	Hits          []Hit
}

// CallbackUse says whether a callback runs before its helper returns, later, or both.
type CallbackUse struct{ Sync, Async bool }

// Jump is what bpf_tail_call may be given.
type Jump struct {
	// Maps holds numbers of maps. AnyMap says that it may also be another.
	Maps   []int
	AnyMap bool
	// Indexes is nil where the index is not one of a few. It is in no order.
	Indexes []uint32
}

func (r *run) hasDoomedCalls() bool {
	for _, v := range r.visits {
		block := &r.graph.Blocks[v.block]
		for at := block.Start; v.doomed && at < block.End; at++ {
			reference := r.function.ReferenceAt(at)
			mayRegister := len(r.callbacks) > 0 && r.function.At(at).IsCall()
			if mayRegister || reference != nil && reference.Kind == code.ToFunction {
				return true
			}
		}
	}
	return false
}

type tailOperands struct{ table, index value }

func (r *run) doubt(reason string) {
	if len(r.active) == 1 {
		r.Doubts[r.at] = reason
	}
}

func (r *run) noteTailCall(table, index value) {
	if r.Mode.isQuick() && len(r.active) > 1 {
		return
	}
	if r.record != nil {
		r.record.Blocks[r.block].Jumps = true
	}
	where := Site{r.function.Number, r.at}
	if earlier, ok := r.tailCalls[where]; ok {
		table, index = r.sets.join(earlier.table, table), r.sets.join(earlier.index, index)
	}
	r.tailCalls[where] = tailOperands{table, index}
}

func (a *analysis) jumps() map[Site]Jump {
	jumps := make(map[Site]Jump, len(a.tailCalls))
	for where, operands := range a.tailCalls {
		jump := Jump{Indexes: a.sets.fewNumbers(operands.index)}
		for _, table := range a.sets.members(operands.table) {
			if table.kind == mapRef {
				jump.Maps = append(jump.Maps, int(table.lo))
			} else {
				jump.AnyMap = true
			}
		}
		jumps[where] = jump
	}
	return jumps
}

// fewNumbers lists what the low half of a value may be, or returns nil if that is much.
func (s *sets) fewNumbers(v value) []uint32 {
	var numbers []uint32
	for _, member := range s.members(v) {
		member = unsigned(s.asScalar(member), 32)
		if member.hi-member.lo >= maxAlternatives {
			return nil
		}
		for n := member.lo; n <= member.hi; n++ {
			numbers = append(numbers, uint32(n))
		}
	}
	return numbers
}

func (r *run) noteCallbacks(v value, async bool) {
	for _, callback := range r.sets.members(v) {
		if callback.kind != funcRef {
			continue
		}
		r.noteCallback(int(callback.lo), CallbackUse{Sync: !async, Async: async})
		if async && r.record != nil {
			r.record.Blocks[r.block].Schedules = true
		}
	}
}

func (r *run) noteCallback(function int, use CallbackUse) {
	if r.callbacks == nil {
		r.callbacks = map[int]CallbackUse{}
	}
	before := r.callbacks[function]
	r.callbacks[function] = CallbackUse{Sync: before.Sync || use.Sync, Async: before.Async || use.Async}
}
