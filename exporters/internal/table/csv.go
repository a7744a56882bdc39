package table

import (
	"encoding/csv"
	"io"
	"strings"
)

// WriteCSV renders every column of the table, with titles in lower case and underscores for spaces.
func (t *Table) WriteCSV(w io.Writer) error {
	writer := csv.NewWriter(w)
	record := make([]string, len(t.columns))
	for i, column := range t.columns {
		record[i] = strings.ReplaceAll(strings.ToLower(column.title), " ", "_")
	}
	if err := writer.Write(record); err != nil {
		return err
	}
	for _, row := range t.rows {
		for i, cell := range row {
			record[i] = cell.csv()
		}
		if err := writer.Write(record); err != nil {
			return err
		}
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
