package explain

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// difference is the first place in which an image is not what the log shows.
type difference struct {
	image *image
	// agreed counts the instructions before it.
	agreed int
	words  string
}

// matchingImages returns the images that have every instruction of the log.
func (e *explainer) matchingImages(programs []program) ([]*image, error) {
	shown := slices.Sorted(maps.Keys(e.Instructions))
	var matching []*image
	var nearest *difference
	for _, p := range programs {
		for _, m := range imagesOf(p) {
			switch d := e.compare(m, shown); {
			case d == nil:
				matching = append(matching, m)
			case nearest == nil || d.agreed > nearest.agreed:
				nearest = d
			}
		}
	}
	switch {
	case len(matching) > 0:
		return matching, nil
	case len(programs) == 1:
		return nil, fmt.Errorf("the log is from another build of %s: %s", nearest.image.Name, nearest.words)
	}
	return nil, fmt.Errorf("the log is from another build: no program has its instructions. "+
		"The nearest is %s, where %s", nearest.image.Name, nearest.words)
}

func (e *explainer) compare(m *image, shown []verifierlog.Index) *difference {
	var quoted *difference
	for agreed, index := range shown {
		l := e.Instructions[index]
		p, ok := m.locate(index)
		if !ok {
			last := m.order[len(m.order)-1]
			return &difference{m, agreed, fmt.Sprintf("the log shows instruction %d, but the program has only %s",
				index, phrase.Quantity(int(m.starts[last])+len(last.Trace), "instruction"))}
		}
		if ours, same := m.sameInstruction(l, p); !same {
			return &difference{m, agreed, fmt.Sprintf("instruction %d is `%s` in the log, but `%s` in the object%s",
				index, l.Text[min(len(l.Text), len("(00) ")):], ours, p.where())}
		}
		if quoted == nil && !sameSource(l.Source, p) {
			// An instruction that differs says more, so the search goes on.
			quoted = &difference{m, len(shown), fmt.Sprintf(
				"instruction %d is of `%s` in the log, but of `%s` in the object%s",
				index, l.Source, strings.TrimSpace(p.instruction().Text), p.where())}
		}
	}
	return quoted
}

func (p point) where() string {
	if instruction := p.instruction(); instruction.Line > 0 {
		return fmt.Sprintf(" (%s, %s:%d)", p.function.Label(), path.Base(instruction.File), instruction.Line)
	}
	return " (" + p.function.Label() + ")"
}

// sameInstruction allows for what loaders rewrite. It also returns the object's instruction as it would be loaded.
func (m *image) sameInstruction(l verifierlog.Instruction, p point) (string, bool) {
	instruction, decoded, ours := p.instruction(), p.decoded(), p.text()
	opcode, shown := l.Opcode()
	switch callee := m.functions[instruction.Callee]; {
	case !shown:
		return ours, instruction.Relocated
	case strings.HasSuffix(l.Text, ">"), strings.HasSuffix(l.Text, "…"):
		// A pager has cut the line, as journalctl's does.
		return ours, instruction.Relocated || opcode == decoded.Opcode()
	case callee != nil && decoded.IsCall():
		distance := int32(m.starts[callee] - m.indexOf(p) - 1)
		ours = fmt.Sprintf("call pc%+d", distance)
		return ours + " to " + callee.Label(), opcode == decoded.Opcode() && l.HasOperandsOf(ours)
	case instruction.Relocated:
		return ours, fitsRelocated(l, opcode, p)
	case strings.HasPrefix(instruction.Target, "bpf_probe_read") && decoded.IsCall() &&
		strings.Contains(l.Text, "call bpf_probe_read"):
		// Where the kernel lacks the helper for one address space, loaders put in the older one for both.
		return ours, true
	}
	return ours, opcode == decoded.Opcode() && l.HasOperandsOf(ours)
}

// fitsRelocated compares what a relocation leaves: the registers, and the opcode apart from the width of an access.
// Where a relocation fails, the loader puts in a call that the verifier refuses.
func fitsRelocated(l verifierlog.Instruction, opcode uint8, p point) bool {
	decoded := p.decoded()
	if strings.Contains(l.Text, ") call ") {
		return decoded.IsCall() || strings.Contains(l.Text, "call unknown#")
	}
	_, isAccess := decoded.Base()
	if isAccess && insn.Instruction(opcode).OpcodeOfAnyWidth() == decoded.OpcodeOfAnyWidth() {
		opcode = decoded.Opcode()
	}
	ours, _, _ := strings.Cut(p.text(), " = &")
	return opcode == decoded.Opcode() &&
		slices.Equal(verifierlog.OperandsOf(ours).Registers, verifierlog.OperandsOf(l.Text).Registers)
}

// sameSource reports whether the line that the log quotes may be the instruction's. Code that has no line
// is quoted by another of its function.
func sameSource(quoted string, p point) bool {
	quoted, _, _ = strings.Cut(quoted, " @ ")
	theirs := letters(quoted)
	fits := func(text string) bool {
		ours := letters(text)
		return strings.HasPrefix(ours, theirs) || strings.HasPrefix(theirs, ours)
	}
	if fits(p.instruction().Text) {
		return true
	}
	checked := ""
	for i := range p.function.Trace {
		if text := p.function.Trace[i].Text; text != checked && letters(text) != "" && fits(text) {
			return true
		}
		checked = p.function.Trace[i].Text
	}
	return false
}

// letters returns what of a line survives any logger: its letters and digits, up to where escapes may begin.
func letters(text string) string {
	if at := strings.IndexAny(text, `"\#`); at >= 0 {
		text = text[:at]
	}
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return -1
	}, text)
}
