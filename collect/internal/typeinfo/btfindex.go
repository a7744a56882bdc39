package typeinfo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cilium/ebpf/btf"
)

// maxChain bounds a chain of references. The library follows one by recursion, at over 2 KiB of
// stack a step, and running out of stack cannot be recovered from.
const maxChain = 20_000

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

// recordShapes gives, for each kind, the bytes after the header and where they refer to other types.
var recordShapes = [...]struct {
	// The header is followed by fixed bytes, or by items of one size.
	fixed, item int
	// refers says that the header ends in a type, and itemRefers that each item has one at itemType.
	refers, itemRefers bool
	itemType           int
}{
	kindInt:       {fixed: 4},
	kindPointer:   {refers: true},
	kindArray:     {fixed: 12},
	kindStruct:    {item: 12, itemRefers: true, itemType: 4},
	kindUnion:     {item: 12, itemRefers: true, itemType: 4},
	kindEnum:      {item: 8},
	kindForward:   {},
	kindTypedef:   {refers: true},
	kindVolatile:  {refers: true},
	kindConst:     {refers: true},
	kindRestrict:  {refers: true},
	kindFunc:      {refers: true},
	kindFuncProto: {item: 8, refers: true, itemRefers: true, itemType: 4},
	kindVar:       {fixed: 4, refers: true},
	kindDatasec:   {item: 12, itemRefers: true},
	kindFloat:     {},
	kindDeclTag:   {fixed: 4, refers: true},
	kindTypeTag:   {refers: true},
	kindEnum64:    {item: 12},
}

// btfIndex knows each record's kind, name and references without decoding it. With that, only the
// types that are asked for are decoded, and the library is never given a chain that is too long.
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
	}
	at := len(x.types)
	if x.names == nil {
		x.types, x.names = types, names
		x.starts = make([]int, 0, len(types)/16)
	} else {
		x.types, x.names = append(x.types, types...), append(x.names, names...)
	}
	for at+recordHeader <= len(x.types) {
		x.starts = append(x.starts, at)
		kind, _ := x.info(x.last())
		if kind == 0 || int(kind) >= len(recordShapes) {
			return fmt.Errorf("type %d has the unknown kind %d", x.last(), kind)
		}
		at += x.length(x.last())
	}
	if at != len(x.types) {
		return errors.New("its last type is cut short")
	}
	return nil
}

func (x *btfIndex) last() btf.TypeID { return btf.TypeID(len(x.starts)) }

func (x *btfIndex) word(id btf.TypeID, at int) uint32 {
	return x.order.Uint32(x.types[x.starts[id-1]+at:])
}

func (x *btfIndex) info(id btf.TypeID) (kind btfKind, items int) {
	info := x.word(id, 4)
	return btfKind(info >> 24 & 0x1f), int(info & 0xffff)
}

func (x *btfIndex) length(id btf.TypeID) int {
	kind, items := x.info(id)
	return recordHeader + recordShapes[kind].fixed + recordShapes[kind].item*items
}

// maxName bounds a name, which the library copies for each of its uses.
const maxName = 4096

func (x *btfIndex) name(id btf.TypeID) []byte { return x.nameAt(id, 0) }

// nameAt is empty where the name is out of range, and is cut off just past maxName.
func (x *btfIndex) nameAt(id btf.TypeID, at int) []byte {
	rest := x.names[min(uint64(x.word(id, at)), uint64(len(x.names))):]
	name, _, _ := bytes.Cut(rest[:min(len(rest), maxName+1)], []byte{0})
	return name
}

// namesFit reports whether the names of a type and of its items are within maxName.
func (x *btfIndex) namesFit(id btf.TypeID) bool {
	longest := len(x.name(id))
	if kind, items := x.info(id); recordShapes[kind].item > 0 && kind != kindDatasec {
		for i := range items {
			longest = max(longest, len(x.nameAt(id, recordHeader+i*recordShapes[kind].item)))
		}
	}
	return longest <= maxName
}

// references calls visit with the place of each type ID in a record, in the library's order.
func (x *btfIndex) references(id btf.TypeID, visit func(at int)) {
	kind, items := x.info(id)
	shape := recordShapes[kind]
	if kind == kindArray {
		visit(recordHeader + 4)
		visit(recordHeader)
	}
	for i := 0; i < items && shape.itemRefers; i++ {
		visit(recordHeader + i*shape.item + shape.itemType)
	}
	if shape.refers {
		visit(recordHeader - 4)
	}
}

// chainFits reports whether decoding a type stays within maxChain, given those decoded before it.
func (x *btfIndex) chainFits(id btf.TypeID, depth int, decoded []bool) bool {
	if id == 0 || decoded[id] {
		return true
	}
	decoded[id] = true
	fits := depth <= maxChain
	x.references(id, func(at int) { fits = fits && x.chainFits(btf.TypeID(x.word(id, at)), depth+1, decoded) })
	return fits
}
