package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// addChanges returns the rows that it lists.
func (v *view) addChanges(title string, changes [][]diff.Change) [][]diff.Change {
	return changes[:v.Fit(max(lastChangeLine, v.Height()+render.MostItems), len(changes), func(shown int) {
		rows := table.New(append(changeColumns(title, changes[:shown]),
			table.Right("Margin").Optional(), table.Left("Margin under").Optional(),
			table.Left("Verdict").Optional(), table.Left("Note").Optional())...)
		for _, row := range changes[:shown] {
			margin, rule := marginCells(row)
			rows.Add(append(v.changeCells(row), margin, rule, verdictChange(row), table.Text(changeNote(&row[0])))...)
		}
		v.Table(rows)
		var hidden model.Omitted
		all := slices.Concat(changes[shown:]...)
		for _, change := range all {
			if change.New != nil && change.New.Verdict != "" {
				hidden.Programs++
				hidden.Count(change.New.Verdict)
			}
		}
		v.leftOutOf(len(all), "change", words.NotAccepted(hidden))
	})]
}

// addFrames lists growth that costs nothing yet, since otherwise whoever crosses the boundary later takes the blame.
func (v *view) addFrames(frames [][]diff.Change) {
	if len(frames) == 0 {
		return
	}
	v.Subheading("Frames that grew within their rounding")
	v.Fit(table.Lines, len(frames), func(shown int) {
		rows := table.New(append(changeColumns("Function", frames[:shown]), table.Left("Cause").Optional())...)
		for _, row := range frames[:shown] {
			causes := lists.Map(row[0].Causes, func(cause diff.Cause) string {
				cause.File = v.sources.Of(cause.File)
				return words.Located(cause.Message, cause.Position)
			})
			most := 1
			if v.options.All {
				most = len(causes)
			}
			rows.Add(append(v.changeCells(row), table.Text(phrase.Join(causes, "; ", most)))...)
		}
		v.Table(rows)
		v.leftOut(len(slices.Concat(frames[shown:]...)), "frame")
	})
}

func changeColumns(title string, rows [][]diff.Change) []table.Column {
	return []table.Column{
		table.Left(title), table.Right("Variants").Optional(), cells.ObjectColumn(rows),
		table.Right("Old"), table.Right("New"), table.Right("Change"),
	}
}

func (v *view) changeCells(row []diff.Change) []table.Cell {
	gravest := &row[0]
	var object table.Cell
	if v.severalObjects {
		object = table.Text(gravest.Object)
	}
	amount := table.Text(gravest.Status)
	if gravest.Status != diff.Added && gravest.Status != diff.Removed {
		least, most := cells.Span(row, func(c diff.Change) model.Bytes { return c.Bytes })
		amount = cells.SignedBytes(most)
		if least < most {
			amount = table.Textf("%+d to %+d", least, most).With(cells.BytesTone(most))
		}
	}
	return []table.Cell{
		table.Text(changeLabel(gravest)), cells.VariantCount(len(row)), object,
		depthCell(row, func(c diff.Change) *diff.State { return c.Old }),
		depthCell(row, func(c diff.Change) *diff.State { return c.New }), amount,
	}
}

func depthCell(row []diff.Change, side func(diff.Change) *diff.State) table.Cell {
	if side(row[0]) == nil {
		return table.Cell{}
	}
	least, most := cells.Span(row, func(c diff.Change) model.Bytes { return side(c).Depth })
	lowerBound := slices.ContainsFunc(row, func(c diff.Change) bool { return side(c).LowerBound })
	return table.Text(words.Range(least, most, lowerBound))
}

// marginCells give the least margin on the new side, and its rule unless that is the limit of a chain.
func marginCells(row []diff.Change) (margin, rule table.Cell) {
	if row[0].New == nil || row[0].New.Verdict == "" {
		return margin, rule
	}
	least := slices.MinFunc(row, func(a, b diff.Change) int { return cmp.Compare(a.New.Margin, b.New.Margin) }).New
	margin = cells.Margin(least.Margin, least.LowerBound)
	if least.Margin == 0 {
		margin = margin.With(table.Bad)
	}
	if least.MarginRule != model.RuleCombinedStack {
		rule = table.Text(least.MarginRule)
	}
	return margin, rule
}

// verdictChange is that of the gravest variant, with how many share it unless all do.
func verdictChange(row []diff.Change) table.Cell {
	text := func(change diff.Change) string {
		if change.Old == nil || change.Old.Verdict == change.New.Verdict {
			return string(change.New.Verdict)
		}
		return string(change.Old.Verdict) + words.Arrow + string(change.New.Verdict)
	}
	gravest := row[0]
	if gravest.New == nil {
		return table.Cell{}
	}
	alike := lists.Count(row, func(c diff.Change) bool { return text(c) == text(gravest) })
	return table.Text(cells.SomeOf(alike, len(row), text(gravest))).With(cells.VerdictTones[gravest.New.Verdict])
}

// changeNote gives what changed besides the depth and the verdict.
func changeNote(change *diff.Change) string {
	if change.New == nil {
		return ""
	}
	old, current := cmp.Or(change.Old, &diff.State{}), change.New
	var notes []string
	onlyIn := func(lead string, these, those []model.Rule) {
		for _, rule := range lists.AppendNew(nil, these...) {
			if !slices.Contains(those, rule) {
				notes = append(notes, lead+" "+string(rule))
			}
		}
	}
	if change.MovedFrom != "" {
		notes = append(notes, "was in "+change.MovedFrom)
	}
	onlyIn("breaks", current.Violations, old.Violations)
	onlyIn("no longer breaks", old.Violations, current.Violations)
	if len(change.NewCautions) > 0 {
		notes = append(notes, phrase.Quantity(len(change.NewCautions), "new caution"))
	}
	if gone := len(old.Cautions) + len(change.NewCautions) - len(current.Cautions); gone > 0 {
		notes = append(notes, phrase.Quantity(gone, "caution")+" gone")
	}
	if change.Old == nil {
		return strings.Join(notes, "; ")
	}
	if old.Condition != "" && current.Condition == "" && change.Bytes == 0 {
		notes = append(notes, "no longer depends on how it is loaded")
	}
	if old.TailCallDepth != current.TailCallDepth {
		notes = append(notes, fmt.Sprintf("tail-call depth %d → %d", old.TailCallDepth, current.TailCallDepth))
	}
	if old.TailCallBytes != current.TailCallBytes {
		notes = append(notes,
			fmt.Sprintf("bytes kept across tail calls %d → %d", old.TailCallBytes, current.TailCallBytes))
	}
	if current.MarginRule != model.RuleCombinedStack && current.Margin != old.Margin-change.Bytes &&
		current.MarginRule != "" {
		notes = append(notes, fmt.Sprintf("margin %d → %d (%s)", old.Margin, current.Margin, current.MarginRule))
	}
	return strings.Join(notes, "; ")
}
