package flow

import (
	"iter"

	"github.com/bpfstack/bpfstack/model/insn"
)

const (
	slotSize = 8
	// MaxFrame is the largest frame that any kernel allows. Nothing is remembered below it.
	MaxFrame = 2048
	// calleeSaved is how many registers a call keeps, from R6 on, and maxStackArguments how many go through R11.
	calleeSaved, maxStackArguments = 4, 7
)

// byteMask has a bit for each byte of a slot, from its lowest address.
type byteMask uint8

// slot is 8 bytes of a frame.
type slot struct {
	// value is a spill of width bytes at the slot's start. With no width, only its marks count.
	value
	width uint8
	// Bytes are written on every path, touched on some, and zero if the kernel knows them for that.
	written, touched, zero byteMask
}

type frame struct {
	// slots run down from the frame pointer.
	slots []slot
	// kept is empty, or holds the function's saved registers and then its outgoing stack arguments.
	kept []value
}

// slotIndex returns the place of the slot that holds a byte.
func slotIndex(offset int64) int { return int((-offset - 1) / slotSize) }

func slotStart(index int) int64 { return -int64(index+1) * slotSize }

// at returns a slot, or an empty one below those that the frame has.
func (f *frame) at(index int) slot {
	if index < len(f.slots) {
		return f.slots[index]
	}
	return slot{}
}

func (f *frame) grow(slots int) {
	if missing := slots - len(f.slots); missing > 0 {
		f.slots = append(f.slots, make([]slot, missing)...)
	}
}

// span yields the places of the slots that some bytes lie in, lowest address first, each with those of its bytes.
func span(start, end int64) iter.Seq2[int, byteMask] {
	return func(yield func(int, byteMask) bool) {
		start, end := max(start, -MaxFrame), min(end, 0)
		for base := start &^ (slotSize - 1); base < end && start < end; base += slotSize {
			below, above := max(start-base, 0), max(base+slotSize-end, 0)
			if !yield(slotIndex(base), byteMask(0xff)<<below&(0xff>>above)) {
				return
			}
		}
	}
}

func (f *frame) keeps() []value {
	if len(f.kept) == 0 {
		f.kept = append(f.kept, make([]value, calleeSaved+maxStackArguments)...)
	}
	return f.kept
}

// state is what is known at one instruction, of one path or of several.
type state struct {
	registers [insn.StackArguments + 1]value
	// frames begins with that of the function that the run started in.
	frames []frame
	path

	// The rest is for whichever bag or loop holds the state.
	keys   keys
	keyed  bool
	merges uint8
	next   *state
}

// path is what is known of the way to a state.
type path struct {
	debts
	facts  facts
	way    Way
	walked bool
	// doomed says that the kernel rules the way out. Only a function alone is followed there, for its slots.
	doomed bool
	// links is the highest link that is in use.
	links uint8
}

func (s *state) own() *frame { return &s.frames[len(s.frames)-1] }

// values yields every value, in the order in which the kernel counts copies. A loop over it cannot be left early.
func (s *state) values(yield func(*value) bool) {
	for i := range s.registers[:insn.FramePointer] {
		yield(&s.registers[i])
	}
	for depth := len(s.frames) - 1; depth >= 0; depth-- {
		f := &s.frames[depth]
		for i := range f.kept {
			yield(&f.kept[i])
		}
		for i := range f.slots {
			yield(&f.slots[i].value)
		}
	}
}

// size is about what it costs to copy the state, in instructions.
func (s *state) size() int {
	size := len(s.registers)
	for i := range s.frames {
		size += len(s.frames[i].slots) + len(s.frames[i].kept)
	}
	return size / 2
}

// setDepth makes the frames so many. New ones reuse memory, and are not cleared.
func (s *state) setDepth(frames int) {
	if frames > cap(s.frames) {
		s.frames = append(s.frames[:cap(s.frames)], make([]frame, frames-cap(s.frames))...)
	}
	s.frames = s.frames[:frames]
}

func (f *frame) copyFrom(other *frame) {
	f.slots, f.kept = append(f.slots[:0], other.slots...), append(f.kept[:0], other.kept...)
}

// push enters a function, of whose registers nothing is known.
func (s *state) push() {
	s.setDepth(len(s.frames) + 1)
	s.own().copyFrom(&frame{})
	for i := range s.registers {
		s.registers[i] = anything
	}
	s.pointAtOwnFrame()
}

func (s *state) pointAtOwnFrame() {
	s.registers[insn.FramePointer] = value{tag: tag{kind: stack, marks: single, place: uint8(len(s.frames) - 1)}}
}

// clobber leaves the registers as a call does.
func (s *state) clobber(result value) {
	s.registers[insn.R0] = result
	for register := insn.R1; register <= insn.R5; register++ {
		s.registers[register] = anything
	}
}

// maxStates bounds the states of a run by their slots, to some 50 MiB. Past half of it, all that can be is merged.
const maxStates = 1 << 20

// clone returns a copy of a state. A run makes one at every branch, and takes a quarter to a half longer
// if they are not recycled.
func (r *run) clone(s *state) *state {
	c := r.spare
	if c == nil {
		c = &state{}
		r.held += 2*s.size() + 16
	}
	r.spare = c.next
	c.registers, c.path, c.keyed, c.merges, c.next = s.registers, s.path, false, 0, nil
	c.setDepth(len(s.frames))
	for i := range s.frames {
		r.held -= cap(c.frames[i].slots)
		c.frames[i].copyFrom(&s.frames[i])
		r.held += cap(c.frames[i].slots)
	}
	r.spend(s.size())
	return c
}

func (r *run) release(s *state) { s.next, r.spare = r.spare, s }
