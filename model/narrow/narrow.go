// Package narrow cuts a judged report down to some of its programs and the functions that they reach.
//
// In a report that has no programs at all, it chooses among the functions instead.
//
// Only the names that the manual and its examples show are promised. The others may change.
package narrow

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// NoMatchError is the error for a glob that chooses nothing.
type NoMatchError struct{ Glob string }

func (e *NoMatchError) Error() string { return fmt.Sprintf("no program matches %q", e.Glob) }

// Choice says what to keep. The zero value keeps everything.
type Choice struct {
	// Globs keep the programs whose symbol, ID or readable name matches one of them.
	// "*" stands for any text, "?" for one character and "[a-c]" for one of a set.
	Globs []string
	// Top, if positive, keeps only that many of the deepest programs, counted over all objects.
	Top int
}

// candidate is a program, or a function of a report without programs.
type candidate struct {
	object   int
	function *model.Function
	bytes    model.Bytes
}

// Apply narrows the report in place and adds what it takes out to report.Omitted.
// After an error the report is unchanged.
func Apply(report *model.Report, choice Choice) error {
	chosen, err := Choose(report, choice)
	if err == nil {
		*report = *chosen.Cut(report)
	}
	return err
}

// Chosen is what a choice keeps of one report. Nil is everything.
type Chosen struct{ roots, reached map[*model.Function]bool }

// Has reports whether the function was itself chosen.
func (c *Chosen) Has(function *model.Function) bool { return c == nil || c.roots[function] }

// Reaches reports whether the function is kept.
func (c *Chosen) Reaches(function *model.Function) bool { return c == nil || c.reached[function] }

// Choose is the first half of [Apply]. Before the second, objects may be described and judged again in place.
func Choose(report *model.Report, choice Choice) (*Chosen, error) {
	if len(choice.Globs) == 0 && choice.Top <= 0 {
		return nil, nil //nolint:nilnil // Nil is everything.
	}
	matched, err := matching(candidates(report), choice.Globs)
	if err != nil {
		return nil, err
	}
	if choice.Top > 0 {
		slices.SortStableFunc(matched, func(a, b candidate) int {
			return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.function.Label(), b.function.Label()))
		})
		matched = matched[:min(choice.Top, len(matched))]
	}
	chosen := &Chosen{map[*model.Function]bool{}, map[*model.Function]bool{}}
	roots := map[int][]model.FunctionID{}
	for _, c := range matched {
		chosen.roots[c.function], roots[c.object] = true, append(roots[c.object], c.function.ID)
	}
	for i, ids := range roots {
		// Calls of every kind and tail calls all bear on a program's figures.
		for _, function := range model.Reached(report.Objects[i].FunctionsByID(), ids...) {
			chosen.reached[function] = true
		}
	}
	return chosen, nil
}

// Cut returns what is kept of the report that was chosen from, and leaves that as it is.
func (c *Chosen) Cut(report *model.Report) *model.Report {
	if c == nil {
		return report
	}
	cut := *report
	cut.Objects = []model.Object{}
	for _, object := range report.Objects {
		kept, byID := object, object.FunctionsByID()
		kept.Programs = []model.Program{}
		for _, program := range object.Programs {
			if c.roots[byID[program.ID]] {
				kept.Programs = append(kept.Programs, program)
			} else {
				cut.Omitted.Programs++
				cut.Omitted.Count(program.Verdict)
			}
		}
		kept.Functions = slices.DeleteFunc(slices.Clone(object.Functions), func(f model.Function) bool {
			return !c.reached[byID[f.ID]]
		})
		cut.Omitted.Functions += len(object.Functions) - len(kept.Functions)
		if len(kept.Functions) == 0 {
			cut.Omitted.Objects++
		} else {
			cut.Objects = append(cut.Objects, kept)
		}
	}
	return &cut
}

func candidates(report *model.Report) []candidate {
	var programs, functions []candidate
	for i := range report.Objects {
		object := &report.Objects[i]
		byID := object.FunctionsByID()
		for _, program := range object.Programs {
			if function := byID[program.ID]; function != nil {
				programs = append(programs, candidate{i, function, program.Depth})
			}
		}
		for j := range object.Functions {
			functions = append(functions, candidate{i, &object.Functions[j], object.Functions[j].LeastFrame()})
		}
	}
	if len(programs) == 0 {
		return functions
	}
	return programs
}

func matching(all []candidate, globs []string) ([]candidate, error) {
	for _, glob := range globs {
		if slices.ContainsFunc(all, func(c candidate) bool { return Matches(glob, c.function) }) {
			continue
		}
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("%q: %w", glob, err)
		}
		return nil, &NoMatchError{Glob: glob}
	}
	return slices.DeleteFunc(all, func(c candidate) bool { return !Wants(globs, c.function) }), nil
}

// Wants reports whether any of the globs matches the function, or there is none.
func Wants(globs []string, function *model.Function) bool {
	return len(globs) == 0 || slices.ContainsFunc(globs, func(glob string) bool { return Matches(glob, function) })
}

// Matches reports whether the glob is, or matches, the function's symbol, ID or readable name.
func Matches(glob string, function *model.Function) bool {
	names := []string{function.Name, string(function.ID), function.Label()}
	return slices.ContainsFunc(names, func(name string) bool { return MatchesName(glob, name) })
}

// MatchesName reports whether the glob is, or matches, the name.
func MatchesName(glob, name string) bool {
	matched, _ := path.Match(glob, name) // a malformed glob may still be a name
	return matched || glob == name
}

// MatchesObject reports whether the glob is, or matches, the object's file name or any longer ending of its path.
// Folder, which may be empty, is where a relative path starts.
func MatchesObject(glob, folder string, object *model.Object) bool {
	return MatchesFile(glob, folder, object.Path)
}

// MatchesFile is [MatchesObject] for any path.
func MatchesFile(glob, folder, file string) bool {
	// A report may have been saved on Windows.
	slashes := strings.NewReplacer(`\`, "/")
	glob, rest := strings.TrimPrefix(glob, "./"), slashes.Replace(file)
	if glob == file || glob == rest {
		return true
	}
	if !path.IsAbs(rest) {
		rest = path.Join(slashes.Replace(folder), rest)
	}
	for rest != "" {
		if glob == rest || matchesPath(glob, rest) {
			return true
		}
		_, rest, _ = strings.Cut(rest, "/")
	}
	return false
}
