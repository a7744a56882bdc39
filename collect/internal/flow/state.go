package flow

import (
	"math/bits"
	"slices"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

// cellSize is the unit in which the verifier remembers what the stack holds.
const cellSize = 8

// cell is the last store to a stack address, kept while it says something.
type cell struct {
	region region
	width  int8
	offset int32
	value  value
}

// place orders cells by region, and then by offset.
func (c *cell) place() int64 { return int64(c.region)<<32 + int64(c.offset) }

// state is what is known at one point of a function.
type state struct {
	// registers has room for every number that an instruction can encode.
	registers [16]value
	// cells are in order.
	cells []cell
	// unwritten has a bit for each byte of the [Watch] that may not have been written.
	unwritten uint64
	// blurred says that the state may allow for more than any path of the kernel's does.
	blurred bool
	// doomed says that every way here takes an edge that the kernel can rule out.
	doomed bool
}

// registerSet has a bit for each register below R10.
type registerSet uint16

const allRegisters registerSet = 1<<asm.R10 - 1

func (s registerSet) first() int { return bits.TrailingZeros16(uint16(s)) & 0xf }

func (s *state) reset() {
	for i := range s.registers {
		s.registers[i] = unknown
	}
	s.registers[asm.R10] = value{identity: identity{kind: pointer}}
	s.cells, s.unwritten, s.blurred, s.doomed = s.cells[:0], 0, false, false
}

func (s *state) copyFrom(other *state) {
	copy(s.registers[:asm.R10+1], other.registers[:])
	s.unwritten, s.blurred, s.doomed = other.unwritten, other.blurred, other.doomed
	s.cells = append(s.cells[:0], other.cells...)
}

func (s *state) forgetRegisters(registers registerSet) {
	for ; registers != 0; registers &= registers - 1 {
		s.registers[registers.first()] = unknown
	}
}

func (s *state) operand(insn code.Instruction) value {
	if insn.UsesSrc() {
		return s.registers[insn.Src()]
	}
	return constant(insn.Immediate())
}

func (s *state) eachValue(visit func(*value)) {
	for i := range asm.R10 {
		visit(&s.registers[i])
	}
	for i := range s.cells {
		visit(&s.cells[i].value)
	}
}

// search returns the place of the first cell at or above an offset of the region.
func (s *state) search(r region, offset int64) int {
	low, high := 0, len(s.cells)
	for low < high {
		middle := (low + high) / 2
		if c := &s.cells[middle]; c.region < r || (c.region == r && int64(c.offset) < offset) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// overlapping returns the places of the cells that have a byte from start up to end.
func (s *state) overlapping(r region, start, end int64) (first, last int) {
	first = s.search(r, start)
	if first > 0 {
		if before := &s.cells[first-1]; before.region == r && int64(before.offset)+int64(before.width) > start {
			first--
		}
	}
	last = first
	for last < len(s.cells) && s.cells[last].region == r && int64(s.cells[last].offset) < end {
		last++
	}
	return first, last
}

// overwrite drops the cells that have a byte from start up to end.
func (s *state) overwrite(r region, start, end int64) {
	first, last := s.overlapping(r, start, end)
	s.cells = slices.Delete(s.cells, first, last)
}

// put replaces the bytes from start up to end with one cell. It is too hot for the checks of [slices.Replace].
func (s *state) put(c cell, start, end int64) {
	first, last := s.overlapping(c.region, start, end)
	if first == last {
		s.cells = append(s.cells, cell{})
		copy(s.cells[first+1:], s.cells[first:])
	} else if first+1 < last {
		s.cells = append(s.cells[:first+1], s.cells[last:]...)
	}
	s.cells[first] = c
}

// disturb allows for a write that may or may not reach the bytes from start up to end.
func (s *state) disturb(sets *sets, r region, start, end int64) {
	first, last := s.overlapping(r, start, end)
	kept := first
	for _, c := range s.cells[first:last] {
		if sets.isReference(c.value) {
			c.value = sets.join(c.value, unknown)
			s.cells[kept] = c
			kept++
		}
	}
	s.cells = slices.Delete(s.cells, kept, last)
}

// forgetNumbers drops the cells from start up to end that hold no reference.
func (s *state) forgetNumbers(sets *sets, r region, start, end int64) {
	first, last := s.overlapping(r, start, end)
	kept := slices.DeleteFunc(s.cells[first:last], func(c cell) bool { return !sets.isReference(c.value) })
	s.cells = slices.Delete(s.cells, first+len(kept), last)
}

// cellAt returns the cell that starts where another does, or nil.
func (s *state) cellAt(other *cell) *cell {
	if i := s.search(other.region, int64(other.offset)); i < len(s.cells) && s.cells[i].place() == other.place() {
		return &s.cells[i]
	}
	return nil
}

// restore puts in a cell as a callee leaves it. One that the callee did not touch stays, with its link.
func (s *state) restore(c cell) {
	if own := s.cellAt(&c); own == nil || own.value.link == 0 || !own.value.isNumber() {
		s.put(c, int64(c.offset), int64(c.offset)+int64(c.width))
	}
}

// signature tells apart the states that differ in a value that is known exactly.
func (s *state) signature() uint64 {
	sum := uint64(1)
	s.eachValue(func(v *value) {
		sum *= hashPrime
		if v.isExact() {
			sum = (sum ^ uint64(v.lo) ^ 1<<40) * hashPrime
		}
	})
	return sum
}

// fingerprint tells apart the states that differ in any range.
func (s *state) fingerprint() uint64 {
	sum := uint64(1)
	s.eachValue(func(v *value) { sum = v.addTo(sum) })
	return sum
}
