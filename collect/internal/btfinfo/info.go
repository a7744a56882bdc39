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
	maps         map[string]Map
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
		maps: map[string]Map{}, kfuncs: map[string]btf.Type{},
		hasTags: bytes.Contains(raw, []byte(tailTag)) || bytes.Contains(raw, []byte(exceptionTag)),
	}
	start, end, _ := locate(file.ByteOrder, raw, stringsAt, int64(len(raw))) // Without strings, no record is sound.
	info.strings = raw[start:end]
	info.damage = info.readTables()
	for _, variable := range info.Variables(".maps") {
		if definition, ok := btf.As[*btf.Struct](variable.Type); ok {
			info.maps[variable.Name] = readNestedMap(definition)
		}
	}
	for _, member := range info.section(".ksyms") {
		info.kfuncs[member.Type.TypeName()] = member.Type
	}
	return info, nil
}

// Present reports whether the object has usable BTF.
func (i *Info) Present() bool { return i.spec != nil }

// Raw returns the .BTF section.
func (i *Info) Raw() []byte { return i.raw }

// ID returns the number of one of the object's types.
func (i *Info) ID(t btf.Type) btf.TypeID {
	id, _ := i.spec.TypeID(t) // Any other type is taken for void.
	return id
}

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
