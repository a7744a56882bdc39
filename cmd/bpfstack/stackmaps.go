package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/driver"
)

func newStackMapsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "stackmaps BINARY...",
		Short: "Show the frames of native code from its LLVM stack maps",
		Long: `Show the frames, slots and records in the .llvm_stackmaps section of ELF objects,
executables and shared libraries, from every compilation unit that was linked in.`,
		Example: `  bpfstack stackmaps testdata/stackmaps/runtime
  bpfstack stackmaps testdata/stackmaps/runtime -o frames.json -o frames.html
  bpfstack stackmaps testdata/stackmaps/runtime --format csv --table records`,
		Args: withUsage(cobra.MinimumNArgs(1)),
	}
	view := addReportFlags(cmd)
	// There are no programs here, so these flags choose among functions.
	cmd.Flag("program").Usage = "keep only the functions that match `GLOB`; may repeat"
	cmd.Flag("top").Usage = "keep only the `N` largest frames"
	cmd.Flag("table").Usage = "write `TABLE` as CSV: functions, slots, records (default functions)"
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		report, err := connect(cmd, &driver.Driver{}).StackMaps(paths, view.choice)
		if report == nil {
			return err
		}
		return errors.Join(view.show(cmd, report), err)
	}
	return cmd
}
