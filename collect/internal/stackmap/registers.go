package stackmap

import (
	"debug/elf"
	"fmt"
	"strconv"
	"strings"
)

// registerNames maps the DWARF numbers of one architecture's ABI to names.
type registerNames map[uint16]string

// name falls back on the number, in a form that cannot be taken for a register such as R6.
func (r registerNames) name(number uint16) string {
	if name, ok := r[number]; ok {
		return name
	}
	return fmt.Sprintf("R#%d", number)
}

func (r registerNames) list(first uint16, names string) {
	for i, name := range strings.Fields(names) {
		r[first+uint16(i)] = name
	}
}

// series names the registers from number first on as prefix followed by low, low+1 and so on to high.
func (r registerNames) series(first uint16, prefix string, low, high int) {
	for i := low; i <= high; i++ {
		r[first+uint16(i-low)] = prefix + strconv.Itoa(i)
	}
}

// registersOf knows the architectures for which LLVM writes stack maps.
func registersOf(machine elf.Machine) registerNames {
	r := registerNames{}
	switch machine {
	case elf.EM_X86_64:
		r.list(0, "RAX RDX RCX RBX RSI RDI RBP RSP")
		r.series(8, "R", 8, 15)
		r.series(17, "XMM", 0, 15)
		r.series(67, "XMM", 16, 31)
	case elf.EM_AARCH64:
		r.series(0, "X", 0, 30)
		r.list(31, "SP")
		r.series(64, "V", 0, 31)
	case elf.EM_PPC64:
		r.series(0, "R", 0, 31)
		r.series(32, "F", 0, 31)
		r.series(77, "V", 0, 31)
	case elf.EM_S390:
		r.series(0, "R", 0, 15)
		r.list(16, "F0 F2 F4 F6 F1 F3 F5 F7 F8 F10 F12 F14 F9 F11 F13 F15")
	case elf.EM_RISCV:
		r.list(0, "ZERO RA SP GP TP T0 T1 T2 S0 S1")
		r.series(10, "A", 0, 7)
		r.series(18, "S", 2, 11)
		r.series(28, "T", 3, 6)
		r.series(32, "F", 0, 31)
	}
	return r
}
