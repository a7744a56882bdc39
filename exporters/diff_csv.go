package exporters

import (
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/model/diff"
)

// diffTable has a row for each cause, or for a change that has none.
func diffTable(result *diff.Result, _ Options) *table.Table {
	rows := csvTable(`object name status change old_depth old_lower_bound old_verdict new_depth new_lower_bound new_verdict
		bytes cause function subject file line message`)
	for _, change := range allChanges(result) {
		start := slices.Concat(
			[]table.Cell{table.Text(change.Object), table.Text(change.Name), table.Text(change.Status), table.Signed(change.Bytes)},
			stateCSV(change.Old), stateCSV(change.New))
		if len(change.Causes) == 0 {
			rows.Add(append(start, table.Number(0))...)
		}
		for _, cause := range change.Causes {
			rows.Add(append(start, table.Signed(cause.Bytes), table.Text(cause.Kind), table.Text(cause.Function),
				table.Text(cause.Subject), table.Text(cause.File), nonZero(cause.Line), table.Text(cause.Message))...)
		}
	}
	return rows
}

func stateCSV(state *diff.State) []table.Cell {
	if state == nil {
		return []table.Cell{{}, {}, {}}
	}
	return []table.Cell{table.Number(state.Depth), table.Bool(state.LowerBound), table.Text(state.Verdict)}
}
