package typeinfo

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// IsBTF reports whether data starts as raw BTF does.
func IsBTF(data []byte) bool { return btfOrder(data) != nil }

// FromBTF reads raw BTF. Base is nil, or the BTF that data extends.
func FromBTF(data, base []byte, selection Selection) (*ctype.Set, error) {
	set, err := readBTF(data, base, selection)
	if err != nil && !errors.Is(err, ErrSplit) {
		err = fmt.Errorf("cannot read its BTF: %w", err)
	}
	return set, err
}

type btfReader struct {
	*graph[btf.Type]
	index       btfIndex
	spec        *btf.Spec
	pointerSize model.Bytes
}

func readBTF(data, base []byte, selection Selection) (*ctype.Set, error) {
	r := &btfReader{graph: newGraph[btf.Type](), pointerSize: 8}
	err := r.load(data)
	if errors.Is(err, ErrSplit) && base != nil {
		if err := r.load(base); err != nil {
			return nil, fmt.Errorf("its base: %w", err)
		}
		err = r.load(data)
	}
	if err != nil {
		return nil, err
	}
	for id := btf.TypeID(1); id <= r.index.last(); id++ {
		if err := r.consider(id, selection); err != nil {
			return nil, fmt.Errorf("type %d: %w", id, err)
		}
	}
	return r.complete(ctype.BTF, r.fill)
}

func (r *btfReader) load(data []byte) error {
	err := r.index.add(data)
	if err == nil {
		r.spec, err = btf.LoadSplitSpecFromReader(bytes.NewReader(data), r.spec)
	}
	return err
}

// consider decodes a type if the selection has it.
func (r *btfReader) consider(id btf.TypeID, selection Selection) error {
	kind, _ := r.index.info(id)
	var wanted bool
	switch kind {
	case kindInt, kindFloat, kindStruct, kindUnion, kindEnum, kindEnum64, kindForward, kindTypedef:
		name := string(r.index.name(id))
		wanted = selection.wants(name)
		if kind == kindInt && (name == "long unsigned int" || name == "unsigned long") && r.index.word(id, 8) == 4 {
			// BTF does not give the size of a pointer, which on Linux is that of a long.
			r.pointerSize = 4
		}
	case kindFunc:
		wanted = selection.Functions
	}
	if !wanted {
		return nil
	}
	if err := r.index.check(id, 1); err != nil {
		return err
	}
	decoded, err := r.spec.TypeByID(id)
	if err != nil {
		return err
	}
	if function, ok := decoded.(*btf.Func); ok {
		r.functions = append(r.functions, r.node(function.Type))
	} else {
		r.node(decoded)
	}
	return nil
}

// refer looks through type tags, such as __user, which say nothing of a layout.
func (r *btfReader) refer(t btf.Type) *ctype.Type {
	const maxTags = 64
	for range maxTags {
		tag, ok := t.(*btf.TypeTag)
		if !ok {
			break
		}
		t = tag.Type
	}
	return r.node(t)
}

func (r *btfReader) fill(source btf.Type, t *ctype.Type) error {
	derive := func(kind ctype.Kind, name string, target btf.Type) {
		t.Kind, t.Name, t.Target = kind, name, r.refer(target)
	}
	switch source := source.(type) {
	case *btf.Void:
		*t = *r.void
	case *btf.Int:
		t.Kind, t.Name, t.Size = ctype.Base, source.Name, model.Bytes(source.Size)
	case *btf.Float:
		t.Kind, t.Name, t.Size = ctype.Base, source.Name, model.Bytes(source.Size)
	case *btf.Struct:
		t.Kind, t.Name, t.Size, t.Members = ctype.Struct, source.Name, model.Bytes(source.Size), r.members(source.Members)
	case *btf.Union:
		t.Kind, t.Name, t.Size, t.Members = ctype.Union, source.Name, model.Bytes(source.Size), r.members(source.Members)
	case *btf.Fwd:
		t.Kind, t.Name, t.Incomplete = ctype.Struct, source.Name, true
		if source.Kind == btf.FwdUnion {
			t.Kind = ctype.Union
		}
	case *btf.Enum:
		t.Kind, t.Name, t.Size, t.Incomplete = ctype.Enum, source.Name, model.Bytes(source.Size), len(source.Values) == 0
		for _, value := range source.Values {
			t.Enumerators = append(t.Enumerators, ctype.Enumerator{Name: value.Name, Value: value.Value, Signed: source.Signed})
		}
	case *btf.Typedef:
		derive(ctype.Typedef, source.Name, source.Type)
	case *btf.Const:
		derive(ctype.Qualifier, "const", source.Type)
	case *btf.Volatile:
		derive(ctype.Qualifier, "volatile", source.Type)
	case *btf.Restrict:
		derive(ctype.Qualifier, "restrict", source.Type)
	case *btf.Pointer:
		derive(ctype.Pointer, "*", source.Target)
		t.Size = r.pointerSize
	case *btf.Array:
		derive(ctype.Array, "", source.Type)
		t.Count = int64(source.Nelems)
	case *btf.FuncProto:
		derive(ctype.Function, "", source.Return)
		for _, parameter := range source.Params {
			if _, isVoid := parameter.Type.(*btf.Void); isVoid {
				t.Variadic = true
			} else {
				t.Parameters = append(t.Parameters, r.refer(parameter.Type))
			}
		}
	default:
		id, _ := r.spec.TypeID(source)
		return fmt.Errorf("type %d is used as a type, but is a variable, a function or an endless tag", id)
	}
	return nil
}

func (r *btfReader) members(source []btf.Member) []ctype.Member {
	members := make([]ctype.Member, len(source))
	for i, m := range source {
		members[i] = ctype.Member{Name: m.Name, Type: r.refer(m.Type), Start: ctype.Bits(m.Offset), BitSize: ctype.Bits(m.BitfieldSize)}
	}
	return members
}
