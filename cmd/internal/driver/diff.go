package driver

import (
	"cmp"
	"errors"
	"slices"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model/diff"
)

// Diff compares two paths. Like [Driver.Report], it may return both a result and an error.
func (d *Driver) Diff(oldPath, newPath string, globs []string) (*diff.Result, error) {
	old, c, err := d.open([]string{oldPath}, collect.Options{StackMaps: true})
	if err != nil {
		return nil, err
	}
	current, err := d.load([]string{newPath}, collect.Options{StackMaps: true}, c)
	if err != nil {
		return nil, err
	}
	before, after := old.Report, current.Report
	objects := slices.Concat(before.Objects, after.Objects)
	d.warn(objects)
	missing := errors.Join(unreadable(before), unreadable(after))
	if missing != nil && min(len(before.Objects), len(after.Objects)) == 0 {
		return nil, missing
	}
	if err := cmp.Or(d.verifyConstants(c, false, objects), diff.Align(before, after)); err != nil {
		return nil, errors.Join(err, missing)
	}
	if _, err := d.judge(after, before); err != nil {
		return nil, errors.Join(err, missing)
	}
	d.Project.Waivers.Mark(before, d.Folder)
	d.Project.Waivers.Mark(after, d.Folder)
	result, err := diff.Compare(before, after, globs...)
	return result, errors.Join(suggest(err, after), missing)
}
