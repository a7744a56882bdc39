package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/driver"
	"github.com/bpfstack/bpfstack/cmd/internal/project"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

// projectFile returns the one that the flags choose, or the zero value where there is none.
func projectFile(cmd *cobra.Command) (*project.File, error) {
	// A command without these flags has their defaults.
	named, _ := cmd.Flags().GetString("config")
	ignored, _ := cmd.Flags().GetBool("no-config")
	switch given := cmd.Flags().Changed("config"); {
	case given && ignored:
		return nil, errors.New("--config and --no-config cannot be combined")
	case given && named == "":
		return nil, errors.New("--config needs a file name")
	case given:
		return project.Read(named)
	case ignored:
		return &project.File{}, nil
	}
	path, err := project.Find()
	if path == "" {
		return &project.File{}, err
	}
	return project.Read(path)
}

// prepare completes the driver once the flags are known. The project file stands in for those that are absent.
func (l *loadFlags) prepare() error {
	file, err := projectFile(l.cmd)
	if err != nil {
		return err
	}
	connect(l.cmd, l.Driver)
	changed := l.cmd.Flags().Changed
	l.Project, l.Constants.Said = *file, changed("set") || changed("constants")
	if changed("no-jit") {
		l.Target.NoJIT = &l.noJIT
	}
	if l.Predates() {
		say(l.cmd, "warning: no kernel before 5.10 was asked, so its rules are from the source alone")
	}
	return refuseOverwriting(l.cmd, file.Path)
}

// inputs is prepare that also returns the paths, which are the project file's inputs if none are given.
func (l *loadFlags) inputs(paths []string) ([]string, error) {
	switch err := l.prepare(); {
	case err != nil || len(paths) > 0:
		return paths, err
	case l.Project.Path == "":
		return nil, fmt.Errorf("usage: %s", l.cmd.UseLine())
	case !l.Project.HasInputs():
		return nil, fmt.Errorf("usage: %s; or list the inputs in %s", l.cmd.UseLine(), l.Project.Path)
	}
	return l.Project.Inputs()
}

// object reads and judges a path that must hold one object.
func (l *loadFlags) object(path string, options collect.Options) (*model.Object, error) {
	if err := l.prepare(); err != nil {
		return nil, err
	}
	report, _, err := l.Load(path, options)
	if err != nil {
		return nil, err
	}
	if count := len(report.Objects); count != 1 {
		return nil, fmt.Errorf("%s holds %d objects, and this command is for one: use 'bpfstack report'", path, count)
	}
	return &report.Objects[0], nil
}

// connect has a driver guard the command's outputs, and print warnings on standard error, with progress on a terminal.
func connect(cmd *cobra.Command, d *driver.Driver) *driver.Driver {
	guard := newSourceGuard(cmd)
	d.Stdin, d.Sources = cmd.InOrStdin(), guard.visitor()
	d.Reading = func(paths ...string) error { return cmp.Or(refuseOverwriting(cmd, paths...), guard.refusal()) }
	d.Warn = func(objects []model.Object) { warn(cmd, objects) }
	d.Folder, _ = os.Getwd() // Without it, a glob matches only what an object's own path has.
	if isTerminal(cmd.ErrOrStderr()) {
		d.Progress = newProgress(cmd.ErrOrStderr()).update
	}
	return d
}

// mostWarnedOf is how many objects a warning lists, unless the command has been given --all.
const mostWarnedOf = 3

func warn(cmd *cobra.Command, objects []model.Object) {
	most := mostWarnedOf
	if all, _ := cmd.Flags().GetBool("all"); all {
		most = math.MaxInt
	}
	for _, warning := range wording.Warnings(objects, most) {
		say(cmd, "warning: "+warning)
	}
}
