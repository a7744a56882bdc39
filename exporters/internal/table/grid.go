package table

import (
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

// grid aligns the shown columns, with each cell as spell writes it.
func (t *Table) grid(title func(string) string, spell func(Cell) string, style ...tablewriter.Option) (string, error) {
	shown := t.shown()
	titles := make([]string, len(shown))
	alignment := tw.CellAlignment{PerColumn: make([]tw.Align, len(shown))}
	for i, index := range shown {
		titles[i] = title(t.columns[index].title)
		alignment.PerColumn[i] = tw.AlignLeft
		if t.columns[index].right {
			alignment.PerColumn[i] = tw.AlignRight
		}
	}

	var out strings.Builder
	writer := tablewriter.NewTable(&out, append(style,
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAlignmentConfig(alignment),
		tablewriter.WithRowAlignmentConfig(alignment),
		// Otherwise the locale would decide the width of some characters, and so the bytes written.
		tablewriter.WithEastAsian(tw.Off),
	)...)
	writer.Header(titles)
	for _, row := range t.rows {
		cells := make([]string, len(shown))
		for i, index := range shown {
			cells[i] = spell(row[index])
		}
		if err := writer.Append(cells); err != nil {
			return "", err
		}
	}
	err := writer.Render()
	return out.String(), err
}
