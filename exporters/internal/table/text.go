package table

import (
	"io"
	"math"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model/lists"
)

// WriteText renders the document for a terminal or a log.
func (d *Document) WriteText(w io.Writer, color bool) error {
	var lines []string
	for i := range d.blocks {
		lines = append(lines, d.textLines(i, color)...)
	}
	if d.Bounded && len(lines) > Lines {
		lines = append(lines[:Lines-1], "The rest is cut. --all shows it.")
	}
	_, err := io.WriteString(w, strings.Join(append(lines, ""), "\n"))
	return err
}

// textLines sets the block at an index, with any empty line before it.
func (d *Document) textLines(i int, color bool) []string {
	t := typesetter{columns: math.MaxInt, color: color}
	if d.Bounded {
		t.columns = Columns
	}
	if i > 0 && spacedInText(d.blocks[i-1].kind, d.blocks[i].kind) {
		t.endLine()
	}
	t.block(d.blocks[i])
	return t.lines
}

func spacedInText(previous, next blockKind) bool {
	switch {
	case next == footnoteBlock:
		return false
	case previous == footnoteBlock, next == headingBlock, next == subheadingBlock, next == paragraphBlock,
		previous == tableBlock:
		return true
	case next == tableBlock:
		return previous != subheadingBlock
	}
	return false
}

func (t *typesetter) block(b block) {
	switch b.kind {
	case tableBlock:
		t.table(b.table)
	case codeBlock:
		t.lines = append(t.lines, b.code...)
	case headingBlock:
		t.prose(0, Text("== "+b.line.text+" ==").With(b.line.tone))
	case itemBlock:
		t.put(0, "-", Plain)
		t.prose(2, b.line)
	default:
		t.prose(0, b.line)
	}
}

func (t *typesetter) prose(indent int, cell Cell) {
	t.paragraph(indent, t.columns, indent, cell)
	t.endLine()
}

// gap is the space between two columns.
const gap = 2

// placedColumn is a column with its place on the line.
type placedColumn struct {
	Column
	index, width int
}

func (t *typesetter) table(table *Table) {
	columns, dropped := t.arrange(table)
	t.row(columns, lists.Map(table.columns, func(c Column) Cell { return Text(strings.ToUpper(c.title)).With(Faint) }))
	for _, row := range table.rows {
		t.row(columns, row)
	}
	if dropped != nil {
		t.prose(0, Text("Columns that only --all shows: "+strings.Join(dropped, ", ")+".").With(Faint))
	}
}

// arrange gives each column the width of its cells. If that is too wide, it drops the spare columns and returns
// their titles, and then narrows the rest.
func (t *typesetter) arrange(table *Table) (columns []placedColumn, dropped []string) {
	total := -gap
	for _, index := range table.shown() {
		column := placedColumn{table.columns[index], index, width(table.columns[index].title)}
		for _, row := range table.rows {
			column.width = max(column.width, width(Printable(row[index].text)))
		}
		column.width = min(column.width, t.columns)
		columns, total = append(columns, column), total+gap+column.width
	}
	for i := len(columns) - 1; i >= 0 && total > t.columns; i-- {
		if columns[i].spare {
			total -= gap + columns[i].width
			dropped = append([]string{strings.ToLower(columns[i].title)}, dropped...)
			columns = slices.Delete(columns, i, i+1)
		}
	}
	narrow(columns, total-t.columns)
	return columns, dropped
}

// narrow takes first from what is wide enough to wrap, then from the last column, whose cells can go below their row,
// and then from whichever is widest.
func narrow(columns []placedColumn, excess int) {
	if excess <= 0 {
		return
	}
	takeFromWidest := func(columns []placedColumn, least func(placedColumn) int) {
		for ; excess > 0; excess-- {
			widest := &columns[0]
			for i := range columns {
				if columns[i].width-least(columns[i]) > widest.width-least(*widest) {
					widest = &columns[i]
				}
			}
			if widest.width <= least(*widest) {
				return
			}
			widest.width--
		}
	}
	titleWidth := func(column placedColumn) int { return width(column.title) }
	last := columns[len(columns)-1:]
	if last[0].width <= roomToWrap {
		takeFromWidest(columns, func(placedColumn) int { return roomToWrap })
	}
	if !last[0].right {
		takeFromWidest(last, titleWidth)
	}
	takeFromWidest(columns, titleWidth)
}

// row lets a cell run over its column, and the cells after it go on at their places on the next line.
func (t *typesetter) row(columns []placedColumn, cells []Cell) {
	x := 0
	for i, column := range columns {
		cell, start := cells[column.index], x
		if column.right {
			start += max(0, column.width-width(Printable(cell.text)))
		}
		if cell.text != "" {
			if t.x > 0 && t.x+gap > start {
				t.endLine()
			}
			end := t.columns
			if column.width >= roomToWrap && i < len(columns)-1 {
				end = x + column.width
			}
			t.paragraph(start, end, min(start, overflowIndent), cell)
		}
		x += column.width + gap
	}
	t.endLine()
}
