package table

import (
	"encoding/csv"
	"io"
	"strings"

	"github.com/bpfstack/bpfstack/model/lists"
)

// WriteCSV renders every column of the table, with titles in lower case and underscores for spaces.
func (t *Table) WriteCSV(w io.Writer) error {
	writer := csv.NewWriter(w)
	title := func(c Column) string { return strings.ReplaceAll(strings.ToLower(c.title), " ", "_") }
	// Error returns the first failure.
	_ = writer.Write(lists.Map(t.columns, title))
	for _, row := range t.rows {
		_ = writer.Write(lists.Map(row, Cell.csv))
	}
	writer.Flush()
	return writer.Error()
}

// csv puts an apostrophe before text that a spreadsheet would run as a formula.
func (c Cell) csv() string {
	text := Printable(c.text)
	if !c.number && strings.IndexAny(strings.TrimLeft(text, " "), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
