// Package cells builds the cells and columns that the tables of several results share.
package cells

import (
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// The order in which verdicts are counted, and their colours.
var (
	VerdictsByGravity = []model.Verdict{model.Rejected, model.Undecided, model.Accepted}
	VerdictTones      = map[model.Verdict]table.Tone{
		model.Accepted: table.Good, model.Rejected: table.Bad, model.Undecided: table.Warning,
	}
)

// NonZero leaves the cell empty for 0, so that the figures that matter stand out.
func NonZero[N table.Integer](n N) table.Cell {
	if n == 0 {
		return table.Cell{}
	}
	return table.Number(n)
}

// Margin marks the margin that follows from a depth that is only a lower bound.
func Margin(margin model.Bytes, upperBound bool) table.Cell {
	cell := table.Number(margin)
	if upperBound {
		cell = table.Textf("≤%d", margin)
	}
	if margin < 0 {
		return cell.With(table.Bad)
	}
	return cell
}

// VariantCount is empty for a row that stands for itself.
func VariantCount(count int) table.Cell {
	if count == 1 {
		return table.Cell{}
	}
	return table.Number(count)
}

// ObjectColumn is titled for whether any of the rows has several variants.
func ObjectColumn[Row ~[]T, T any](rows []Row) table.Column {
	if slices.ContainsFunc(rows, func(row Row) bool { return len(row) > 1 }) {
		return table.Left("Worst object").Optional()
	}
	return table.Left("Object").Optional()
}

// SomeOf says of how many a word holds, as in "3 rejected", unless it holds of all.
func SomeOf(count, all int, word string) string {
	if count == all {
		return word
	}
	return fmt.Sprintf("%d %s", count, word)
}

// Span returns the least and the most of a figure over the variants of a row.
func Span[T any](row []T, figure func(T) model.Bytes) (least, most model.Bytes) {
	figures := lists.Map(row, figure)
	return slices.Min(figures), slices.Max(figures)
}
