package driver

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/declare"
)

// open loads the paths for a command other than a check, which has one configuration.
func (d *Driver) open(paths []string, options collect.Options) (*collect.Inputs, configuration, error) {
	chosen, err := d.configurations(nil)
	if err != nil {
		return nil, configuration{}, err
	}
	inputs, err := d.load(paths, options, chosen[0])
	return inputs, chosen[0], err
}

// load reads the paths in as much detail as the options say, and fills in the rest of those.
// Objects that have only frames can be described later.
func (d *Driver) load(paths []string, options collect.Options, c configuration) (*collect.Inputs, error) {
	if err := d.reading(slices.Concat(paths, d.DebugFiles)); err != nil {
		return nil, err
	}
	if err := d.readBTF(); err != nil {
		return nil, err
	}
	options.Settings, options.BTF, options.DebugFiles = c.settings, d.btfOf, d.DebugFiles
	options.Stdin, options.Progress, options.Sources = d.Stdin, d.Progress, d.Sources
	inputs := collect.Open(paths, options)
	return inputs, d.admit(inputs.Report, c)
}

// admit completes a report that has just been read.
func (d *Driver) admit(report *model.Report, c configuration) error {
	var found []string
	for i := range report.Objects {
		object := &report.Objects[i]
		d.Project.Declare(object, report.Omitted.Programs == 0)
		if object.InFolder {
			found = append(found, object.Path)
		}
	}
	declare.NoteDefinitions(report.Objects)
	for i, input := range report.Unreadable {
		found, report.Unreadable[i].Path = append(found, input.Path), cmp.Or(d.Alias, input.Path)
	}
	return errors.Join(d.reading(found), c.refuseSaved(report), d.refuseOtherBTF(report), d.refuseMisfit(c, report))
}

func (d *Driver) reading(paths []string) error {
	if d.Reading == nil {
		return nil
	}
	return d.Reading(paths...)
}

// isWhole reports whether the report has all of the project file's inputs.
func (d *Driver) isWhole(paths []string, report *model.Report) bool {
	files := slices.Clone(paths)
	for i := range report.Objects {
		files = append(files, report.Objects[i].Path)
	}
	return len(report.Unreadable) == 0 && report.Omitted == model.Omitted{} && d.Project.InputsAreAmong(files)
}

// verify returns an error for each name and glob that matches nothing in the report. The project file is held to
// that only where all of its inputs are there, so that it also serves for a look at one object.
func (d *Driver) verify(paths []string, report *model.Report, c configuration) error {
	if len(report.Unreadable) > 0 {
		return nil // They may have what is missing, and are an error themselves.
	}
	whole := d.isWhole(paths, report)
	if err := d.verifyConstants(c, whole, report.Objects); err != nil || !whole {
		return err
	}
	return d.Project.Verify(report.Objects, d.Folder)
}
