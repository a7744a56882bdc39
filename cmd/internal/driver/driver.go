// Package driver is the one way from paths to a result that an exporter can write.
//
// Every command goes through the same steps in the same order, and leaves out those that it has no use for:
//
//  1. Load: collect the paths into a report, with the constants set, and add what the project file declares.
//  2. Judge: apply to each object the rules of one kernel, or in a check those of each of its kernels in turn.
//  3. Narrow: choose the programs that were asked for.
//  4. Describe: read the debug info of the objects that are in focus, and word their findings with it.
//  5. Advise: say what to cut.
//
// Verdicts need frames alone, and debug info costs more than all the rest. So a check or a short report loads only
// frames. Where every object will be described, that is done as it is loaded.
//
// The driver prints nothing, and knows no flags and no formats.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/cmd/internal/project"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/narrow"
)

// Driver holds what is the same for every input of a run.
type Driver struct {
	Target    Target
	Constants Constants
	// Project is the project file, or the zero value. Folder is the current folder.
	Project project.File
	Folder  string

	// Alias, if set, is what a report calls its one input, whose own path will not last.
	Alias string

	DebugFiles []string
	Stdin      io.Reader
	// Progress, if set, is told of each file that is done. Done equals total at the end of each pass over files.
	Progress func(done, total int)
	// Reading, if set, is told of the paths that are read, and may refuse them.
	Reading func(paths ...string) error
	// Sources, if set, is told of the source files that the inputs name. Reading is called again after it.
	Sources collect.SourceVisitor
	// Warn, if set, is given the objects of a run once their warnings are complete.
	Warn func([]model.Object)

	// types is by path.
	types map[string]*collect.BTF
}

func (d *Driver) warn(objects []model.Object) {
	if d.Warn != nil {
		d.Warn(d.rename(objects))
	}
}

// rename comes last, since globs match an object's own path.
func (d *Driver) rename(objects []model.Object) []model.Object {
	for i := range objects {
		objects[i].Path = cmp.Or(d.Alias, objects[i].Path)
	}
	return objects
}

// unreadable returns an error that names each input that gave no object, or nil if there is none.
func unreadable(report *model.Report) error {
	var failures []error
	for _, input := range report.Unreadable {
		failures = append(failures, fmt.Errorf("%s: %s", input.Path, input.Cause))
	}
	return errors.Join(failures...)
}

func nothingRead(report *model.Report) bool {
	return len(report.Objects) == 0 && len(report.Unreadable) > 0
}

// suggest adds near names to the error for a glob that matches nothing.
func suggest(err error, report *model.Report) error {
	if unmatched, ok := errors.AsType[*narrow.NoMatchError](err); ok {
		return near.Suggest(err, unmatched.Glob, near.Programs(report.Objects))
	}
	if unmatched, ok := errors.AsType[*budget.NoObjectError](err); ok {
		return near.Suggest(err, unmatched.Glob, near.Objects(report.Objects))
	}
	return err
}
