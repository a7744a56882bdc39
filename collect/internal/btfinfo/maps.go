package btfinfo

import "github.com/cilium/ebpf/btf"

// Map is the definition of a map. What it leaves out is zero.
type Map struct {
	// Type is a value of the kernel's enum bpf_map_type.
	Type               uint32
	KeySize, ValueSize int64
	MaxEntries         uint32
	// Key and Value are nil if the definition gives only a size.
	Key, Value btf.Type
	// ValuesOffset is where the initial values start within the definition.
	ValuesOffset uint64
	// Inner is the definition that the maps in an array or hash of maps share, or nil.
	Inner *Map
}

// Map returns the definition of a map in the .maps section.
func (i *Info) Map(name string) (Map, bool) {
	m, defined := i.maps[name]
	return m, defined
}

func readNestedMap(definition *btf.Struct) Map {
	m, values := readMap(definition)
	if inner, ok := btf.As[*btf.Struct](values); ok {
		// The kernel nests maps no deeper.
		innerMap, _ := readMap(inner)
		m.Inner = &innerMap
	}
	return m
}

// readMap also returns what the initial values point to, or void.
func readMap(definition *btf.Struct) (m Map, values btf.Type) {
	values = (*btf.Void)(nil)
	for _, member := range definition.Members {
		switch member.Name {
		case "type":
			m.Type = encodedNumber(member.Type)
		case "key":
			m.Key, m.KeySize = pointee(member.Type), pointeeSize(member.Type)
		case "value":
			m.Value, m.ValueSize = pointee(member.Type), pointeeSize(member.Type)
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
