package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model/insn"
)

// holder is a register as an instruction finds it.
type holder struct {
	register insn.Register
	at       code.Index
}

// valueOrigin is an instruction that makes a value, as opposed to one that copies, spills or reloads it.
type valueOrigin struct {
	holder
	// name is the last variable to have held the value, if names were asked for and there is one.
	name value
}

// maxHolders bounds the search for the origins of one value.
const maxHolders = 64

// originSearch follows a value back through copies and spills. Its origins are written, not read, at their holder.
type originSearch struct {
	*frame
	named   bool
	visited []holder
	found   []valueOrigin
	// forked says that there was more than one way to go, and partial that not all were taken.
	forked, partial bool
}

func (s *originSearch) fromRegister(h holder, name value) {
	if slices.Contains(s.visited, h) {
		return
	}
	if len(s.visited) == maxHolders {
		s.partial = true
		return
	}
	s.visited = append(s.visited, h)
	if s.named && !name.isKnown() {
		name = s.namedValue(h.register, h.at)
	}
	// Past a fork the search goes on, since two names may turn out to stand for one value.
	if h.register == insn.FramePointer || name.isKnown() && !s.forked {
		s.add(valueOrigin{h, name})
		return
	}
	d := s.definitionsOf(h.register, h.at)
	s.forked, s.partial = s.forked || len(d.found) > 1, s.partial || d.partial
	for _, write := range d.found {
		s.fromWrite(holder{h.register, write}, name)
	}
}

func (s *originSearch) fromWrite(h holder, name value) {
	if h.at == onEntry {
		s.add(valueOrigin{h, name})
		return
	}
	i := s.Function.Insn(h.at)
	if isCopy(i) {
		s.fromRegister(holder{i.Src(), h.at}, name)
	} else if spill := s.spillAt(h.at); spill != nil {
		s.fromSpill(spill, name)
	} else {
		s.add(valueOrigin{h, name})
	}
}

func (s *originSearch) fromSpill(t *tenant, name value) {
	if p := t.piece; p != nil && s.named && !name.isKnown() {
		name = s.pieceValue(p)
	}
	if name.isKnown() && !s.forked {
		s.add(valueOrigin{name: name})
		return
	}
	s.forked = s.forked || t.writes > 1
	for _, store := range t.stores {
		s.fromRegister(holder{s.Function.Insn(store.At).Src(), store.At}, name)
	}
	s.partial = s.partial || t.writes > maxTouches || t.writes == 0
}

func (s *originSearch) add(o valueOrigin) {
	i := slices.IndexFunc(s.found, func(old valueOrigin) bool { return old.holder == o.holder })
	if i < 0 {
		s.found = append(s.found, o)
	} else if !s.found[i].name.isKnown() {
		s.found[i].name = o.name
	}
}

// originsOf searches for those of a register's value, without names.
func (f *frame) originsOf(h holder) *originSearch {
	s := &originSearch{frame: f}
	s.fromRegister(h, value{})
	return s
}

// sameFigure returns the figure that every origin has, if there is one. The function gives that of an instruction,
// if it is of the kind that is looked for.
func (s *originSearch) sameFigure(figureOf func(code.Index) (int64, bool)) (same int64, ok bool) {
	for i, o := range s.found {
		if s.partial || o.at == onEntry || o.register == insn.FramePointer {
			return 0, false
		}
		figure, ok := figureOf(o.at)
		if !ok || i > 0 && figure != same {
			return 0, false
		}
		same = figure
	}
	return same, len(s.found) > 0
}
