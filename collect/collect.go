// Package collect turns compiled files into the model.
package collect

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/bpfstack/bpfstack/model"
)

// Options choose what is collected. The zero value collects everything that the objects hold.
type Options struct {
	// FramesOnly leaves out slots and source positions, so that no debug info is read.
	FramesOnly bool
	// DebugFiles are the paths of unstripped or unlinked objects to take names from.
	DebugFiles []string
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if set, is told of each input that is done.
	Progress func(done, total int)
}

// Paths reads every input. One that cannot be read goes into the report's Unreadable list.
// The programs of an object are not yet judged.
func Paths(paths []string, options Options) *model.Report {
	report := &model.Report{Schema: model.Schema, Objects: []model.Object{}, Unreadable: []model.Unreadable{}}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		var object model.Object
		if err == nil {
			object, err = Object(bytes.NewReader(data), int64(len(data)), options)
		}
		if err != nil {
			report.Unreadable = append(report.Unreadable, model.Unreadable{Path: path, Cause: err.Error()})
			continue
		}
		object.Path, object.RelativePath = path, filepath.Base(path)
		report.Objects = append(report.Objects, object)
	}
	return report
}
