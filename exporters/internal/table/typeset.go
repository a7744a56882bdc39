package table

import (
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

const (
	// A cell is wrapped within its column if that has the room and takes few lines, and else below its row.
	roomToWrap     = 40
	linesInColumn  = 3
	overflowIndent = 4
	// linesInParagraph keeps one message from taking the room of all others.
	linesInParagraph = 10
)

var toneCodes = map[Tone]string{Good: "32", Warning: "33", Bad: "1;31", Faint: "2", Strong: "1"}

// typesetter fills lines from left to right. It never breaks a word, so that a name can be searched for and copied.
type typesetter struct {
	columns int
	color   bool
	lines   []string
	// line is being filled, and has x columns so far.
	line []byte
	x    int
}

// width counts the columns of printable text, whatever the locale. The short way for ASCII saves a tenth of
// "report --all" on a large object.
func width(text string) int {
	if len(text) == utf8.RuneCountInString(text) {
		return len(text)
	}
	return twwidth.WidthWithOptions(text, twwidth.Options{})
}

func (t *typesetter) endLine() {
	t.lines = append(t.lines, strings.TrimRight(string(t.line), " "))
	t.line, t.x = t.line[:0], 0
}

// put writes text at a column, or as far to the left of it as it takes to fit, on the next line if this one is past it.
func (t *typesetter) put(x int, text string, tone Tone) {
	size := width(text)
	x = max(0, min(x, t.columns-size))
	if t.x > x {
		t.endLine()
	}
	for ; t.x < x; t.x++ {
		t.line = append(t.line, ' ')
	}
	if t.color && tone != Plain {
		text = "\x1b[" + toneCodes[tone] + "m" + text + "\x1b[0m"
	}
	t.line, t.x = append(t.line, text...), x+size
}

// paragraph wraps a cell from column x to the end, or where that is too little room, from the indent of the next line.
func (t *typesetter) paragraph(x, end, indent int, cell Cell) {
	text := Printable(cell.text)
	if width(text) <= end-x {
		t.put(x, text, cell.tone)
		return
	}
	lines, overlong := wrap(text, end-x)
	if overlong && width(text) <= t.columns-x {
		lines, overlong = []string{text}, false
	}
	if indent < x && (overlong || t.columns-x < roomToWrap && len(lines) > 1 || len(lines) > linesInColumn) {
		x = indent
		lines, _ = wrap(text, t.columns-x)
	}
	if len(lines) > linesInParagraph {
		lines = append(lines[:linesInParagraph-1], "… (cut; --all shows the rest)")
	}
	for i, line := range lines {
		if i > 0 {
			t.endLine()
		}
		t.put(x, line, cell.tone)
	}
}

// wrap breaks text between words, and reports whether a word alone is wider than the room.
func wrap(text string, room int) (lines []string, overlong bool) {
	used := 0
	for word := range strings.FieldsSeq(text) {
		if size := width(word); lines != nil && used+1+size <= room {
			lines[len(lines)-1] += " " + word
			used += 1 + size
			continue
		}
		word = Printable(word) // It now starts a line.
		lines, used = append(lines, word), width(word)
		overlong = overlong || used > room
	}
	return lines, overlong
}
