// Package diff renders the changes between two builds, as a document and as CSV.
package diff

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// The lines by which the notes and the tables of changes end.
const (
	lastNoteLine   = 16
	lastChangeLine = 47
)

// frameLines is the most that the frames that grew within their rounding take from the explanations.
const frameLines = 24

// view lays out a diff. Each row holds the variants of one name, the gravest first.
type view struct {
	table.Document
	options render.Options
	items   int
	sources words.ShortPaths
	// severalObjects says that a name alone does not tell where a change is.
	severalObjects bool
}

func allChanges(result *diff.Result) []diff.Change {
	return slices.Concat(result.Programs, result.Functions)
}

// Document lays a diff out for people.
func Document(result *diff.Result, options render.Options) *table.Document {
	v := &view{options: options, items: render.MostItems}
	v.sources = v.causeFiles(result)
	v.Bounded, v.severalObjects = !options.All, result.Objects > 1
	if options.All {
		v.items = math.MaxInt
	}
	v.Note(table.Strong, diffSummary(result))
	compilers := lists.Map(result.Compilers, func(c diff.CompilerChange) string {
		return compilerNote(c, result.Objects)
	})
	notes := slices.Concat(words.AnalysisNotes(result.Analyses), compilers, result.Warnings)
	for _, path := range slices.Sorted(maps.Keys(result.Targets)) {
		notes = append(notes, path+": "+words.JudgedFor(result.Targets[path]))
	}
	v.Fit(lastNoteLine, len(notes), func(shown int) {
		for _, note := range notes[:shown] {
			v.Note(table.Warning, note)
		}
		v.leftOut(len(notes)-shown, "warning")
	})

	programs, functions, frames := v.rows(result.Programs), v.rows(result.Functions), v.rows(result.Frames)
	listed := slices.Concat(v.addChanges("Program", programs), v.addChanges("Function", functions))
	lastLine := table.Lines
	if len(frames) > 0 {
		lastLine -= min(frameLines, 2*len(frames)+6)
	}
	v.addExplanations(lastLine, v.explanations(listed))
	v.addFrames(frames)
	return &v.Document
}

func (v *view) causeFiles(result *diff.Result) words.ShortPaths {
	var files []string
	for _, change := range slices.Concat(result.Programs, result.Functions, result.Frames) {
		if change.Status != diff.Absorbed && !v.hasExplanation(&change) {
			continue
		}
		for _, cause := range change.Causes {
			files = append(files, cause.File)
		}
		for _, breach := range change.Breaches {
			for _, cause := range breach.Causes {
				files = append(files, cause.File)
			}
		}
	}
	return words.NewShortPaths(slices.Values(files))
}

func (v *view) rows(changes []diff.Change) [][]diff.Change {
	type key struct {
		name   model.FunctionID
		status diff.Status
	}
	return render.Rows(changes, v.options, func(c diff.Change) key { return key{c.Name, c.Status} })
}

func (v *view) leftOut(count int, noun string) { v.leftOutOf(count, noun, "") }

func (v *view) leftOutOf(count int, noun, detail string) {
	if count > 0 {
		v.Footnote(table.Faint, "Left out: "+phrase.Quantity(count, "more "+noun)+detail+". See bpfstack diff --all.")
	}
}

func compilerNote(change diff.CompilerChange, objects int) string {
	var scope string
	if change.Objects < objects {
		scope = " of " + phrase.Quantity(change.Objects, "object")
	}
	return fmt.Sprintf("The compiler%s changed from %s to %s, which alone can change frames.", scope, change.Old,
		change.New)
}

func changeLabel(change *diff.Change) string { return cmp.Or(change.Demangled, string(change.Name)) }
