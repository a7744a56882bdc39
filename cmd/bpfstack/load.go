package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
)

// loader reads a command's inputs.
type loader struct {
	debugFiles []string
}

// addLoaderFlags gives cmd --dwarf.
func addLoaderFlags(cmd *cobra.Command) *loader {
	l := &loader{}
	cmd.Flags().StringArrayVarP(&l.debugFiles, "dwarf", "D", nil,
		"take names from the debug info in `FILE`, an unstripped or unlinked object; may repeat")
	return l
}

// load is read, followed by the objects' warnings on standard error. A command reports on
// what could be read, and then returns unreadable(report).
func (l *loader) load(cmd *cobra.Command, paths []string, options collect.Options) *model.Report {
	report := l.read(cmd, paths, options)
	warn(cmd, report)
	return report
}

// read collects the paths, with progress on a terminal. It fills in the options that come from cmd.
func (l *loader) read(cmd *cobra.Command, paths []string, options collect.Options) *model.Report {
	options.DebugFiles = l.debugFiles
	options.Stdin = cmd.InOrStdin()
	if isTerminal(cmd.ErrOrStderr()) {
		bar := newProgress(cmd.ErrOrStderr())
		defer bar.clear()
		options.Progress = bar.update
	}
	return collect.Paths(paths, options)
}

func warn(cmd *cobra.Command, report *model.Report) {
	for _, object := range report.Objects {
		for _, warning := range object.Warnings {
			say(cmd.ErrOrStderr(), fmt.Sprintf("warning: %s: %s", object.Path, warning))
		}
	}
}

// unreadable returns an error that names each input that gave no object, or nil if there is none.
func unreadable(report *model.Report) error {
	var failures []error
	for _, input := range report.Unreadable {
		failures = append(failures, fmt.Errorf("%s: %s", input.Path, input.Cause))
	}
	return errors.Join(failures...)
}
