package driver

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
)

// baselinePart is what one path gives to the baseline of one build.
type baselinePart struct {
	path string
	*collect.Inputs
}

func distinctPaths(paths []string) []string {
	var distinct []string
	for _, path := range paths {
		isSame := func(seen string) bool { return filepath.Clean(seen) == filepath.Clean(path) }
		if !slices.ContainsFunc(distinct, isSame) {
			distinct = append(distinct, path)
		}
	}
	return distinct
}

// openBaselines gives each build every baseline that has its settings, or can be read with them.
func (d *Driver) openBaselines(paths []string, builds []build) error {
	if err := d.reading(paths); err != nil || len(paths) == 0 {
		return err
	}
	var saved *model.Object
	for _, path := range paths {
		var reading *collect.Inputs
		for i := range builds {
			b := &builds[i]
			var err error
			reading, err = d.openBaseline(path, reading, b.actualSettings())
			if err != nil {
				return err
			}
			if other := unlike(reading.Report, b.actualSettings()); other != nil {
				saved = other
			} else {
				b.parts = append(b.parts, baselinePart{path, reading})
			}
		}
	}
	for i := range builds {
		if len(builds[i].parts) == 0 {
			return builds[i].unlikeBaseline(saved)
		}
		builds[i].joinBaseline()
	}
	return nil
}

// joinBaseline leaves the parts sharing their objects with the whole, so that what they describe shows in it.
func (b *build) joinBaseline() {
	b.baseline = &model.Report{Schema: model.Schema}
	for _, part := range b.parts {
		b.baseline.Objects = append(b.baseline.Objects, part.Report.Objects...)
		b.baseline.Omitted.Add(part.Report.Omitted)
	}
	rest := b.baseline.Objects
	for _, part := range b.parts {
		count := len(part.Report.Objects)
		part.Report.Objects, rest = rest[:count], rest[count:]
	}
}

// refuseUnused returns an error for each baseline that nothing was compared with: it was given to hold something back.
func refuseUnused(paths []string, builds []build, gate *budget.Gate) error {
	fits, used := map[string]bool{}, map[string]bool{}
	for _, b := range builds {
		for _, part := range b.parts {
			fits[part.path] = true
			for i := range part.Report.Objects {
				used[part.path] = used[part.path] || gate.Compared(&part.Report.Objects[i])
			}
		}
	}
	var failures []error
	for _, path := range paths {
		cause := "no program of the inputs pairs with one of it"
		if !fits[path] {
			cause = "it was saved with values of the constants that are not being checked"
		}
		if !used[path] {
			failures = append(failures, fmt.Errorf("the baseline %s goes unused: %s", path, cause))
		}
	}
	return errors.Join(failures...)
}

// openBaseline reads a path again by way of an earlier reading, if there is one, since it may be a pipe.
func (d *Driver) openBaseline(path string, earlier *collect.Inputs, settings model.Settings) (*collect.Inputs, error) {
	c := configuration{settings: settings}
	if earlier != nil {
		baseline := earlier.With(settings)
		return baseline, errors.Join(d.admit(baseline.Report, c), unreadable(baseline.Report))
	}
	baseline, err := d.load([]string{path}, collect.Options{FramesOnly: true}, c)
	if err != nil {
		return nil, err
	}
	return baseline, unreadable(baseline.Report)
}

// actualSettings are those of a saved report where the user has asked for none.
func (b *build) actualSettings() model.Settings {
	if object := unlike(b.inputs.Report, b.settings); object != nil {
		return object.Settings
	}
	return b.settings
}

func (b *build) unlikeBaseline(saved *model.Object) error {
	if b.Name == "" {
		return fmt.Errorf("the baseline was saved with %s for its constants, and this check is with %s: "+
			"growth is only measured between like configurations", saved.Settings, b.actualSettings())
	}
	return fmt.Errorf("no baseline was saved with %s, and growth is only measured between like configurations: "+
		"save one with 'report --brief --configuration %s' and give it as another --baseline", b.configuration, b.Name)
}
