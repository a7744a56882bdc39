package report

import (
	"cmp"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Table returns the part of a report that the options ask CSV for.
func Table(report *model.Report, options render.Options) *table.Table {
	ranked := rank(report.Objects)
	switch {
	case options.Table == render.SlotsTable:
		return slotsCSV(ranked.functions)
	case options.Table == render.RecordsTable:
		return recordsCSV(ranked.functions)
	case options.Table == render.FunctionsTable, options.Table == "" && len(ranked.programs) == 0:
		return functionsCSV(ranked.functions)
	}
	return programsCSV(ranked.programs, report)
}

func programsCSV(programs []rankedProgram, report *model.Report) *table.Table {
	rows := cells.CSVTable(`object program section kernel depth lower_bound limit headroom verdict oldest_kernel chain
		violations tail_call_depth tail_call_bytes tail_call_cycle tail_call_unresolved unknowns
		margin margin_rule cautions depends_on condition arch no_jit constants`)
	functionOf := func(step model.Step) string { return string(step.Function) }
	ruleOf := func(violation model.Violation) string { return string(violation.Rule) }
	for _, p := range programs {
		target := report.TargetOf(p.object.Object)
		rows.Add(table.Text(p.object.Path), table.Text(p.ID), table.Text(p.Section), table.Text(target.Kernel),
			table.Number(p.Depth), table.Bool(p.unbounded()), table.Number(p.Limit), table.Number(p.Headroom),
			table.Text(p.Verdict), table.Text(p.OldestKernel), cells.CSVList(p.Steps, functionOf),
			cells.CSVList(p.Violations, ruleOf), table.Number(p.TailCallDepth), table.Number(p.TailCallBytes),
			table.Bool(p.TailCallCycle), table.Bool(p.TailCallUnresolved),
			cells.CSVList(p.Unknowns, model.Unbounded.String),
			table.Number(p.Margin), table.Text(p.MarginRule), cells.CSVList(p.Cautions, ruleOf),
			table.Text(strings.Join(p.DependsOn, cells.ListSeparator)), table.Text(p.Condition),
			table.Text(cmp.Or(target.Arch, verifier.DefaultArch.String())), table.Bool(report.NoJIT),
			settingsCSV(p.object.Settings))
	}
	return rows
}

// settingsCSV lists what was set, and then what --constants says of the rest.
func settingsCSV(settings model.Settings) table.Cell {
	set := lists.Map(settings.Set, func(s model.Setting) string { return s.Name + "=" + s.Value })
	rest := "any"
	if settings.Initial {
		rest = "initial"
	}
	return table.Text(strings.Join(append(set, rest), cells.ListSeparator))
}

func functionsCSV(functions []rankedFunction) *table.Table {
	rows := cells.CSVTable(`object function demangled frame lower_bound peak_live
		variable spill temporary padding unknown file line`)
	for _, f := range functions {
		var frame table.Cell
		if f.Frame != model.UnknownFrame {
			frame = table.Number(f.Frame)
		}
		line := []table.Cell{
			table.Text(f.object.Path),
			table.Text(f.ID),
			table.Text(f.Demangled),
			frame,
			table.Bool(f.Unbounded()),
			peakCell(f.Function),
		}
		bytes := frameByKind(f.Function)
		for _, kind := range slotKinds {
			line = append(line, table.Number(bytes[kind]))
		}
		rows.Add(append(line, table.Text(f.File), cells.NonZero(f.Line))...)
	}
	return rows
}

// slotsCSV has a row for each occupant, or for a slot that has none. Only a slot's first row, that of
// its largest occupant, has frame_bytes, so that the column can be summed.
func slotsCSV(functions []rankedFunction) *table.Table {
	rows := cells.CSVTable(`object function base offset size kind frame_bytes
		name type occupant_kind occupant_offset occupant_size file line inlined feeds
		description size_bound live_uncertain holds stores reloads across`)
	for _, f := range functions {
		counted := map[*model.Slot]model.Bytes{}
		for _, share := range f.Shares() {
			counted[share.Slot] = share.Bytes
		}
		for i := range f.Slots {
			slot := &f.Slots[i]
			add := func(bytes model.Bytes, occupant *model.Occupant) {
				rows.Add(append([]table.Cell{
					table.Text(f.object.Path), table.Text(f.ID), table.Text(slot.Base),
					table.Number(slot.Offset), table.Number(slot.Size), table.Text(slot.Kind), table.Number(bytes),
				}, occupantCSV(occupant)...)...)
			}
			largest := slot.Largest()
			add(counted[slot], largest)
			for j := range slot.Occupants {
				if occupant := &slot.Occupants[j]; occupant != largest {
					add(0, occupant)
				}
			}
		}
	}
	return rows
}

func occupantCSV(o *model.Occupant) []table.Cell {
	if o == nil {
		return nil
	}
	spill := cmp.Or(o.Spill, &model.Spill{})
	return []table.Cell{
		table.Text(o.Name), table.Text(o.Type), table.Text(o.Kind), table.Number(o.Offset), table.Number(o.Size),
		table.Text(o.File), cells.NonZero(o.Line),
		cells.CSVList(o.Inlined, func(call model.InlinedCall) string { return call.Function }),
		cells.CSVList(o.Feeds, func(feed model.Feed) string { return feed.Callee }),
		table.Text(o.Description()), table.Text(o.SizeBound), table.Bool(o.LiveUncertain), table.Text(spill.Holds),
		cells.CSVList(spill.Stores, words.FileLine), cells.CSVList(spill.Reloads, words.FileLine),
		cells.CSVList(spill.Across, func(site model.CallSite) string { return site.Callee }),
	}
}
