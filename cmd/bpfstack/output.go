package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model/lists"
)

const standardStream = "-"

// outputs are the --format and --output flags of a command whose result is a T.
type outputs[T any] struct {
	formats []exporters.Format[T]
	format  string
	// fallback, if set, is the default in place of the first format.
	fallback string
	paths    []string
	// used holds the format of each path. It is set before the command runs.
	used []exporters.Format[T]
}

// addOutputFlags gives cmd --format and --output. It takes over cmd.PreRunE, so that a wrong value
// is refused before any input is read.
func addOutputFlags[T any](cmd *cobra.Command, formats []exporters.Format[T]) *outputs[T] {
	o, names, shorthand := &outputs[T]{formats: formats}, formatNames(formats), "f"
	if cmd.Flags().ShorthandLookup(shorthand) != nil {
		shorthand = "" // In types it is pahole's.
	}
	cmd.Flags().StringVarP(&o.format, "format", shorthand, "",
		fmt.Sprintf("write `FORMAT`: %s (default %s)", strings.Join(names, ", "), names[0]))
	cmd.Flags().StringArrayVarP(&o.paths, "output", "o", nil,
		"write to `FILE`, in the format of its extension; may repeat, and - is standard output")
	completeFlag(cmd, "format", oneOf(names...))
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return o.resolve(cmd) }
	return o
}

func formatNames[T any](formats []exporters.Format[T]) []string {
	return lists.Map(formats, func(format exporters.Format[T]) string { return format.Name })
}

// resolve pairs each path with a format. --format decides for a single output; among several,
// it decides for those whose extension does not.
func (o *outputs[T]) resolve(cmd *cobra.Command) error {
	names := formatNames(o.formats)
	chosen := slices.Index(names, cmp.Or(o.format, o.fallback, names[0]))
	if chosen < 0 {
		return fmt.Errorf("unknown format %q: choose from %s", o.format, strings.Join(names, ", "))
	}
	if len(o.paths) == 0 {
		o.paths = []string{standardStream}
	}
	for _, path := range o.paths {
		extension := strings.ToLower(filepath.Ext(path))
		index := slices.IndexFunc(o.formats, func(format exporters.Format[T]) bool {
			return slices.Contains(format.Extensions, extension)
		})
		switch {
		case path == "":
			return errors.New("--output needs a file name")
		case index < 0 && o.format == "" && extension != "":
			return fmt.Errorf("%s: no format has the extension %s: add --format with one of %s",
				path, extension, strings.Join(names, ", "))
		case index < 0, o.format != "" && len(o.paths) == 1:
			index = chosen
		}
		o.used = append(o.used, o.formats[index])
	}
	return cmp.Or(refuseRepeats(o.paths), refuseCompiled(cmd))
}

// write exports the result to every path, even if one fails. It sets the options that depend on the path.
func (o *outputs[T]) write(cmd *cobra.Command, result T, options exporters.Options) error {
	var failures []error
	for i, format := range o.used {
		failures = append(failures, writeTo(cmd, o.paths[i], func(w io.Writer, color bool) error {
			// Warnings have gone to standard error, beside which text is read.
			options.Color, options.NoWarnings = color, format.Name == "text"
			return format.Exporter.Export(w, result, options)
		}))
	}
	return errors.Join(failures...)
}

// usesOnly reports whether every path has one of the formats.
func (o *outputs[T]) usesOnly(formats ...string) bool {
	return !slices.ContainsFunc(o.used, func(f exporters.Format[T]) bool { return !slices.Contains(formats, f.Name) })
}

func (o *outputs[T]) uses(format string) bool { return slices.Contains(formatNames(o.used), format) }

// sayUnwritten puts notes on standard error, unless standard output has words for them.
func (o *outputs[T]) sayUnwritten(cmd *cobra.Command, notes []string) {
	if !slices.Contains(o.paths, standardStream) || !o.usesOnly("text", "markdown", "github") {
		say(cmd, notes...)
	}
}
