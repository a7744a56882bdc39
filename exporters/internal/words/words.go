// Package words holds the phrasing that every format shares.
package words

import (
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// Figure writes a number, marked with ≥ if it is only a lower bound.
func Figure[N ~int | ~int32 | ~int64](n N, lowerBound bool) string {
	text := strconv.FormatInt(int64(n), 10)
	if lowerBound {
		return "≥" + text
	}
	return text
}

// Range writes the least and the most of some figures, as in "288–416", or one figure if they are equal.
func Range[N ~int | ~int32 | ~int64](least, most N, lowerBound bool) string {
	if least == most {
		return Figure(most, lowerBound)
	}
	return Figure(least, lowerBound) + "–" + Figure(most, false)
}

// Depth writes a program's depth as a [Figure].
func Depth(program *model.Program) string { return Figure(program.Depth, len(program.Unknowns) > 0) }

// Frame writes a function's frame as a [Figure], or "unknown".
func Frame(function *model.Function) string {
	if function.Frame == model.UnknownFrame {
		return "unknown"
	}
	return Figure(function.Frame, function.Unbounded())
}

// Size writes the likes of "8 bytes" and "at least 8 bytes".
func Size(size model.Bytes, bound model.Bound) string {
	return Join(" ", strings.ReplaceAll(string(bound), "-", " "), phrase.Quantity(size, "byte"))
}

// Join puts the separator between those of the parts that are not empty.
func Join(separator string, parts ...string) string {
	return strings.Join(lists.Filter(parts, func(part string) bool { return part != "" }), separator)
}

// IfAny returns the text, which tells of a count, unless the count is 0.
func IfAny[N ~int | ~int32 | ~int64](count N, text string) string {
	if count <= 0 {
		return ""
	}
	return text
}

// Tally writes the likes of "2 rejected", or nothing for none.
func Tally(count int, what string) string { return IfAny(count, strconv.Itoa(count)+" "+what) }
