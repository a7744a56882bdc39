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
	var near []string
	for _, name := range names {
		// cobra keeps its edit distance to itself, but will measure it to the name of a command.
		speller := cobra.Command{SuggestionsMinimumDistance: mostTypos}
		speller.AddCommand(&cobra.Command{Use: name, Run: func(*cobra.Command, []string) {}})
		if strings.Contains(strings.ToLower(name), wrong) || len(speller.SuggestionsFor(wrong)) > 0 {
			near = append(near, name)
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	switch {
	case len(near) > 0:
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near[:min(len(near), mostSuggestions)], " or "))
	case len(names) > mostSuggestions:
		return fmt.Errorf("%w; there are %s and %d more", err, strings.Join(names[:mostSuggestions], ", "), len(names)-mostSuggestions)
	case len(names) > 0:
		return fmt.Errorf("%w; there is only %s", err, strings.Join(names, ", "))
	}
	return err
}
