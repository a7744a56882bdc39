package table

import (
	"io"
	"regexp"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
)

// WriteMarkdown renders the document as GitHub Flavored Markdown.
func (d *Document) WriteMarkdown(w io.Writer) error { return d.write(w, markdownSyntax{}) }

var (
	// markup matches what may format, link, mention or end a cell. An underscore between two
	// letters or digits does none of that, and is left alone to keep C names readable.
	markup = regexp.MustCompile("[[:alnum:]]+(?:_+[[:alnum:]]+)+|[\\\\`*_\\[\\]<>|&~$#@]|://|www\\.")
	// blockStart matches what would turn a paragraph into a list or a rule.
	blockStart = regexp.MustCompile(`^(\d*)([-+=.)])(\s|[-=]|$)`)
)

func escapeMarkdown(text string) string {
	return markup.ReplaceAllStringFunc(Printable(text), func(match string) string {
		switch {
		case match == "@":
			// GitHub finds mentions after it has removed backslashes; a word joiner stops it.
			return "@&#8288;"
		case match == "www.":
			return `www\.`
		case len(match) == 1, match == "://":
			return `\` + match
		}
		return match
	})
}

type markdownSyntax struct{}

func (markdownSyntax) separated(previous, next blockKind) bool {
	return previous != itemBlock || next != itemBlock
}

func (s markdownSyntax) line(kind blockKind, content Cell) string {
	content.text = strings.TrimSpace(content.text)
	text := blockStart.ReplaceAllString(s.cell(content), `$1\$2$3`)
	switch kind {
	case headingBlock:
		return "## " + escapeMarkdown(content.text)
	case subheadingBlock:
		return "### " + escapeMarkdown(content.text)
	case itemBlock:
		return "- " + text
	default:
		return text
	}
}

func (markdownSyntax) cell(cell Cell) string {
	content := strings.TrimLeft(cell.text, " ")
	indent := strings.Repeat("&nbsp;", len(cell.text)-len(content))
	text := escapeMarkdown(strings.TrimRight(content, " "))
	if text != "" && (cell.tone == Bad || cell.tone == Strong) {
		text = "**" + text + "**"
	}
	return indent + text
}

func (s markdownSyntax) table(table *Table) (string, error) {
	return table.grid(escapeMarkdown, s.cell, tablewriter.WithRenderer(renderer.NewMarkdown()))
}
