package annotate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/annotate"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// codeRow is one line of a listing.
type codeRow struct {
	text string
	// note follows the text, and is told from it by its arrow and its colour.
	note        string
	peak, faint bool
}

func (r codeRow) paint(color bool) string {
	tint := func(code, text string) string {
		if !color {
			return text
		}
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	text := table.Printable(r.text)
	if r.note == "" {
		text = strings.TrimRight(text, " ")
	}
	switch {
	case r.peak:
		text = tint("1", text)
	case r.faint:
		text = tint("2", text)
	}
	if r.note != "" {
		text += "  " + tint("36", "← "+table.Printable(r.note))
	}
	return text
}

const (
	sourceColumns = "%8s %6s %5s %4s %5s  %s"
	codeColumns   = "%5s %4s %6s  %s"
	peakMark      = "peak"
)

func markIf(peak bool) string {
	if peak {
		return peakMark
	}
	return ""
}

func blankIfZero(bytes model.Bytes) string {
	if bytes == 0 {
		return ""
	}
	return strconv.Itoa(int(bytes))
}

// shownLines says which lines stay unfolded: those that use the stack, their neighbours, and the very first.
func shownLines(lines []annotate.Line, all bool) []bool {
	const neighbours = 1
	shown := make([]bool, len(lines))
	for i, line := range lines {
		near := lines[max(0, i-neighbours):min(len(lines), i+neighbours+1)]
		shown[i] = all || i == 0 || slices.ContainsFunc(near, func(other annotate.Line) bool {
			return (other.UsesStack || other.Peak) && max(other.Line-line.Line, line.Line-other.Line) <= neighbours
		})
	}
	// A fold of one line would take the room of that line.
	for i := 1; i+1 < len(lines); i++ {
		shown[i] = shown[i] || shown[i-1] && shown[i+1] && lines[i+1].Line-lines[i-1].Line == 2
	}
	return shown
}

func listingRows(listing *annotate.Listing, all bool) []codeRow {
	const mostNamed = 4
	header := fmt.Sprintf(sourceColumns, "DECLARES", "SPILLS", "LIVE", "", "LINE", "")
	rows, last := []codeRow{{text: header, faint: true}}, 0
	fold := func(upTo int) {
		if count := upTo - last - 1; last > 0 && count > 0 {
			text := fmt.Sprintf(sourceColumns, "", "", "", "", "⋮", phrase.Quantity(count, "line"))
			rows = append(rows, codeRow{text: text, faint: true})
		}
	}
	for i, shown := range shownLines(listing.Lines, all) {
		line := &listing.Lines[i]
		if !shown {
			continue
		}
		fold(line.Line)
		var live string
		if line.Live != nil {
			live = strconv.Itoa(int(*line.Live))
		}
		text := fmt.Sprintf(sourceColumns, blankIfZero(line.Declared), blankIfZero(line.Spilled), live,
			markIf(line.Peak), strconv.Itoa(line.Line), fitCode(line.Text, all))
		named := mostNamed
		if all {
			named = len(line.Occupants)
		}
		rows = append(rows, codeRow{text: text, note: phrase.Join(line.Occupants, ", ", named), peak: line.Peak})
		last = line.Line
	}
	fold(listing.Lines[len(listing.Lines)-1].Line + 1)
	return rows
}

// fitCode makes a line of source fit a terminal.
func fitCode(text string, whole bool) string {
	const longest = 160
	text = strings.ReplaceAll(text, "\t", "    ")
	if !whole {
		return table.Clip(text, longest)
	}
	return text
}

var useVerbs = map[model.Use]string{
	model.UseRead: "reads", model.UseWrite: "writes", model.UseMayWrite: "may write", model.UseUpdate: "updates",
	model.UseEscape: "keeps the address of", model.UseAddress: "address of",
}

func instructionRows(a *annotate.Annotation, paths words.ShortPaths) []codeRow {
	const mostAccesses, codeWidth = 6, 36
	rows := []codeRow{{text: fmt.Sprintf(codeColumns, "LIVE", "", "NUMBER", ""), faint: true}}
	var last model.Position
	for _, insn := range a.Instructions {
		if insn.Line != last.Line || insn.File != last.File {
			source := "; " + paths.At(insn.Position) + "  " + fitCode(insn.Text, false)
			rows, last = append(rows, codeRow{text: source, faint: true}), insn.Position
		}
		var notes []string
		for _, access := range insn.Accesses {
			note := access.What
			// A load or a store says for itself what it does.
			if strings.HasPrefix(insn.Code, "call") || access.Use == model.UseAddress || access.Use == model.UseEscape {
				note = useVerbs[access.Use] + " " + note
			}
			notes = lists.AppendNew(notes, note)
		}
		peak := a.Peak != nil && a.Peak.Bytes > 0 && a.Peak.Instruction == insn.Instruction
		text := fmt.Sprintf(codeColumns, strconv.Itoa(int(insn.Live)), markIf(peak),
			strconv.Itoa(int(insn.Instruction)), fmt.Sprintf("%-*s", codeWidth, insn.Code))
		rows = append(rows, codeRow{text: text, note: phrase.Join(notes, ", ", mostAccesses), peak: peak})
	}
	return rows
}
