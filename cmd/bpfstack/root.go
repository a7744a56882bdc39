package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "bpfstack",
		Short: "Show where a BPF program's stack goes and whether the kernel will accept it",
		Long: `bpfstack reads compiled BPF objects and gives the verifier's own stack figures, with
every byte traced to a source line. It needs no root, kernel or compiler.

Exit status: 0 done, 1 a check failed, 2 wrong usage or an input that could not be read.`,
		Example:                    "  bpfstack report testdata/waste.o",
		Args:                       rejectUnknownCommand,
		RunE:                       func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
		Version:                    describeThisBuild(),
		SilenceErrors:              true,
		SilenceUsage:               true,
		SuggestionsMinimumDistance: 2,
	}
	root.SetFlagErrorFunc(usageError)
	root.SetVersionTemplate("bpfstack {{.Version}}\n")
	root.AddCommand(
		newReportCommand(),
		newCollectionCommand(),
		newProgramCommand(),
		newListCommand(),
		newAnnotateCommand(),
		newCheckCommand(),
		newInitCommand(),
		newDiffCommand(),
		newExplainCommand(),
		newCompileCommand(),
		newTypesCommand(),
		newStackMapsCommand(),
		newVersionCommand(),
	)
	return root
}

func rejectUnknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if near := root.SuggestionsFor(args[0]); len(near) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %s?", args[0], strings.Join(near, " or "))
	}
	return usageError(root, fmt.Errorf("unknown command %q", args[0]))
}

func usageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w (see '%s --help')", err, cmd.CommandPath())
}

// withUsage makes a wrong number of arguments show what the command takes.
func withUsage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if check(cmd, args) != nil {
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		return nil
	}
}
