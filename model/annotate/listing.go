package annotate

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// Listing is the lines that one function of the source has in one file. Without DWARF, it is all those of the file.
type Listing struct {
	Function string `json:"function"`
	File     string `json:"file"`
	// TextFrom is the file that the text was read from. It is empty where that is what the object quotes.
	TextFrom string `json:"text_from,omitempty"`
	// Unchecked says that the object quotes nothing to compare that file with.
	Unchecked bool `json:"unchecked,omitempty"`
	// Stale is a file that was found but not used, at the first line in which it differs from the object.
	Stale model.Position `json:"stale,omitzero"`
	// Lines ascend. Without TextFrom they have gaps.
	Lines []Line `json:"lines"`
}

// Line is one line of source. If it was inlined several times, it stands for all copies.
type Line struct {
	Line int    `json:"line"`
	Text string `json:"text,omitempty"`
	// Declared and Spilled are the bytes of the occupants that the line declares or first writes.
	Declared model.Bytes `json:"declared,omitempty"`
	Spilled  model.Bytes `json:"spilled,omitempty"`
	// Occupants describes each of them once.
	Occupants []string `json:"occupants,omitempty"`
	// Live is the most bytes that are live in the line's code and in what is inlined there, or nil without code.
	Live *model.Bytes `json:"live,omitempty"`
	// UsesStack says that the line has occupants, or that such code accesses the frame.
	UsesStack bool `json:"uses_stack,omitempty"`
	// Peak marks the line of the peak, and each inlined call that leads to it.
	Peak bool `json:"peak,omitempty"`
}

// texts finds the text of each file once.
type texts struct {
	source func(string, map[int]string) Text
	quotes map[string]map[int]string
	found  map[string]Text
}

// newTexts takes the quotes of all functions, which are the more likely to show that a file has changed.
func newTexts(object *model.Object, source func(string, map[int]string) Text) *texts {
	t := &texts{source: source, quotes: map[string]map[int]string{}, found: map[string]Text{}}
	for i := range object.Functions {
		for _, insn := range object.Functions[i].Trace {
			if strings.TrimSpace(insn.Text) == "" {
				continue
			}
			if t.quotes[insn.File] == nil {
				t.quotes[insn.File] = map[int]string{}
			}
			t.quotes[insn.File][insn.Line] = insn.Text
		}
	}
	return t
}

func (t *texts) of(file string) Text {
	text, known := t.found[file]
	if !known && t.source != nil {
		text = t.source(file, t.quotes[file])
		t.found[file] = text
	}
	return text
}

func (t *texts) line(file string, number int) string {
	text := t.quotes[file][number]
	if lines := t.of(file).Lines; number >= 1 && number <= len(lines) {
		text = lines[number-1]
	}
	return strings.TrimRight(text, " \t\r")
}

type listingID struct{ function, file string }

type draftLine struct {
	Line
	entries []Entry
}

// drafts collects the lines of each listing.
type drafts struct {
	own   string
	lines map[listingID]map[int]*draftLine
	// order is that in which the listings were first met.
	order []listingID
}

func (d *drafts) at(position model.Position, inlined []model.InlinedCall) *draftLine {
	if position.Line == 0 {
		return &draftLine{}
	}
	id := listingID{innermost(inlined, d.own), position.File}
	if d.lines[id] == nil {
		d.lines[id], d.order = map[int]*draftLine{}, append(d.order, id)
	}
	if d.lines[id][position.Line] == nil {
		d.lines[id][position.Line] = &draftLine{Line: Line{Line: position.Line}}
	}
	return d.lines[id][position.Line]
}

// along visits the inlined calls that lead to a position, and then that.
func (d *drafts) along(position model.Position, inlined []model.InlinedCall, visit func(*draftLine)) {
	for i, call := range inlined {
		visit(d.at(call.Position, inlined[:i]))
	}
	visit(d.at(position, inlined))
}

// listings returns that of the function itself, those that lead to the peak, and then the others that have
// occupants, in the order of their code.
func listings(a *Annotation, entries []Entry, code []model.Instruction, texts *texts) []Listing {
	d := drafts{own: a.Function, lines: map[listingID]map[int]*draftLine{}}
	d.at(a.Position, nil)
	for at := range code {
		insn := &code[at]
		isPeak := a.Peak != nil && a.Peak.Bytes > 0 && int(a.Peak.Instruction) == at
		d.along(insn.Position, insn.Inlined, func(line *draftLine) {
			if line.Live == nil || *line.Live < insn.Live {
				line.Live = &insn.Live
			}
			line.UsesStack, line.Peak = line.UsesStack || len(insn.Accesses) > 0, line.Peak || isPeak
		})
	}
	for _, e := range entries {
		d.along(e.Occupant.Position, e.inlined, func(line *draftLine) { line.UsesStack = true })
		line := d.at(e.Occupant.Position, e.inlined)
		line.entries = append(line.entries, e)
	}
	var leading, others []Listing
	for i, id := range d.order {
		lines := slices.Collect(maps.Values(d.lines[id]))
		if i == 0 || slices.ContainsFunc(lines, func(line *draftLine) bool { return line.Peak }) {
			leading = append(leading, finish(id, d.lines[id], texts))
		} else if slices.ContainsFunc(lines, func(line *draftLine) bool { return len(line.entries) > 0 }) {
			others = append(others, finish(id, d.lines[id], texts))
		}
	}
	return append(append([]Listing{}, leading...), others...)
}

func finish(id listingID, lines map[int]*draftLine, texts *texts) Listing {
	listing, text := Listing{Function: id.function, File: id.file}, texts.of(id.file)
	numbers := slices.Sorted(maps.Keys(lines))
	if text.Lines != nil {
		listing.TextFrom, listing.Unchecked = text.Path, len(texts.quotes[id.file]) == 0
		for number := numbers[0]; number < min(numbers[len(numbers)-1], len(text.Lines)); number++ {
			lines[number] = cmp.Or(lines[number], &draftLine{Line: Line{Line: number}})
		}
		numbers = slices.Sorted(maps.Keys(lines))
	} else if text.DiffersAt != 0 {
		listing.Stale = model.Position{File: text.Path, Line: text.DiffersAt}
	}
	for _, number := range numbers {
		line := lines[number]
		line.Text = texts.line(id.file, number)
		line.Declared, line.Spilled = covered(line.entries)
		names := lists.Map(line.entries, func(e Entry) string { return brief(e.Occupant) })
		line.Occupants = lists.FirstOfEach(names, func(name string) string { return name })
		listing.Lines = append(listing.Lines, line.Line)
	}
	return listing
}
