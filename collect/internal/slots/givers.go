package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// maxWriters is how many lines are listed as writing one object.
const maxWriters = 8

// giver is a line that gives a tenant a value, with the first instruction at which it does.
type giver struct {
	model.Position
	at code.Index
}

func (f *frame) noteGiver(t *tenant, at code.Index, most int) {
	if len(t.givers) < most {
		t.addGiver(giver{f.Debug.OwnLine(at), at})
	}
}

func (t *tenant) addGiver(g giver) {
	if g.Line != 0 && !slices.ContainsFunc(t.givers, func(old giver) bool { return old.Position == g.Position }) {
		t.givers = append(t.givers, g)
	}
}

func (t *tenant) giverLines() (lines []model.Position) {
	for _, g := range t.givers {
		lines = append(lines, g.Position)
	}
	return lines
}

// findMakers notes the lines that make a spill's value, given its origins. An argument's is that of the function.
func (f *frame) findMakers(t *tenant, s *originSearch) {
	for i := 0; i < len(s.found) && len(t.givers) < maxLines; i++ {
		switch o := s.found[i]; {
		case o.at == onEntry:
			t.addGiver(giver{Position: f.Debug.Position.WithoutColumn()})
		case o.register != insn.FramePointer && f.endsWidening(o.at):
			// The shifts have the line of whatever needs the wider value.
			s.fromRegister(holder{o.register, o.at - 1}, value{})
		default:
			f.noteGiver(t, o.at, maxLines)
		}
	}
}
