package main

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/driver"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report PATH...",
		Short: "Report each program's stack depth and where the bytes go",
		Long: `Report each program's stack depth, limit and verdict, its worst call chain, and what
occupies every frame. A PATH is an object, a folder, a program that embeds objects, a
saved JSON report, or - for standard input. Without one, they are the inputs in .bpfstack.yaml.

The exit status is 0 even if the kernel would reject a program: "check" is the gate.`,
		Example: `  bpfstack report testdata/waste.o
  bpfstack report --kernel 6.12 --program 'staged_*' testdata/waste.o
  bpfstack report --top 5 -o stack.md -o stack.json testdata
  bpfstack report --format csv --table slots testdata/waste.o`,
		Args: cobra.ArbitraryArgs,
	}
	load, view := addLoadFlags(cmd), addReportFlags(cmd)
	addBriefFlag(cmd, view)
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		paths, err := load.inputs(paths)
		if err != nil {
			return err
		}
		report, err := load.Report(paths, view.needs())
		if report == nil {
			return err
		}
		return errors.Join(view.show(cmd, report), err)
	}
	return cmd
}

// reportFlags choose what is shown of a report, how and where.
type reportFlags struct {
	outputs *outputs[*model.Report]
	choice  narrow.Choice
	options exporters.Options
}

func addReportFlags(cmd *cobra.Command) *reportFlags {
	r := &reportFlags{outputs: addOutputFlags(cmd, exporters.ReportFormats())}
	tables := []string{
		string(exporters.ProgramsTable), string(exporters.FunctionsTable),
		string(exporters.SlotsTable), string(exporters.RecordsTable),
	}
	addProgramFlag(cmd, &r.choice.Globs)
	cmd.Flags().Func("top", "keep only the `N` deepest programs", func(text string) (err error) {
		r.choice.Top, err = strconv.Atoi(text)
		if err != nil || r.choice.Top < 1 {
			return errors.New("want a whole number of at least 1")
		}
		return nil
	})
	cmd.Flags().BoolVar(&r.options.All, "all", false, "shorten no list in text and Markdown")
	cmd.Flags().StringVar((*string)(&r.options.Table), "table", "",
		"write `TABLE` as CSV: "+strings.Join(tables, ", ")+" (default programs)")
	completeFlag(cmd, "table", oneOf(tables...))
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if r.options.Brief {
			r.outputs.fallback = "json"
		}
		switch err := r.outputs.resolve(cmd); {
		case err != nil:
			return err
		case r.options.Brief && !r.outputs.uses("json"):
			return errors.New("--brief chooses what JSON holds: add --format json or -o FILE.json")
		case r.options.Table == "":
			return nil
		case !slices.Contains(tables, string(r.options.Table)):
			return fmt.Errorf("unknown table %q: choose from %s", r.options.Table, strings.Join(tables, ", "))
		case !r.outputs.uses("csv"):
			return errors.New("--table chooses what CSV holds: add --format csv or -o FILE.csv")
		}
		return nil
	}
	return r
}

func addBriefFlag(cmd *cobra.Command, view *reportFlags) {
	cmd.Flags().BoolVar(&view.options.Brief, "brief", false,
		"write JSON without slots, advice or build paths: a baseline to commit")
}

// needs says how much of a report the outputs will show.
func (r *reportFlags) needs() driver.View {
	return driver.View{
		Choice: r.choice, Short: r.outputs.usesOnly("text") && !r.options.All,
		NoAdvice: r.options.Brief && r.outputs.usesOnly("json"), EachKernel: r.outputs.uses("html"),
	}
}

func (r *reportFlags) show(cmd *cobra.Command, report *model.Report) error {
	// These two formats have no room for a note.
	note := exporters.OmissionNote(report.Omitted)
	if note != "" && (r.outputs.uses("csv") || r.outputs.uses("folded")) {
		say(cmd, note)
	}
	if r.outputs.uses("folded") {
		say(cmd, exporters.Caveats(report)...)
	}
	return r.outputs.write(cmd, report, r.options)
}
