package driver

import (
	"errors"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/cmd/internal/project"
	"github.com/bpfstack/bpfstack/model"
)

// Constants is what the user has said of load-time constants.
type Constants struct {
	// Settings outrank the values of a configuration.
	Settings model.Settings
	// Said is false if Settings are only the default. A saved report may then keep its own.
	Said bool
	// Configurations chooses among those of the project file. Without any, a check takes all and other commands none.
	Configurations []string
}

// configuration is one set of values that the inputs are read with.
type configuration struct {
	project.Configuration
	settings model.Settings
	said     bool
}

func (d *Driver) configure(from project.Configuration) configuration {
	given := d.Constants.Settings
	settings := model.Settings{Initial: given.Initial}
	all := slices.Concat(from.Set, given.Set)
	for i, setting := range all {
		if !slices.ContainsFunc(all[i+1:], func(later model.Setting) bool { return later.Name == setting.Name }) {
			settings.Set = append(settings.Set, setting)
		}
	}
	return configuration{from, settings, d.Constants.Said || from.Name != ""}
}

// configurations returns at least one. With none chosen, they are those of the fallback.
func (d *Driver) configurations(fallback []string) ([]configuration, error) {
	names := d.Constants.Configurations
	if len(names) == 0 {
		names = fallback
	}
	if len(names) == 0 {
		return []configuration{d.configure(project.Configuration{})}, nil
	}
	known := d.Project.ConfigurationNames()
	var all []configuration
	for i, name := range names {
		at := slices.Index(known, name)
		switch {
		case d.Project.Path == "":
			return nil, fmt.Errorf("configuration %q needs a project file, and no %s is in use", name, project.Name)
		case at < 0:
			return nil, near.Suggest(fmt.Errorf("%s has no configuration %q", d.Project.Path, name), name, known)
		case !slices.Contains(names[:i], name):
			all = append(all, d.configure(d.Project.Configurations[at]))
		}
	}
	return all, nil
}

// unlike returns an object with programs that has other settings, or nil. Only a saved report can give one.
func unlike(report *model.Report, settings model.Settings) *model.Object {
	for i := range report.Objects {
		if object := &report.Objects[i]; len(object.Programs) > 0 && !object.Settings.Like(settings) {
			return object
		}
	}
	return nil
}

func (c configuration) String() string {
	if c.Name == "" {
		return c.settings.String()
	}
	return fmt.Sprintf("configuration %s (%s)", c.Name, c.settings)
}

// refuseSaved returns an error if the report holds a saved one that has other values than were asked for.
func (c configuration) refuseSaved(report *model.Report) error {
	object := unlike(report, c.settings)
	if !c.said || object == nil {
		return nil
	}
	cure := "give the object itself"
	if c.Name != "" {
		cure += ", or choose the report's own values with --configuration or --no-config"
	}
	return fmt.Errorf("a saved report cannot take other values for its constants: "+
		"%s was saved with %s, and not with %s; %s", object.Path, object.Settings, c, cure)
}

// refuseMisfit returns one error for a value that does not fit its constant, however many objects have that.
func (d *Driver) refuseMisfit(c configuration, report *model.Report) error {
	for _, input := range report.Unreadable {
		if input.Misfit == (model.Setting{}) {
			continue
		}
		err := fmt.Errorf("%s: %s", input.Path, input.Cause)
		if at := slices.Index(c.Set, input.Misfit); at >= 0 {
			return d.Project.At(c.Lines[at], err)
		}
		return err
	}
	return nil
}

// verifyConstants returns an error for each name that is set but in none of the objects. Those of the project file
// count only if the objects are the whole project.
func (d *Driver) verifyConstants(c configuration, whole bool, objects []model.Object) error {
	names := near.Constants(objects)
	unknown := func(name string) error {
		switch {
		case slices.Contains(names, name):
			return nil
		case names == nil:
			return fmt.Errorf("no object has a load-time constant %q, and their code reads none", name)
		}
		return near.Suggest(fmt.Errorf("no object has a load-time constant %q", name), name, names)
	}
	var failures []error
	for _, setting := range d.Constants.Settings.Set {
		if err := unknown(setting.Name); err != nil {
			failures = append(failures, fmt.Errorf("--set: %w", err))
		}
	}
	for i, setting := range c.Set {
		if err := unknown(setting.Name); err != nil && whole {
			failures = append(failures, d.Project.At(c.Lines[i], err))
		}
	}
	return errors.Join(failures...)
}
