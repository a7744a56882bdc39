package cells

import (
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/model/lists"
)

// ListSeparator goes between the entries of a list in one cell.
const ListSeparator = ";"

// CSVTable returns a table whose titles are separated by spaces.
func CSVTable(titles string) *table.Table {
	return table.New(lists.Map(strings.Fields(titles), table.Left)...)
}

// CSVList puts a list into one cell.
func CSVList[T any](items []T, text func(T) string) table.Cell {
	return table.Text(strings.Join(lists.Map(items, text), ListSeparator))
}
