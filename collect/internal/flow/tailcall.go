package flow

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// maxIndexes is how many indexes of one tail call are listed.
const maxIndexes = 64

// Jump is what bpf_tail_call may be given.
type Jump struct {
	// Maps holds numbers of maps. AnyMap says that it may also be another.
	Maps   []int
	AnyMap bool
	// Indexes are in order, unless there may be AnyIndex. Blurred says that more effort may tell more of them.
	Indexes           []uint32
	AnyIndex, Blurred bool
	// Live says that the kernel may reach the call.
	Live bool
}

// Jumps holds the tail calls of some code.
type Jumps map[Site]*Jump

// Add takes in what a call is given on one more path.
func (all Jumps) Add(site Site, other *Jump) {
	j := cmp.Or(all[site], &Jump{})
	all[site] = j
	j.AnyMap, j.Blurred, j.Live = j.AnyMap || other.AnyMap, j.Blurred || other.Blurred, j.Live || other.Live
	j.Maps = slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.Maps, other.Maps))))
	j.Indexes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(j.Indexes, other.Indexes))))
	j.AnyIndex = j.AnyIndex || other.AnyIndex || len(j.Indexes) > maxIndexes
	if j.AnyIndex {
		j.Indexes = nil
	}
}

func (a *activation) tailCall(s *state) {
	// The program that it jumps to returns to this function's caller.
	a.returnEarly(s, value{}, dialect.ReturnsAtTailCall)
	if a.summary != nil {
		return
	}
	table, index := s.registers[insn.R2], s.registers[insn.R3].asNumber()
	jump := Jump{AnyMap: true, AnyIndex: true, Live: !s.doomed, Blurred: !index.isConstant() && index.is(blurred)}
	if table.kind == mapRef && int(table.fixed) < len(a.code.Maps) {
		jump.Maps, jump.AnyMap = []int{int(table.fixed)}, false
	}
	low := a.numberOf(a.truncate(index, 4))
	if least, most := low.Unsigned(); most-least < maxIndexes && !index.is(relocated) {
		known, bits := low.Bits()
		for n := least; n <= most; n++ {
			if n&known == bits&known {
				jump.Indexes = append(jump.Indexes, uint32(n))
			}
		}
		jump.AnyIndex = false
	}
	a.Jumps.Add(a.site(), &jump)
}
