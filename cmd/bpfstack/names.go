package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/model"
)

func programNames(report *model.Report) []string {
	var names []string
	for _, object := range report.Objects {
		for _, program := range object.Programs {
			names = append(names, string(program.ID))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func functionNames(report *model.Report) []string {
	var names []string
	for _, object := range report.Objects {
		for i := range object.Functions {
			names = append(names, object.Functions[i].Label())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

const (
	mostSuggestions = 5
	mostTypos       = 2
)

// withSuggestions adds to err the names that are near the wrong one, or else some of those that there are.
func withSuggestions(err error, wrong string, names []string) error {
	wrong = strings.ToLower(strings.Trim(wrong, "*"))
	near := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(strings.ToLower(name), wrong) })
	if len(near) == 0 {
		near = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !isTypoOf(wrong, name) })
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	switch {
	case len(near) > 0:
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near[:min(len(near), mostSuggestions)], " or "))
	case len(names) > mostSuggestions:
		return fmt.Errorf("%w; there are %s and %d more", err, strings.Join(names[:mostSuggestions], ", "), len(names)-mostSuggestions)
	case len(names) > 0:
		return fmt.Errorf("%w; choose from %s", err, strings.Join(names, ", "))
	}
	return err
}

// isTypoOf uses cobra's edit distance, which it only measures to the name of a command.
func isTypoOf(typed, name string) bool {
	speller := cobra.Command{SuggestionsMinimumDistance: mostTypos}
	speller.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
	return len(speller.SuggestionsFor(typed)) > 0
}
