package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model"
)

func newCollectionCommand() *cobra.Command {
	return asListing(&cobra.Command{
		Use:     "collection OBJ",
		Aliases: []string{"coll", "c"},
		Short:   "List each function's frame, largest first, as stackwhere does",
		Example: "  bpfstack collection testdata/waste.o",
	}, 1, 1)
}

func newProgramCommand() *cobra.Command {
	return asListing(&cobra.Command{
		Use:     "program OBJ NAME",
		Aliases: []string{"prog", "p"},
		Short:   "List what one function keeps at each offset, as stackwhere does",
		Example: "  bpfstack program --call-stack testdata/waste.o staged_for_map",
	}, 2, 2)
}

func newListCommand() *cobra.Command {
	return asListing(&cobra.Command{
		Use:     "list OBJ [NAME]",
		Aliases: []string{"l"},
		Short:   `Do as "collection", or with a name as "program"`,
		Example: "  bpfstack list testdata/waste.o\n  bpfstack list --json testdata/waste.o digest",
	}, 1, 2)
}

// asListing completes a command whose arguments are an object and perhaps a function.
func asListing(cmd *cobra.Command, leastArgs, mostArgs int) *cobra.Command {
	var listing exporters.Listing
	cmd.Args = withUsage(cobra.RangeArgs(leastArgs, mostArgs))
	cmd.Flags().BoolVarP(&listing.JSON, "json", "j", false, "write JSON")
	if mostArgs > 1 {
		cmd.Flags().BoolVar(&listing.CallStack, "call-stack", false, "show the inlined calls that lead to each entry")
		cmd.ValidArgsFunction = completeObjectThenFunction
	}
	load := addLoadFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		object, err := load.object(args[0], collect.Options{FramesOnly: len(args) == 1})
		if err != nil {
			return err
		}
		if len(args) == 1 {
			return writeTo(cmd, standardStream, func(w io.Writer, _ bool) error {
				return listing.Collection(w, object)
			})
		}
		function, err := findFunction(object, args[0], args[1])
		if err != nil {
			return err
		}
		warnOfUnknowns(cmd, function)
		return writeTo(cmd, standardStream, func(w io.Writer, _ bool) error { return listing.Function(w, function) })
	}
	return cmd
}

func warnOfUnknowns(cmd *cobra.Command, function *model.Function) {
	for _, unknown := range function.OpenUnknowns() {
		where := fmt.Sprintf("instruction %d", unknown.Instruction)
		if unknown.Line != 0 {
			where = fmt.Sprintf("%s:%d", unknown.File, unknown.Line)
		}
		say(cmd, fmt.Sprintf("warning: %s may use more stack: %s (%s)", function.Label(), unknown.Reason, where))
	}
}

func findFunction(object *model.Object, path, name string) (*model.Function, error) {
	for i := range object.Functions {
		if function := &object.Functions[i]; string(function.ID) == name || function.Label() == name {
			return function, nil
		}
	}
	known := near.Functions([]model.Object{*object})
	return nil, near.Suggest(fmt.Errorf("%s has no function %q", path, name), name, known)
}
