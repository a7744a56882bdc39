// Package near lists the names that someone may mean, and finds those that are near a wrong one.
package near

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/bpfstack/bpfstack/model/phrase"
)

const (
	mostSuggestions = 5
	mostChoices     = 7
	mostTypos       = 2
)

// Suggest adds to err the names that are near the wrong one, or else some of those that there are.
func Suggest(err error, wrong string, names []string) error {
	near := find(strings.ToLower(wrong), names)
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	switch {
	case len(near) > 0:
		return fmt.Errorf("%w; did you mean %s?", err, strings.Join(near[:min(len(near), mostSuggestions)], " or "))
	case len(names) > mostChoices:
		return fmt.Errorf("%w; there are %s", err, phrase.Join(names, ", ", mostSuggestions))
	case len(names) > 0:
		return fmt.Errorf("%w; choose from %s", err, strings.Join(names, ", "))
	}
	return err
}

// find returns the names that hold the wrong one, or else those that it is a typo of.
func find(wrong string, names []string) []string {
	near := keep(names, func(name string) bool { return strings.Contains(name, strings.Trim(wrong, "*")) })
	if len(near) > 0 {
		return near
	}
	if !strings.Contains(wrong, "*") {
		return keep(names, func(name string) bool { return isTypoOf(wrong, name) })
	}
	// A glob is most likely mistyped in its longest piece.
	piece := slices.MaxFunc(strings.Split(wrong, "*"), func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return keep(names, func(name string) bool { return isTypoOf(piece, name) || holdsTypoOf(piece, name) })
}

// holdsTypoOf reports whether some part of the name is one edit away from the piece.
func holdsTypoOf(piece, name string) bool {
	const shortest, longest = 4, 64
	if len(piece) < shortest || len(piece) > longest {
		return false
	}
	for start := range len(name) {
		for end := start + len(piece) - 1; end <= min(start+len(piece)+1, len(name)); end++ {
			if levenshtein.ComputeDistance(piece, name[start:end]) <= 1 {
				return true
			}
		}
	}
	return false
}

// keep returns the names that are wanted when put in lower case.
func keep(names []string, wanted func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !wanted(strings.ToLower(name)) })
}

func isTypoOf(typed, name string) bool {
	// The distance takes quadratic time, and is at least the difference in length.
	difference := len(typed) - len(name)
	return max(difference, -difference) <= mostTypos && levenshtein.ComputeDistance(typed, name) <= mostTypos
}
