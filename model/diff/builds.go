package diff

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/narrow"
)

// Builds are ways to compile one source.
type Builds struct{ Builds []Build }

// Build is one way to compile a source. It has a Report or an Error.
type Build struct {
	// Try says what differs from the command as given, and is empty for that.
	Try    string
	Report *model.Report
	Error  string
	// Diff is against the first build that has a report, and is nil for that one.
	Diff *Result
}

// CompareBuilds gives each build its diff. If top is positive, only so many of each build's deepest programs stay.
func CompareBuilds(builds []Build, top int) (*Builds, error) {
	var first *model.Report
	for i := range builds {
		var err error
		switch build := &builds[i]; {
		case build.Report == nil:
		case first == nil:
			first = build.Report
		default:
			build.Diff, err = Compare(first, build.Report)
			if err != nil {
				return nil, err
			}
		}
	}
	if top > 0 {
		return &Builds{builds}, keepDeepest(builds, top)
	}
	return &Builds{builds}, nil
}

// keepDeepest cuts every report to the same programs, so that each has its figure in each build.
func keepDeepest(builds []Build, top int) error {
	cut := func(report *model.Report, choice narrow.Choice) (*model.Report, error) {
		chosen, err := narrow.Choose(report, choice)
		if err != nil {
			return nil, err
		}
		return chosen.Cut(report), nil
	}
	var deepest []string
	for _, build := range builds {
		if build.Report != nil {
			report, err := cut(build.Report, narrow.Choice{Top: top})
			if err != nil {
				return err
			}
			deepest = append(deepest, programNames(report)...)
		}
	}
	for i := range builds {
		if build := &builds[i]; build.Report != nil {
			isDeepest := func(name string) bool { return slices.Contains(deepest, name) }
			names := lists.Filter(programNames(build.Report), isDeepest)
			var err error
			build.Report, err = cut(build.Report, narrow.Choice{Globs: names})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func programNames(report *model.Report) (names []string) {
	for i := range report.Objects {
		for j := range report.Objects[i].Programs {
			names = append(names, report.Objects[i].Programs[j].Name)
		}
	}
	return names
}
