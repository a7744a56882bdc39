// Package btfinfo answers the few questions that stack analysis has for an object's BTF.
package btfinfo

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// ErrAbsent is returned for a file that has no BTF.
var ErrAbsent = errors.New("no BTF")

// Info is what an object's BTF says. The zero value knows nothing.
type Info struct {
	file *elffile.File
	spec *btf.Spec
	// raw is the .BTF section, and strings a part of it.
	raw, strings []byte
	maps         map[string]*btf.Struct
	kfuncs       map[string]btf.Type
	// described holds a *helper.Helper for each kfunc that has been asked for.
	described sync.Map
	// hasTags spares most objects the decoding of their functions, which brings in every type that those reach.
	hasTags bool
	// functionIDs holds the type of the function at each place.
	functionIDs map[Site]btf.TypeID
	relocations []relocation

	// damage is what Load found. undecodable says that a type has since been asked for in vain.
	damage      error
	undecodable atomic.Bool
}

// Load reads the file's .BTF section. With an error it returns an Info that knows nothing.
func Load(file *elffile.File) (*Info, error) {
	section := file.Section(".BTF")
	if section == nil {
		return &Info{}, ErrAbsent
	}
	raw, err := file.Data(section)
	if err != nil {
		return &Info{damage: err}, err
	}
	spec, err := btf.LoadSpecFromReader(bytes.NewReader(raw))
	if err != nil {
		err = fmt.Errorf(".BTF: %w", err)
		return &Info{damage: err}, err
	}
	info := &Info{
		file: file, spec: spec, raw: raw, functionIDs: map[Site]btf.TypeID{},
		maps: map[string]*btf.Struct{}, kfuncs: map[string]btf.Type{},
		hasTags: bytes.Contains(raw, []byte(tailTag)) || bytes.Contains(raw, []byte(exceptionTag)),
	}
	start, end, _ := locate(file.ByteOrder, raw, stringsAt, int64(len(raw))) // Without strings, no record is sound.
	info.strings = raw[start:end]
	info.damage = info.readTables()
	for _, variable := range info.Variables(".maps") {
		if definition, ok := btf.As[*btf.Struct](variable.Type); ok {
			info.maps[variable.Name] = definition
		}
	}
	for _, member := range info.section(".ksyms") {
		info.kfuncs[member.Type.TypeName()] = member.Type
	}
	return info, nil
}

// Present reports whether the object has usable BTF.
func (i *Info) Present() bool { return i.spec != nil }

func (i *Info) section(name string) []btf.VarSecinfo {
	if section := named[*btf.Datasec](i, name); section != nil {
		return section.Vars
	}
	return nil
}

// named returns the first type of a kind that has the name, or nil.
func named[T btf.Type](i *Info, name string) (none T) {
	if !i.Present() {
		return none
	}
	types, err := i.spec.AnyTypesByName(name)
	if err != nil && !errors.Is(err, btf.ErrNotFound) {
		i.undecodable.Store(true)
	}
	for _, t := range types {
		if found, ok := t.(T); ok {
			return found
		}
	}
	return none
}

// TailSlot is an entry of a prog array.
type TailSlot struct {
	Map   string
	Index uint32
}

// Tags are the declaration tags of a function that bear on its stack.
type Tags struct {
	// TailSlots come from Cilium's "tail:MAP/INDEX".
	TailSlots []TailSlot
	// Unparsed holds the tail tags whose index is not a number.
	Unparsed []string
	// ExceptionCallback is the name of the function that handles bpf_throw, or "".
	ExceptionCallback string
}

// Tags returns what the declaration tags of a function say.
func (i *Info) Tags(source *code.Function) Tags {
	var tags Tags
	if !i.hasTags {
		return tags
	}
	function, _ := i.functionAt(Site{source.Section, source.Offset})
	if function == nil {
		function = named[*btf.Func](i, source.Name)
	}
	if function == nil {
		return tags
	}
	for _, tag := range function.Tags {
		if callback, ok := strings.CutPrefix(tag, exceptionTag); ok {
			tags.ExceptionCallback = callback
		} else if slot, ok := strings.CutPrefix(tag, tailTag); ok {
			mapName, text, _ := strings.Cut(slot, "/")
			if index, err := strconv.ParseUint(strings.Trim(text, "() uUlL"), 0, 32); err == nil {
				tags.TailSlots = append(tags.TailSlots, TailSlot{mapName, uint32(index)})
			} else {
				tags.Unparsed = append(tags.Unparsed, tag)
			}
		}
	}
	return tags
}

const exceptionTag, tailTag = "exception_callback:", "tail:"

// Map is the definition of a map. What it leaves out is zero.
type Map struct {
	// Type is a value of the kernel's enum bpf_map_type.
	Type               uint32
	KeySize, ValueSize int64
	MaxEntries         uint32
	// ValuesOffset is where the initial values start within the definition.
	ValuesOffset uint64
	// Inner is the definition that the maps in an array or hash of maps share, or nil.
	Inner *Map
}

// Map returns the definition of a map in the .maps section.
func (i *Info) Map(name string) (Map, bool) {
	definition := i.maps[name]
	if definition == nil {
		return Map{}, false
	}
	m, values := readMap(definition)
	if inner, ok := btf.As[*btf.Struct](values); ok {
		// The kernel nests maps no deeper.
		innerMap, _ := readMap(inner)
		m.Inner = &innerMap
	}
	return m, true
}

// readMap also returns what the initial values point to, or void.
func readMap(definition *btf.Struct) (m Map, values btf.Type) {
	values = (*btf.Void)(nil)
	for _, member := range definition.Members {
		switch member.Name {
		case "type":
			m.Type = encodedNumber(member.Type)
		case "key":
			m.KeySize = pointeeSize(member.Type)
		case "value":
			m.ValueSize = pointeeSize(member.Type)
		case "key_size":
			m.KeySize = int64(encodedNumber(member.Type))
		case "value_size":
			m.ValueSize = int64(encodedNumber(member.Type))
		case "max_entries":
			m.MaxEntries = encodedNumber(member.Type)
		case "values":
			m.ValuesOffset = uint64(member.Offset.Bytes())
			if array, ok := btf.As[*btf.Array](member.Type); ok {
				values = pointee(array.Type)
			}
		}
	}
	return m, values
}

func pointee(t btf.Type) btf.Type {
	if pointer, ok := btf.As[*btf.Pointer](t); ok {
		return pointer.Target
	}
	return (*btf.Void)(nil)
}

func pointeeSize(t btf.Type) int64 {
	size, err := btf.Sizeof(pointee(t))
	if err != nil {
		return 0
	}
	return int64(size)
}

// encodedNumber undoes libbpf's __uint, which writes a number as a pointer to an array of that length.
func encodedNumber(t btf.Type) uint32 {
	if array, ok := btf.As[*btf.Array](pointee(t)); ok {
		return array.Nelems
	}
	return 0
}
