// Package phrase words lists and counts, so that messages read alike in every layer.
//
// This package serves the bpfstack command, and may change in any release.
package phrase

import (
	"fmt"
	"strings"
)

// Join puts the separator between at most the first few items, and counts the rest: "a, b" or "a, b and 3 more".
func Join(items []string, separator string, most int) string {
	if len(items) <= most {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:most], separator), len(items)-most)
}

// List is [Join] for a sentence, whose last item follows "and": "a, b and c" or "a, b and 3 more".
func List(items []string, most int) string {
	last := len(items) - 1
	if last < 1 || len(items) > most {
		return Join(items, ", ", most)
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Quantity returns "1 program" or "2 programs".
func Quantity[N ~int | ~int32 | ~int64](n N, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Capitalized makes our own words, which are not empty, start a sentence or a title.
func Capitalized(words string) string { return strings.ToUpper(words[:1]) + words[1:] }
