package typeinfo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"slices"
)

// ErrSplit is returned for the BTF of a kernel module that comes without its base.
var ErrSplit = errors.New("this BTF extends another, as a kernel module's does")

type btfKind uint8

const (
	kindInt btfKind = iota + 1
	kindPointer
	kindArray
	kindStruct
	kindUnion
	kindEnum
	kindForward
	kindTypedef
	kindVolatile
	kindConst
	kindRestrict
	kindFunc
	kindFuncProto
	kindVar
	kindDatasec
	kindFloat
	kindDeclTag
	kindTypeTag
	kindEnum64
)

const (
	fileHeader   = 24
	recordHeader = 12
)

// After its header, a record has fixed bytes, or items of one size, or nothing.
var (
	fixedBytes = [...]int{kindInt: 4, kindArray: 12, kindVar: 4, kindDeclTag: 4, kindEnum64: 0}
	itemBytes  = [...]int{kindStruct: 12, kindUnion: 12, kindEnum: 8, kindFuncProto: 8, kindDatasec: 12, kindEnum64: 12}
)

// btfIndex finds each type's record, and decodes none. cilium/ebpf decodes all that a type leads to, by a recursion
// that a long chain overflows. For one type of a kernel it needs 1.4 times as long as the whole command does.
type btfIndex struct {
	order binary.ByteOrder
	// Those of split BTF follow those of its base in both.
	types, names []byte
	// starts is indexed by type ID less one.
	starts []int
}

// btfOrder returns the byte order that the magic number at the start of data shows, or nil.
func btfOrder(data []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0x9f, 0xeb}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xeb, 0x9f}):
		return binary.BigEndian
	}
	return nil
}

// add indexes a whole BTF file or section.
func (x *btfIndex) add(data []byte) error {
	order := btfOrder(data)
	if order == nil || len(data) < fileHeader {
		return errors.New("it has no header")
	}
	x.order = order
	part := func(at int) ([]byte, bool) {
		start := uint64(order.Uint32(data[4:])) + uint64(order.Uint32(data[at:]))
		end := start + uint64(order.Uint32(data[at+4:]))
		if end > uint64(len(data)) {
			return nil, false
		}
		return data[start:end:end], true
	}
	types, hasTypes := part(8)
	names, hasNames := part(16)
	switch {
	case !hasTypes || !hasNames:
		return errors.New("it is truncated")
	case x.names == nil && len(types) > 0 && !bytes.HasPrefix(names, []byte{0}):
		return ErrSplit
	case len(names) > 0 && names[len(names)-1] != 0:
		return errors.New("its last name is cut short")
	}
	at := len(x.types)
	if x.names == nil {
		x.types, x.names, x.starts = types, names, make([]int, 0, len(types)/16)
	} else {
		x.types, x.names = append(x.types, types...), append(x.names, names...)
	}
	for at+recordHeader <= len(x.types) {
		x.starts = append(x.starts, at)
		r := x.record(x.last())
		if r.kind == 0 || r.kind > kindEnum64 {
			return fmt.Errorf("type %d has the unknown kind %d", x.last(), r.kind)
		}
		at += recordHeader + fixedBytes[r.kind] + itemBytes[r.kind]*r.items
	}
	if at != len(x.types) {
		return errors.New("its last type is cut short")
	}
	return nil
}

func (x *btfIndex) last() Key { return Key(len(x.starts)) }

// record is the header of a type.
type record struct {
	kind  btfKind
	items int
	// flagged marks a struct or union with bit fields, a signed enum, or the forward declaration of a union.
	flagged bool
	name    uint32
	// sizeOrType is a size, or the type that this one refers to.
	sizeOrType uint32
	// rest starts after the header.
	rest []byte
}

func (x *btfIndex) record(id Key) record {
	data := x.types[x.starts[id-1]:]
	info := x.word(data, 1)
	return record{
		kind: btfKind(info >> 24 & 0x1f), items: int(info & 0xffff), flagged: info>>31 != 0,
		name: x.word(data, 0), sizeOrType: x.word(data, 2), rest: data[recordHeader:],
	}
}

func (r record) eachItem() iter.Seq[[]byte] {
	return slices.Chunk(r.rest[:r.items*itemBytes[r.kind]], itemBytes[r.kind])
}

func (x *btfIndex) word(data []byte, n int) uint32 { return x.order.Uint32(data[4*n:]) }

// maxName bounds a name, which is copied for each of its uses.
const maxName = 4096

// name is empty where the offset is out of range, and is cut off just past maxName.
func (x *btfIndex) name(offset uint32) string {
	rest := x.names[min(uint64(offset), uint64(len(x.names))):]
	name, _, _ := bytes.Cut(rest[:min(len(rest), maxName+1)], []byte{0})
	return string(name)
}

// startsName reports whether a name starts at the offset.
func (x *btfIndex) startsName(offset uint32) bool {
	return offset == 0 || uint64(offset) < uint64(len(x.names)) && x.names[offset-1] == 0
}
