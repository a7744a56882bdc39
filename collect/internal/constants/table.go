// Package constants knows an object's read-only data: which of it the loader may set, and what a load of it yields.
//
// The kernel reads frozen data while it verifies, so such a load is a number to it. A [Table] lays all that data out
// at addresses. A [Constant] is one number in it that the loader may set. [Values] say what those are assumed to be.
package constants

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"iter"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/model/lists"
)

// Address is a byte of read-only data. Its high half is a section, or past those, a .kconfig extern.
type Address int64

const (
	areaBits    = 32
	firstExtern = 1 << 16
)

func addressOf(area int, offset uint64) Address {
	return Address(area)<<areaBits | Address(uint32(offset))
}

// Table is the read-only data of one object. It is safe for concurrent use.
type Table struct {
	order binary.ByteOrder
	// sections reads the contents of each .rodata section, and has nil for the file's others.
	sections []func() []byte
	// variables are ordered by address. So are those among them whose name a loader takes, which a function's own
	// statics lack. They are searched apart, so that an alias with another kind of name hides none.
	variables, nameable []*variable
	externs             map[string]*variable
	open                *Values
}

// variable is a symbol in .rodata, or a .kconfig extern.
type variable struct {
	name    string
	address Address
	size    int64
	// local says that the symbol is static.
	local bool
	// declared returns the type, or nil if there is no BTF for it.
	declared func() btf.Type
}

// NewTable finds the read-only data.
func NewTable(file *elffile.File, types *btfinfo.Info) *Table {
	t := &Table{
		order: file.ByteOrder, sections: make([]func() []byte, len(file.Sections)), externs: map[string]*variable{},
	}
	t.open = &Values{table: t}
	typesIn := map[elf.SectionIndex]func() map[string]btf.Type{}
	for i, section := range file.Sections {
		if !strings.HasPrefix(section.Name, ".rodata") {
			continue
		}
		t.sections[i] = sync.OnceValue(func() []byte {
			data, _ := file.Data(section) // What cannot be read may have any value.
			return data
		})
		typesIn[elf.SectionIndex(i)] = sync.OnceValue(func() map[string]btf.Type {
			byName := map[string]btf.Type{}
			for _, v := range types.Variables(section.Name) {
				byName[v.Name] = v.Type
			}
			return byName
		})
	}
	for i := range file.Symbols {
		symbol := &file.Symbols[i]
		byName := typesIn[symbol.Section]
		if byName == nil || symbol.Size == 0 || symbol.Name == "" || strings.HasPrefix(symbol.Name, ".L") {
			continue
		}
		t.variables = append(t.variables, &variable{
			name: symbol.Name, address: addressOf(int(symbol.Section), symbol.Value), size: int64(uint32(symbol.Size)),
			local:    elf.ST_BIND(symbol.Info) == elf.STB_LOCAL,
			declared: func() btf.Type { return byName()[symbol.Name] },
		})
	}
	for i, v := range types.Variables(".kconfig") {
		size, _ := btf.Sizeof(v.Type) // One of no size holds no constant.
		t.externs[v.Name] = &variable{
			name: v.Name, address: addressOf(firstExtern+i, 0), size: int64(size),
			declared: func() btf.Type { return v.Type },
		}
		t.variables = append(t.variables, t.externs[v.Name])
	}
	slices.SortStableFunc(t.variables, func(a, b *variable) int { return cmp.Compare(a.address, b.address) })
	t.nameable = lists.Filter(t.variables, func(v *variable) bool { return !strings.Contains(v.name, ".") })
	return t
}

// Order returns the byte order of the object.
func (t *Table) Order() binary.ByteOrder { return t.order }

// AddressOf returns the read-only data that a reference leads to, if it does.
func (t *Table) AddressOf(reference *code.Reference) (Address, bool) {
	switch {
	case reference.Kind == code.ToData && t.contentsOf(reference.Section) != nil:
		return addressOf(int(reference.Section), reference.Offset), true
	case reference.Kind == code.ToExtern && t.externs[reference.Name] != nil:
		return t.externs[reference.Name].address, true
	}
	return 0, false
}

// IsSettable reports whether an address lies in a variable that the loader may set.
func (t *Table) IsSettable(address Address) bool { return t.settableAt(address) != nil }

func (t *Table) settableAt(address Address) *variable {
	if v := holderOf(t.nameable, address); v != nil && v.isSettable() {
		return v
	}
	return nil
}

func (t *Table) variablesOf(function *code.Function) iter.Seq[*variable] {
	return func(yield func(*variable) bool) {
		for i := range function.References {
			if address, ok := t.AddressOf(&function.References[i]); ok {
				if v := t.settableAt(address); v != nil && !yield(v) {
					return
				}
			}
		}
	}
}

func (t *Table) variableAt(address Address) *variable { return holderOf(t.variables, address) }

func holderOf(variables []*variable, address Address) *variable {
	next := sort.Search(len(variables), func(i int) bool { return variables[i].address > address })
	if next == 0 || int64(address-variables[next-1].address) >= variables[next-1].size {
		return nil
	}
	return variables[next-1]
}

// isSettable is false only for a static that is not volatile, since the compiler has relied on its value.
func (v *variable) isSettable() bool {
	if !v.local || v.declared() == nil {
		return true
	}
	t := v.declared()
	for range maxNesting {
		switch inner := t.(type) {
		case *btf.Volatile:
			return true
		case *btf.Const:
			t = inner.Type
		case *btf.Typedef:
			t = inner.Type
		case *btf.Array:
			t = inner.Type
		default:
			return slices.ContainsFunc(membersOf(t), func(m btf.Member) bool {
				_, volatile := m.Type.(*btf.Volatile)
				return volatile
			})
		}
	}
	return true
}

func (t *Table) contentsOf(section elf.SectionIndex) func() []byte {
	if uint(section) >= uint(len(t.sections)) {
		return nil
	}
	return t.sections[section]
}

// sectionAt returns the contents of the section that holds a bit, if the object has them.
func (t *Table) sectionAt(at bitAddress) []byte {
	if contents := t.contentsOf(elf.SectionIndex(at / 8 >> areaBits)); contents != nil {
		return contents()
	}
	return nil
}

// ownBit returns the object's own value of a bit of a section.
func (t *Table) ownBit(section []byte, at bitAddress) (bit uint64, known bool) {
	if offset := int(uint32(at / 8)); offset < len(section) {
		return uint64(section[offset]) >> t.placeOf(at%8, 8) & 1, true
	}
	return 0, false
}

// placeOf turns the nth bit in memory of a number that has so many into its power of two, and back.
func (t *Table) placeOf(n bitAddress, of int) int {
	if t.order == binary.BigEndian {
		return of - 1 - int(n)
	}
	return int(n)
}
