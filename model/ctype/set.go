package ctype

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// Source is a format of debug info.
type Source string

// The sources. DWARF states aligned attributes; from BTF they are inferred.
const (
	BTF   Source = "btf"
	DWARF Source = "dwarf"
)

const (
	// maxDepth bounds how deeply types nest.
	maxDepth = 256
	// maxSize keeps a size in bits from overflowing.
	maxSize model.Bytes = 1 << 56
)

var errTooDeep = fmt.Errorf("it is nested more than %d levels deep, or contains itself", maxDepth)

// Set is the types of one file.
type Set struct {
	source    Source
	types     []*Type
	functions []*Type
}

// NewSet checks and completes types, which are listed in this order. What they only point to needs no
// more than its spelling. Functions holds the type of each function that the file defines.
func NewSet(source Source, types, functions []*Type) (*Set, error) {
	set := &Set{source: source, types: types, functions: functions}
	for _, t := range types {
		if err := set.measure(t, 1); err != nil {
			return nil, fmt.Errorf("%s: %w", describe(t), err)
		}
	}
	return set, nil
}

func describe(t *Type) string {
	if t.Name == "" || t.Kind == Pointer || t.Kind == Qualifier {
		return "an unnamed " + string(t.Kind)
	}
	return fmt.Sprintf("%s %.100q", t.Kind, t.Name)
}

// measure completes t after all that it holds by value.
func (s *Set) measure(t *Type, depth int) error {
	if depth+t.height > maxDepth+1 || depth > maxDepth {
		return errTooDeep
	}
	if t.height > 0 {
		return nil
	}
	height := 0
	visit := func(part *Type) error {
		err := s.measure(part, depth+1)
		height = max(height, part.height)
		return err
	}
	if t.Kind == Array {
		t.Size = 0
	}
	if !plausible(t.Size) || !plausible(t.ForcedAlign) {
		return errors.New("its size or alignment is out of range")
	}
	t.Unsized = t.Incomplete && t.Size == 0
	switch t.Kind {
	case Typedef, Qualifier, Array:
		if err := visit(t.Target); err != nil {
			return err
		}
		t.Size, t.Align, t.Unsized = t.Target.Size, t.Target.Align, t.Target.Unsized
		if t.Kind == Array {
			if t.Count < 0 || t.Count > int64(maxSize/max(t.Size, 1)) {
				// Go describes such arrays, which are only ever pointed to.
				t.Size, t.Unsized = 0, true
			}
			t.Size *= model.Bytes(t.Count)
			if t.Vector {
				t.Align = max(t.Align, t.Size)
			}
		}
		if t.Kind == Typedef {
			// Only a typedef's attribute can lower an alignment.
			t.Align = cmp.Or(t.ForcedAlign, t.Align)
		}
	case Struct, Union:
		for i := range t.Members {
			m := &t.Members[i]
			if err := visit(m.Type); err != nil {
				return err
			}
			if m.Start < 0 || m.Start > BitsOf(t.Size) || m.BitSize < 0 || !plausible(m.BitSize.Bytes()) ||
				!plausible(m.ForcedAlign) {
				return fmt.Errorf("member %.100q lies outside its %s", m.Name, t.Kind)
			}
		}
		// Rust lists members in the source's order, not in memory's.
		slices.SortStableFunc(t.Members, func(a, b Member) int { return cmp.Compare(a.Start, b.Start) })
		t.findHoles()
		t.findAlignment(s.source == BTF)
	default:
		t.Align = cmp.Or(t.Align, min(max(t.Size&-t.Size, 1), 16))
	}
	t.Align = max(t.Align, t.ForcedAlign)
	t.height = height + 1
	return nil
}

func plausible(size model.Bytes) bool { return size >= 0 && size <= maxSize }
