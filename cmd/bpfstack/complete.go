package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// completeFlag makes the shell offer values for a flag. It panics if the command lacks the flag.
func completeFlag(cmd *cobra.Command, flag string, complete cobra.CompletionFunc) {
	if err := cmd.RegisterFlagCompletionFunc(flag, complete); err != nil {
		panic(err)
	}
}

// oneOf completes to a fixed list of values.
func oneOf(values ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveKeepOrder)
}

func completeKernels(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	described := func(k verifier.Kernel) string { return cobra.CompletionWithDesc(k.String(), k.Summary()) }
	return oneOf(lists.Map(verifier.Kernels(), described)...)(cmd, args, prefix)
}

// completePrograms offers the programs in the paths that are already on the command line.
func completePrograms(cmd *cobra.Command, paths []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return completions(near.Programs(peek(cmd, paths)), prefix), cobra.ShellCompDirectiveNoFileComp
}

// completeConstants offers "NAME=" for the constants that the code reads.
func completeConstants(cmd *cobra.Command, paths []string, prefix string) ([]string, cobra.ShellCompDirective) {
	names := lists.Map(near.Constants(peek(cmd, paths)), func(name string) string { return name + "=" })
	return completions(names, prefix), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func completeConfigurations(cmd *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	file, err := projectFile(cmd)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completions(file.ConfigurationNames(), prefix), cobra.ShellCompDirectiveNoFileComp
}

// completeObjectThenFunction completes the arguments OBJ NAME.
func completeObjectThenFunction(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	switch len(args) {
	case 0:
		return nil, cobra.ShellCompDirectiveDefault
	case 1:
		return completions(near.Functions(peek(cmd, args)), prefix), cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveNoFileComp
}

// peek reads no more than names need, and never waits for standard input.
// Without paths it takes the project file's inputs.
func peek(cmd *cobra.Command, paths []string) []model.Object {
	if file, err := projectFile(cmd); err == nil && len(paths) == 0 {
		paths, _ = file.Inputs() // Those that exist will do.
	}
	return collect.Paths(paths, collect.Options{FramesOnly: true, Stdin: strings.NewReader("")}).Objects
}

func completions(names []string, prefix string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return !strings.HasPrefix(name, prefix) || exporters.Printable(name) != name
	})
}
