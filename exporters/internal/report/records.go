package report

import (
	"fmt"
	"strconv"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

func hasRecords(function rankedFunction) bool { return len(function.Records) > 0 }

// addRecords gives each function that has records a table, with a row for each location.
func (v *view) addRecords(lastLine int) {
	functions, total := lists.Filter(v.functions, hasRecords), 0
	for _, function := range functions {
		total += len(function.Records)
	}
	if total == 0 {
		return
	}
	v.Heading("Records")
	v.fit(lastLine, total, func(shown int) {
		for i, room := 0, shown; room > 0; i++ {
			function := functions[i]
			rows := table.New(table.Right("ID"), table.Right("At"),
				table.Left("Kind").Optional(), table.Left("Location").Optional(), table.Right("Size").Optional())
			for _, record := range function.Records[:min(room, len(function.Records))] {
				addRecord(rows, record)
			}
			name := v.qualified(function.Label(), function.object)
			v.Subheading(name + ": " + phrase.Quantity(len(function.Records), "record"))
			v.Table(rows)
			room -= len(function.Records)
		}
		v.leftOut("%s", total-shown, "record")
	})
}

func addRecord(rows *table.Table, record model.Record) {
	id, at := recordID(record), table.Textf("+%d", record.InstructionOffset)
	add := func(kind, location string, size table.Cell) {
		rows.Add(id, at, table.Text(kind), table.Text(location), size)
		id, at = table.Cell{}, table.Cell{}
	}
	for _, location := range record.Locations {
		add(string(location.Kind), location.String(), table.Number(location.Size))
	}
	for _, liveOut := range record.LiveOuts {
		add("live-out", liveOut.Register, table.Number(liveOut.Size))
	}
	if len(record.Locations)+len(record.LiveOuts) == 0 {
		add("", "", table.Cell{})
	}
}

func recordID(record model.Record) table.Cell { return table.Text(strconv.FormatUint(record.ID, 10)) }

// recordsCSV has a row for each record. Each entry of a list is KIND PLACE SIZE, or REGISTER SIZE.
func recordsCSV(functions []rankedFunction) *table.Table {
	rows := cells.CSVTable("object function id instruction_offset locations live_outs")
	for _, f := range functions {
		for _, record := range f.Records {
			rows.Add(table.Text(f.object.Path), table.Text(f.ID), recordID(record),
				table.Number(record.InstructionOffset), cells.CSVList(record.Locations, func(l model.Location) string {
					return fmt.Sprintf("%s %s %d", l.Kind, l, l.Size)
				}), cells.CSVList(record.LiveOuts, func(l model.LiveOut) string {
					return fmt.Sprintf("%s %d", l.Register, l.Size)
				}))
		}
	}
	return rows
}
