package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/exporters"
)

func newDiffCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show how each program's stack depth changed, and why",
		Long: `Show how each program's depth and verdict changed, with causes that add up to the change.
OLD and NEW are objects, folders or saved JSON reports, in any mix. Objects pair up by
their path below the folder given; two single objects always pair. Native binaries
are compared by their stack maps.

The exit status is 0 whatever changed: "check --baseline" is the gate.`,
		Example: `  bpfstack diff testdata/diff/old.o testdata/diff/new.o
  bpfstack diff -o comment.md testdata/diff/old.o testdata/diff/new.o`,
		Args: withUsage(cobra.ExactArgs(2)),
	}
	var globs []string
	var options exporters.Options
	load, outputs := addLoadFlags(cmd), addOutputFlags(cmd, exporters.DiffFormats())
	addProgramFlag(cmd, &globs)
	cmd.Flags().BoolVar(&options.All, "all", false, "list every variant and every cause in text and Markdown")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if paths[0] == standardStream && paths[1] == standardStream {
			return errors.New("only one of OLD and NEW can be standard input")
		}
		if err := load.prepare(); err != nil {
			return err
		}
		result, err := load.Diff(paths[0], paths[1], globs)
		if result == nil {
			return err
		}
		outputs.sayUnwritten(cmd, exporters.AnalysisNotes(result.Analyses))
		return errors.Join(outputs.write(cmd, result, options), err)
	}
	return cmd
}
