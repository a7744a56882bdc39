package debuginfo

import (
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// Part is a place within a value.
type Part struct {
	// Path leads there from the value, as in ".key.ports[1]". It is empty for the value itself.
	Path string
	Type TypeID
	Size model.Bytes
	// Rest is how far into that the bytes start.
	Rest model.Offset
}

// maxPath ends the descent into a type.
const maxPath = 256

// PartOf finds the outermost member or element that is just the given bytes of a type, or else the innermost
// that holds their start. What is damaged has no parts.
func (f *Function) PartOf(id TypeID, offset model.Offset, size model.Bytes) Part {
	part, s := Part{Type: id, Rest: offset}, f.source
	if id == 0 {
		return part
	}
	s.partsLock.Lock()
	defer s.partsLock.Unlock()
	t, err := s.parts.Read(id)
	if err != nil {
		return part
	}
	for anonymous := false; len(part.Path) < maxPath && (anonymous || part.Rest != 0 || t.Size > size); {
		if whole := t.Underlying(); whole.Kind == ctype.Array {
			step := model.Offset(whole.Target.Size)
			if step == 0 || part.Rest < 0 || s.parts.KeyOf(whole.Target) == 0 {
				break
			}
			part.Path += fmt.Sprintf("[%d]", part.Rest/step)
			t, part.Rest = whole.Target, part.Rest%step
		} else if m := s.memberAt(whole, part.Rest, size); m != nil {
			t, part.Rest, anonymous = m.Type, part.Rest-startOf(m), m.Name == ""
			if !anonymous {
				part.Path += "." + m.Name
			}
		} else {
			break
		}
	}
	part.Type, part.Size = s.parts.KeyOf(t), t.Size
	return part
}

func startOf(m *ctype.Member) model.Offset {
	if m.PlacedByUnit {
		return model.Offset(m.Offset())
	}
	return model.Offset(m.Start.Bytes())
}

// memberAt returns the member that holds a byte, or nil. Of a union's it prefers one of the given size.
func (s *Source) memberAt(t *ctype.Type, offset model.Offset, size model.Bytes) (best *ctype.Member) {
	for i := range t.Members {
		m := &t.Members[i]
		start := startOf(m)
		switch {
		case offset < start || offset >= start.Add(m.Type.Size):
		case m.Inherited || s.parts.KeyOf(m.Type) == 0:
			// No path leads into a base class, or into the variants of a Rust enum.
		case t.Kind == ctype.Union && start == offset && m.Type.Size == size:
			return m
		case best == nil || start > startOf(best):
			// Bit fields seem to reach over those after them, so the one that starts last is taken.
			best = m
		}
	}
	return best
}

// Pointee returns what a type points to, and whether it is a pointer.
func (f *Function) Pointee(id TypeID) (TypeID, bool) {
	if id == 0 {
		return 0, false
	}
	s := f.source
	s.partsLock.Lock()
	defer s.partsLock.Unlock()
	t, err := s.parts.Read(id)
	if err != nil || t.Underlying().Kind != ctype.Pointer {
		return 0, false
	}
	return s.parts.KeyOf(t.Underlying().Target), true
}
