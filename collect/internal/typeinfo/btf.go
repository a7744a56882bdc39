package typeinfo

import (
	"errors"
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// IsBTF reports whether data starts as raw BTF does.
func IsBTF(data []byte) bool { return btfOrder(data) != nil }

// FromBTF reads raw BTF. Base is nil, or the BTF that data extends.
func FromBTF(data, base []byte, selection Selection) (set *ctype.Set, err error) {
	r, err := newBTFReader(data, base)
	if err == nil {
		set, err = r.readSelected(selection)
	}
	if err != nil && !errors.Is(err, ErrSplit) {
		err = fmt.Errorf("cannot read its BTF: %w", err)
	}
	return set, err
}

// OfBTF returns a graph of the types in raw BTF that has read none yet.
func OfBTF(data []byte) (*Graph, error) {
	r, err := newBTFReader(data, nil)
	if err != nil {
		return nil, err
	}
	return r.Graph, nil
}

type btfReader struct {
	*Graph
	btfIndex
	pointerSize model.Bytes
	// current is the type that is being read, and damage what is wrong with a name or a reference of it.
	current Key
	damage  error
}

func newBTFReader(data, base []byte) (*btfReader, error) {
	r := &btfReader{pointerSize: 8}
	r.Graph = newGraph(ctype.BTF, r.fill)
	err := r.add(data)
	if errors.Is(err, ErrSplit) && base != nil {
		if err := r.add(base); err != nil {
			return nil, fmt.Errorf("its base: %w", err)
		}
		err = r.add(data)
	}
	if err != nil {
		return nil, err
	}
	// The size of a pointer is not in BTF, but on Linux it is that of a long.
	for id := Key(1); id <= r.last(); id++ {
		if t := r.record(id); t.kind == kindInt && t.sizeOrType == 4 &&
			(r.name(t.name) == "long unsigned int" || r.name(t.name) == "unsigned long") {
			r.pointerSize = 4
		}
	}
	return r, nil
}

func (r *btfReader) readSelected(selection Selection) (*ctype.Set, error) {
	var roots, functions []*ctype.Type
	for id := Key(1); id <= r.last() && r.damage == nil; id++ {
		r.current = id
		switch t := r.record(id); t.kind {
		case kindInt, kindFloat, kindStruct, kindUnion, kindEnum, kindEnum64, kindForward, kindTypedef:
			if selection.wants(r.name(t.name)) {
				roots = append(roots, r.node(id))
			}
		case kindFunc:
			if selection.Functions {
				functions = append(functions, r.refer(t.sizeOrType))
			}
		}
	}
	if r.damage != nil {
		return nil, r.damage
	}
	return r.read(roots, functions)
}

// refer looks through type tags, such as __user, which say nothing of a layout.
func (r *btfReader) refer(id uint32) *ctype.Type {
	const maxTags = 64
	for tags := 0; id != 0; tags++ {
		if Key(id) > r.last() {
			r.damage = fmt.Errorf("type %d refers to type %d, but the last is %d", r.current, id, r.last())
			return r.node(0)
		}
		tag := r.record(Key(id))
		if tag.kind != kindTypeTag || tags == maxTags {
			break
		}
		id = tag.sizeOrType
	}
	return r.node(Key(id))
}

func (r *btfReader) checkedName(offset uint32) string {
	name := r.name(offset)
	if !r.startsName(offset) {
		r.damage = fmt.Errorf("type %d has a name at %d, where none starts", r.current, offset)
	} else if len(name) > maxName {
		r.damage = fmt.Errorf("type %d has a name of more than %d bytes", r.current, maxName)
	}
	return name
}

var btfQualifiers = map[btfKind]string{kindConst: "const", kindVolatile: "volatile", kindRestrict: "restrict"}

func (r *btfReader) fill(id Key, t *ctype.Type) error {
	if id > r.last() {
		return fmt.Errorf("there is no type %d", id)
	}
	r.current, r.damage = id, nil
	source := r.record(id)
	name, size := r.checkedName(source.name), model.Bytes(source.sizeOrType)
	if r.damage != nil {
		return r.damage
	}
	switch source.kind {
	case kindInt, kindFloat:
		*t = ctype.Type{Kind: ctype.Base, Name: name, Size: size}
	case kindStruct, kindUnion:
		*t = ctype.Type{Kind: structOrUnion(source.kind == kindUnion), Name: name, Size: size}
		for item := range source.eachItem() {
			t.Members = append(t.Members, r.member(item, source.flagged))
		}
	case kindForward:
		*t = ctype.Type{Kind: structOrUnion(source.flagged), Name: name, Incomplete: true}
	case kindEnum, kindEnum64:
		*t = ctype.Type{Kind: ctype.Enum, Name: name, Size: size, Incomplete: source.items == 0}
		for item := range source.eachItem() {
			t.Enumerators = append(t.Enumerators, r.enumerator(item, source))
		}
	case kindTypedef:
		*t = ctype.Type{Kind: ctype.Typedef, Name: name, Target: r.refer(source.sizeOrType)}
	case kindConst, kindVolatile, kindRestrict:
		*t = ctype.Type{Kind: ctype.Qualifier, Name: btfQualifiers[source.kind], Target: r.refer(source.sizeOrType)}
	case kindPointer:
		*t = ctype.Type{Kind: ctype.Pointer, Name: "*", Size: r.pointerSize, Target: r.refer(source.sizeOrType)}
	case kindArray:
		element, index, length := r.word(source.rest, 0), r.word(source.rest, 1), r.word(source.rest, 2)
		r.refer(index) // Only to check it.
		*t = ctype.Type{Kind: ctype.Array, Target: r.refer(element), Count: int64(length)}
	case kindFuncProto:
		*t = ctype.Type{Kind: ctype.Function, Target: r.refer(source.sizeOrType)}
		for item := range source.eachItem() {
			if parameter := r.word(item, 1); parameter == 0 {
				t.Variadic = true
			} else {
				t.Parameters = append(t.Parameters, r.refer(parameter))
			}
		}
	default:
		return errors.New("a variable, a function or an endless run of tags is used as a type")
	}
	return r.damage
}

func (r *btfReader) member(item []byte, hasBitFields bool) ctype.Member {
	id, offset := r.word(item, 1), ctype.Bits(r.word(item, 2))
	m := ctype.Member{Name: r.checkedName(r.word(item, 0)), Type: r.refer(id), Start: offset}
	if hasBitFields {
		m.Start, m.BitSize = offset&0xffffff, offset>>24
	} else if id != 0 && r.damage == nil && r.record(Key(id)).kind == kindInt {
		// Older BTF gives a bit field an integer type of its own.
		integer := r.record(Key(id))
		encoding := ctype.Bits(r.word(integer.rest, 0))
		if skipped, width := encoding>>16&0xff, encoding&0xff; skipped > 0 || uint32(width/8) != integer.sizeOrType {
			m.Start, m.BitSize = offset+skipped, width
		}
	}
	return m
}

func (r *btfReader) enumerator(item []byte, enum record) ctype.Enumerator {
	e := ctype.Enumerator{Name: r.checkedName(r.word(item, 0)), Value: uint64(r.word(item, 1)), Signed: enum.flagged}
	if enum.kind == kindEnum64 {
		e.Value |= uint64(r.word(item, 2)) << 32
	} else if e.Signed {
		e.Value = uint64(int32(e.Value))
	}
	return e
}
