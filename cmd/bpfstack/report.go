package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "report PATH...",
		Short:   "Report each program's stack depth and where the bytes go",
		Example: "  bpfstack report testdata/waste.o",
		Args:    withUsage(cobra.MinimumNArgs(1)),
	}
	inputs := addLoaderFlags(cmd)
	outputs := addOutputFlags(cmd, exporters.ReportFormats())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report := inputs.load(cmd, paths, collect.Options{})
		if len(report.Objects) == 0 {
			return unreadable(report)
		}
		return errors.Join(outputs.write(cmd, report, exporters.Options{}), unreadable(report))
	}
	return cmd
}
