package cells

import (
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
)

// BytesTone marks growth as a warning, and a saving as good.
func BytesTone(bytes model.Bytes) table.Tone {
	switch {
	case bytes > 0:
		return table.Warning
	case bytes < 0:
		return table.Good
	}
	return table.Plain
}

// SignedBytes is the cell of a change in size.
func SignedBytes(bytes model.Bytes) table.Cell { return table.Signed(bytes).With(BytesTone(bytes)) }

// Weighty returns the causes that have bytes, or that tell of a constant.
func Weighty(causes []diff.Cause) []diff.Cause {
	return lists.Filter(causes, func(c diff.Cause) bool { return c.Bytes != 0 || c.Kind == diff.CauseConstant })
}

// CauseTable gives the first causes, and one row for the rest, so that its bytes always add up.
func CauseTable(title string, causes []diff.Cause, sources words.ShortPaths, most int) *table.Table {
	rows := table.New(table.Right("Bytes"), table.Left(title), table.Left("Source").Optional())
	var rest model.Bytes
	for _, cause := range causes {
		rest += cause.Bytes
	}
	for i, cause := range causes {
		if left := len(causes) - i; i >= most && left > 1 {
			rows.Add(SignedBytes(rest), table.Textf("%d smaller causes (--all lists them)", left).With(table.Faint))
			break
		}
		rows.Add(SignedBytes(cause.Bytes), table.Text(cause.Message), table.Text(sources.At(cause.Position)))
		rest -= cause.Bytes
	}
	return rows
}
