package table

import (
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// WriteText renders the document for a terminal or a log.
func (d *Document) WriteText(w io.Writer, color bool) error { return d.write(w, textSyntax{color}) }

// Printable returns text with control characters and invalid UTF-8 spelled out as Go escapes.
func Printable(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) }) {
		return text
	}
	quoted := strconv.Quote(text)
	return unquoteMarks.Replace(quoted[1 : len(quoted)-1])
}

// unquoteMarks undoes the escapes that only a string literal needs.
var unquoteMarks = strings.NewReplacer(`\\`, `\`, `\"`, `"`)

var toneCodes = map[Tone]string{Good: "32", Warning: "33", Bad: "1;31", Faint: "2", Strong: "1"}

type textSyntax struct{ color bool }

func (textSyntax) separated(previous, next blockKind) bool {
	switch {
	case next == headingBlock, next == subheadingBlock, previous == tableBlock:
		return true
	case next == tableBlock:
		return previous != subheadingBlock
	}
	return false
}

func (s textSyntax) line(kind blockKind, content Cell) string {
	switch kind {
	case headingBlock:
		return s.cell(Textf("== %s ==", content.text).With(content.tone))
	case itemBlock:
		return "- " + s.cell(content)
	default:
		return s.cell(content)
	}
}

func (s textSyntax) cell(cell Cell) string {
	text := Printable(cell.text)
	if !s.color || cell.tone == Plain || text == "" {
		return text
	}
	return "\x1b[" + toneCodes[cell.tone] + "m" + text + "\x1b[0m"
}

func (s textSyntax) table(table *Table) (string, error) {
	title := func(title string) string { return s.cell(Text(strings.ToUpper(title)).With(Faint)) }
	grid, err := table.grid(title, s.cell,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{
			Borders:  tw.BorderNone,
			Symbols:  tw.NewSymbols(tw.StyleNone),
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		})),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
	)
	var trimmed strings.Builder
	for line := range strings.Lines(grid) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String(), err
}
