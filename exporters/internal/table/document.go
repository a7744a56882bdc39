package table

import (
	"sort"

	"github.com/bpfstack/bpfstack/model/lists"
)

// Document is a sequence of headings, notes, list items and tables. The zero value is empty.
type Document struct {
	// Bounded wraps text at [Columns] and ends it by [Lines], and keeps Markdown within [commentBytes].
	// The renderers cut blindly where they must, so a document is built to fit with [Document.Fit].
	Bounded bool
	blocks  []block
	// foldTitle, if set, stands in Markdown for the blocks from foldAt on, until the reader opens them.
	foldTitle string
	foldAt    int
}

// The bounds of a document.
const (
	Lines   = 150
	Columns = 120
	// commentBytes leaves room for a heading within the 65,536 characters of a comment on GitHub.
	commentBytes = 64_000
)

type blockKind int

const (
	headingBlock blockKind = iota
	subheadingBlock
	noteBlock
	paragraphBlock
	footnoteBlock
	itemBlock
	tableBlock
	codeBlock
)

type block struct {
	kind  blockKind
	line  Cell
	table *Table
	// code holds the lines of a code block, whose line is then its language.
	code []string
	// height is the number of its lines as text, or 0 until that is needed. Fitting asks for it many times over,
	// so keeping it saves a tenth of a short report.
	height int
}

// Heading starts a section.
func (d *Document) Heading(text string) { d.addLine(headingBlock, Strong, text) }

// Subheading starts a part of a section.
func (d *Document) Subheading(text string) { d.addLine(subheadingBlock, Strong, text) }

// Paragraph adds a note that stands apart from what is before it.
func (d *Document) Paragraph(tone Tone, text string) { d.addLine(paragraphBlock, tone, text) }

// Note adds a line of prose.
func (d *Document) Note(tone Tone, text string) { d.addLine(noteBlock, tone, text) }

// Footnote adds a note that text sets close to what is before it, even to a table.
func (d *Document) Footnote(tone Tone, text string) { d.addLine(footnoteBlock, tone, text) }

// Item adds an entry of a bulleted list.
func (d *Document) Item(tone Tone, text string) { d.addLine(itemBlock, tone, text) }

// FoldRest folds away in Markdown all that is added from here on. The title is trusted, and a later call replaces it.
func (d *Document) FoldRest(title string) { d.foldTitle, d.foldAt = title, len(d.blocks) }

// Table adds a table, unless it has no rows.
func (d *Document) Table(table *Table) {
	if table.Len() > 0 {
		d.blocks = append(d.blocks, block{kind: tableBlock, table: table})
	}
}

// Code adds lines to be copied, which are never wrapped. None may start with a backtick.
func (d *Document) Code(language string, lines []string) {
	d.blocks = append(d.blocks, block{kind: codeBlock, line: Text(language), code: lists.Map(lines, Printable)})
}

func (d *Document) addLine(kind blockKind, tone Tone, text string) {
	d.blocks = append(d.blocks, block{kind: kind, line: Text(text).With(tone)})
}

// Height returns how many lines the document takes as text.
func (d *Document) Height() int {
	height := 0
	for i := range d.blocks {
		if d.blocks[i].height == 0 {
			d.blocks[i].height = len(d.textLines(i, false))
		}
		height += d.blocks[i].height
	}
	return height
}

// Fit adds as many of a list's entries as let the text end by the given line, and returns how many that is.
// The function adds the first few and says what it leaves out. What it adds for none stays even if it is too long.
// A document that is not bounded gets every entry.
func (d *Document) Fit(lastLine, entries int, add func(shown int)) int {
	start := len(d.blocks)
	fits := func(shown int) bool {
		add(shown)
		height := d.Height()
		d.blocks = d.blocks[:start]
		return height <= lastLine
	}
	// An entry takes a line or more. The whole list is tried apart, since it needs no word on the rest.
	shown := entries
	if d.Bounded && (entries > lastLine || !fits(entries)) {
		shown = sort.Search(max(0, min(entries-1, lastLine)), func(n int) bool { return !fits(n + 1) })
	}
	add(shown)
	return shown
}
