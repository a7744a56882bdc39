package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/sourcefile"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model/annotate"
)

func newAnnotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "annotate OBJ NAME",
		Short: "Show one function's source with the stack that each line holds",
		Long: `Annotate shows what is live at a function's peak, what each inlined function keeps on the
stack, and then the source, with the bytes that each line declares, spills and holds live.

The text comes from the source files where they are found and agree with the object,
and otherwise from the object's BTF, so a stripped object is enough.`,
		Example: `  bpfstack annotate testdata/waste.o wide_scope
  bpfstack annotate --asm --source-root ~/src/agent agent.bpf.o handle_packet`,
		Args:              withUsage(cobra.ExactArgs(2)),
		ValidArgsFunction: completeObjectThenFunction,
	}
	var (
		options annotate.Options
		export  exporters.Options
		finder  sourcefile.Finder
	)
	cmd.Flags().BoolVar(&options.Instructions, "asm", false, "add the instructions, with what each access is to")
	cmd.Flags().BoolVar(&export.All, "all", false, "fold no lines and shorten no list")
	cmd.Flags().StringArrayVar(&finder.Roots, "source-root", nil, "look for source files under `DIR`; may repeat")
	completeFlag(cmd, "source-root", cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs))
	load, outputs := addLoadFlags(cmd), addOutputFlags(cmd, exporters.AnnotationFormats())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, root := range finder.Roots {
			if info, err := os.Stat(root); err != nil || !info.IsDir() {
				return fmt.Errorf("--source-root %s: no such folder", root)
			}
		}
		path, name := args[0], args[1]
		object, err := load.object(path, collect.Options{Trace: true})
		if err != nil {
			return err
		}
		function, err := findFunction(object, path, name)
		switch {
		case err != nil:
			return err
		case function.Instructions == 0:
			return fmt.Errorf("%s has no code for %q", path, name)
		case len(function.Trace) == 0:
			return fmt.Errorf("%s is a saved report, which holds no instructions: give the object itself", path)
		}
		warnOfUnknowns(cmd, function)
		finder.Checkout, finder.Nearby = sourcefile.Checkout(), []string{filepath.Dir(path), "."}
		options.Source = finder.Find
		annotation := annotate.Function(object, function, options)
		for _, listing := range annotation.Listings {
			if err := refuseOverwriting(cmd, listing.TextFrom); listing.TextFrom != "" && err != nil {
				return err
			}
		}
		return outputs.write(cmd, annotation, export)
	}
	return cmd
}
