package main

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
)

// lazyInputs are read for their frames, and again with debug info only where that is wanted.
type lazyInputs struct {
	report *model.Report
	cmd    *cobra.Command
	loader *loader
	// files and folders hold the given paths that can be read again.
	files, folders []string
	// stdin keeps what standard input gave.
	stdin bytes.Buffer
}

func readFrames(cmd *cobra.Command, l *loader, paths []string) *lazyInputs {
	in := &lazyInputs{cmd: cmd, loader: l}
	options := collect.Options{FramesOnly: true}
	for _, path := range paths {
		switch info, err := os.Stat(path); {
		case path == standardStream:
			in.files = append(in.files, path)
		case err != nil: // Reading it gives the cause.
		case info.IsDir():
			in.folders = append(in.folders, path)
		case info.Mode().IsRegular():
			in.files = append(in.files, path)
		default:
			// A named pipe, such as the shell's <(...), has no second reading.
			options.FramesOnly = false
		}
	}
	cmd.SetIn(io.TeeReader(cmd.InOrStdin(), &in.stdin))
	in.report = l.read(cmd, paths, options)
	return in
}

// addDetail replaces the objects at the given paths by full readings, and reports whether there were any.
// An object that can no longer be read keeps its frames.
func (in *lazyInputs) addDetail(wanted map[string]bool) bool {
	bare := map[string]*model.Object{}
	var sources []string
	for i := range in.report.Objects {
		object := &in.report.Objects[i]
		if !wanted[object.Path] || hasDetail(object) {
			continue
		}
		if source := in.source(object); source != "" {
			bare[object.Path], sources = object, append(sources, source)
		}
	}
	if sources == nil {
		return false
	}
	in.cmd.SetIn(&in.stdin)
	for _, full := range in.loader.read(in.cmd, sources, collect.Options{}).Objects {
		if object := bare[full.Path]; object != nil {
			full.RelativePath, full.InFolder = object.RelativePath, object.InFolder
			*object = full
		}
	}
	return true
}

func hasDetail(object *model.Object) bool {
	return slices.ContainsFunc(object.Functions, func(f model.Function) bool { return len(f.Slots) > 0 })
}

// source returns the given file that an object came from. The path of an object from a saved report
// names a file that was not given, and which may since have been rebuilt, so that has none.
func (in *lazyInputs) source(object *model.Object) string {
	inFolder := func(folder string) bool { return filepath.Join(folder, object.RelativePath) == object.Path }
	if slices.Contains(in.files, object.Path) || slices.ContainsFunc(in.folders, inFolder) {
		return object.Path
	}
	for _, file := range in.files {
		if strings.HasPrefix(object.Path, file+"(") {
			return file
		}
	}
	return ""
}
