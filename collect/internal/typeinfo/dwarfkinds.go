package typeinfo

import (
	std "debug/dwarf"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

const attrGNUVector std.Attr = 0x2107

const (
	encodingComplex = 0x03
	opPlusConstant  = 0x23
)

func (r *dwarfReader) fillBase(e *dwarf.Entry, t *ctype.Type) {
	part := t.Size
	if e.Number(std.AttrEncoding) == encodingComplex {
		part /= 2
	}
	t.Kind, t.Align = ctype.Base, max(1, min(part&-part, r.scalarAlign))
}

// fillMemberPointer follows the Itanium C++ ABI, in which a pointer to a method is two words.
func (r *dwarfReader) fillMemberPointer(e *dwarf.Entry, t *ctype.Type) error {
	word := pointerSize(e)
	t.Kind, t.Name, t.Size, t.Align = ctype.Base, "<member pointer>", word, word
	offset, _ := e.Reference(std.AttrType)
	target, err := r.data.EntryAt(offset)
	if err == nil && target.Tag == std.TagSubroutineType {
		t.Size *= 2
	}
	return err
}

func (r *dwarfReader) fillEnum(e *dwarf.Entry, t *ctype.Type) error {
	t.Kind, t.Incomplete = ctype.Enum, e.Has(std.AttrDeclaration)
	t.Align = max(1, min(t.Size&-t.Size, r.scalarAlign))
	return r.children(e, func(child *dwarf.Entry) error {
		if child.Tag == std.TagEnumerator {
			t.Enumerators = append(t.Enumerators, ctype.Enumerator{
				Name: child.String(std.AttrName), Value: child.Number(std.AttrConstValue),
				Signed: child.Signed(std.AttrConstValue),
			})
		}
		return nil
	})
}

func (r *dwarfReader) fillFunction(e *dwarf.Entry, t *ctype.Type) error {
	t.Kind, t.Name = ctype.Function, ""
	return r.children(e, func(child *dwarf.Entry) error {
		t.Variadic = t.Variadic || child.Tag == std.TagUnspecifiedParameters && e.Has(std.AttrPrototyped)
		if child.Tag != std.TagFormalParameter {
			return nil
		}
		parameter, err := r.typeOf(child)
		t.Parameters = append(t.Parameters, parameter)
		return err
	})
}

// fillArray makes an array of arrays where there are several dimensions.
func (r *dwarfReader) fillArray(e *dwarf.Entry, t *ctype.Type) error {
	var counts []int64
	err := r.children(e, func(child *dwarf.Entry) error {
		count, known := child.Uint(std.AttrCount)
		if last, bounded := child.Uint(std.AttrUpperBound); !known && bounded {
			count = last + 1
		}
		if child.Tag == std.TagSubrangeType {
			counts = append(counts, max(0, int64(count)))
		}
		return nil
	})
	t.Kind, t.Name = ctype.Array, ""
	for i, count := range slices.Backward(counts) {
		t.Count = count
		if i > 0 {
			t.Target = &ctype.Type{Kind: ctype.Array, Target: t.Target, Count: count}
		}
	}
	t.Vector = e.Has(attrGNUVector)
	return err
}

func (r *dwarfReader) fillMembers(e *dwarf.Entry, t *ctype.Type) error {
	return r.children(e, func(child *dwarf.Entry) error {
		switch {
		case child.Tag == std.TagVariantPart:
			variants := &ctype.Type{Kind: ctype.Union, Size: t.Size}
			t.Members = append(t.Members, ctype.Member{Type: variants})
			return r.fillVariants(child, variants)
		case child.Tag == std.TagInheritance && child.Has(std.AttrVirtuality):
			t.Partial = true
		case child.Tag == std.TagInheritance, child.Tag == std.TagMember && !child.Has(std.AttrDeclaration):
			return r.addMember(child, t)
		}
		return nil
	})
}

// fillVariants shows the tag and the variants of a Rust enum as a union.
func (r *dwarfReader) fillVariants(part *dwarf.Entry, union *ctype.Type) error {
	add := func(child *dwarf.Entry) error {
		if child.Tag != std.TagMember {
			return nil
		}
		return r.addMember(child, union)
	}
	return r.children(part, func(child *dwarf.Entry) error {
		if child.Tag == std.TagVariant {
			return r.children(child, add)
		}
		return add(child)
	})
}

func (r *dwarfReader) addMember(e *dwarf.Entry, t *ctype.Type) error {
	memberType, err := r.typeOf(e)
	if err != nil {
		return err
	}
	offset, ok := memberOffset(e)
	if !ok {
		return fmt.Errorf("the member at %#x has no constant offset within range", e.Offset)
	}
	m := ctype.Member{
		Name: e.String(std.AttrName), Type: memberType, Inherited: e.Tag == std.TagInheritance,
		Start:       ctype.BitsOf(offset) + ctype.Bits(e.Number(std.AttrDataBitOffset)),
		BitSize:     ctype.Bits(e.Number(std.AttrBitSize)),
		ForcedAlign: model.Bytes(e.Number(std.AttrAlignment)),
	}
	// The older attribute counts from the storage unit's most significant bit, and may be negative.
	fromTop, old := e.Uint(std.AttrBitOffset)
	m.PlacedByUnit = old
	if old && r.data.BigEndian() {
		m.Start += ctype.Bits(fromTop)
	} else if old {
		m.Start += ctype.BitsOf(model.Bytes(e.Number(std.AttrByteSize))) - ctype.Bits(fromTop) - m.BitSize
	}
	t.Members = append(t.Members, m)
	return nil
}

// memberOffset also reads the expression that DWARF 2 has in place of a constant.
func memberOffset(e *dwarf.Entry) (model.Bytes, bool) {
	offset := e.Number(std.AttrDataMemberLoc)
	if expression, ok := e.Block(std.AttrDataMemberLoc); ok {
		if len(expression) < 2 || expression[0] != opPlusConstant {
			return 0, false
		}
		offset, _ = binary.Uvarint(expression[1:])
	}
	return model.Bytes(offset), offset < 1<<56
}
