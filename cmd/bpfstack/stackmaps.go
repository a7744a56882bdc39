package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
)

func newStackMapsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stackmaps BINARY...",
		Short: "Show the frames of native code from its LLVM stack maps",
		Long: `Show the frames, slots and records in the .llvm_stackmaps section of ELF objects,
executables and shared libraries, from every compilation unit that was linked in.`,
		Example: `  bpfstack stackmaps testdata/stackmaps/runtime
  bpfstack stackmaps testdata/stackmaps/runtime -o frames.json -o frames.html`,
		Args: withUsage(cobra.MinimumNArgs(1)),
	}
	outputs := addOutputFlags(cmd, exporters.ReportFormats())
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report := collect.StackMaps(paths, collect.Options{Stdin: cmd.InOrStdin()})
		warn(cmd, report)
		if len(report.Objects) == 0 {
			return unreadable(report)
		}
		return errors.Join(outputs.write(cmd, report, exporters.Options{}), unreadable(report))
	}
	return cmd
}
