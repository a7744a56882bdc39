package table

import (
	"io"
	"math"
	"regexp"
	"strings"

	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// WriteMarkdown renders the document as GitHub Flavored Markdown.
func (d *Document) WriteMarkdown(w io.Writer) error {
	text, err := d.markdown(markdownSyntax{longest: math.MaxInt})
	// A bounded document has few cells, so only long names can make it too large.
	for longest := 1024; d.Bounded && err == nil && len(text) > commentBytes && longest > 0; longest /= 2 {
		text, err = d.markdown(markdownSyntax{longest})
		text += "\nLong texts are cut to fit a comment. --all shows them whole.\n"
	}
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}

func (d *Document) markdown(syntax markdownSyntax) (string, error) {
	var out strings.Builder
	for i, block := range d.blocks {
		if i > 0 && (d.blocks[i-1].kind != itemBlock || block.kind != itemBlock) {
			out.WriteByte('\n')
		}
		if d.foldTitle != "" && i == d.foldAt {
			out.WriteString("<details><summary>" + d.foldTitle + "</summary>\n\n")
		}
		switch block.kind {
		case tableBlock:
			if err := syntax.table(&out, block.table); err != nil {
				return "", err
			}
		case codeBlock:
			out.WriteString("```" + block.line.text + "\n")
			for _, line := range block.code {
				out.WriteString(Clip(line, syntax.longest) + "\n")
			}
			out.WriteString("```\n")
		default:
			out.WriteString(syntax.line(block.kind, block.line) + "\n")
		}
	}
	if d.foldTitle != "" && d.foldAt < len(d.blocks) {
		out.WriteString("\n</details>\n")
	}
	return out.String(), nil
}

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

// markdownSyntax cuts each cell and note to the longest that it allows.
type markdownSyntax struct{ longest int }

func (s markdownSyntax) line(kind blockKind, content Cell) string {
	content.text = Clip(strings.TrimSpace(content.text), s.longest)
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

func (s markdownSyntax) cell(cell Cell) string {
	cell.text = Clip(cell.text, s.longest)
	content := strings.TrimLeft(cell.text, " ")
	indent := strings.Repeat("&nbsp;", len(cell.text)-len(content))
	text := escapeMarkdown(strings.TrimRight(content, " "))
	if text != "" && (cell.tone == Bad || cell.tone == Strong) {
		text = "**" + text + "**"
	}
	return indent + text
}

func (s markdownSyntax) table(w io.Writer, table *Table) error {
	shown := table.shown()
	titles := make([]string, len(shown))
	alignment := tw.CellAlignment{PerColumn: make([]tw.Align, len(shown))}
	for i, index := range shown {
		titles[i] = escapeMarkdown(table.columns[index].title)
		alignment.PerColumn[i] = tw.AlignLeft
		if table.columns[index].right {
			alignment.PerColumn[i] = tw.AlignRight
		}
	}
	writer := tablewriter.NewTable(w,
		tablewriter.WithRenderer(renderer.NewMarkdown()),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAlignmentConfig(alignment),
		tablewriter.WithRowAlignmentConfig(alignment),
		// Otherwise the locale would decide the width of some characters, and so the bytes written.
		tablewriter.WithEastAsian(tw.Off),
	)
	writer.Header(titles)
	for _, row := range table.rows {
		cells := lists.Map(shown, func(index int) string { return s.cell(row[index]) })
		if err := writer.Append(cells); err != nil {
			return err
		}
	}
	return writer.Render()
}
