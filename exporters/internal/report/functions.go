package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

func (v *view) addFunctions() {
	if len(v.functions) == 0 {
		return
	}
	v.Heading("Functions")
	known := lists.Leading(v.functionRows, func(row []rankedFunction) bool { return v.detailed[row[0].object.Object] })
	v.fit(v.share(lastFunctionLine), known, func(shown int) {
		v.Table(v.functionTable(v.functionRows[:shown]))
		left := len(v.functions)
		for _, row := range v.functionRows[:shown] {
			v.addUnknowns(row[0])
			left -= len(row)
		}
		v.leftOut("%s", left, "function")
	})
}

func (v *view) functionTable(functions [][]rankedFunction) *table.Table {
	columns := []table.Column{
		table.Left("Function"), table.Right("Variants").Optional(), cells.ObjectColumn(functions),
		table.Right("Frame"), v.spare(table.Right("Peak live").Optional()),
	}
	for _, kind := range slotKinds {
		column := table.Right(phrase.Capitalized(string(kind))).Optional()
		if kind != model.KindVariable && kind != model.KindSpill {
			column = v.spare(column)
		}
		columns = append(columns, column)
	}
	rows := table.New(append(columns, v.spare(table.Left("Source").Optional()))...)
	for _, row := range functions {
		largest, frame := row[0], words.Frame(row[0].Function)
		if len(row) > 1 {
			least, most := cells.Span(row, func(f rankedFunction) model.Bytes { return f.LeastFrame() })
			frame = words.Range(least, most, slices.ContainsFunc(row, rankedFunction.Unbounded))
		}
		line := []table.Cell{
			table.Text(largest.Label()), cells.VariantCount(len(row)), v.objectCell(largest.object),
			table.Text(frame), peakCell(largest.Function),
		}
		bytes := frameByKind(largest.Function)
		for _, kind := range slotKinds {
			line = append(line, cells.NonZero(bytes[kind]))
		}
		rows.Add(append(line, table.Text(v.sources.At(largest.Position)))...)
	}
	return rows
}

func peakCell(function *model.Function) table.Cell {
	if function.Peak == nil {
		return table.Cell{}
	}
	return table.Number(function.Peak.Bytes)
}

func (v *view) addUnknowns(function rankedFunction) {
	var reasons []string
	for _, unknown := range function.OpenUnknowns() {
		place := cmp.Or(v.sources.At(unknown.Position), fmt.Sprintf("instruction %d", unknown.Instruction))
		reasons = append(reasons, fmt.Sprintf("%s (%s)", unknown.Reason, place))
	}
	if reasons != nil {
		name := v.qualified(function.Label(), function.object)
		v.Item(table.Warning, name+": "+phrase.Join(reasons, "; ", v.unknownsEach()))
	}
}
