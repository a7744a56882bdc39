// Package render holds what the folders of all results share: the options, and the bounds of a shortened document.
package render

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/bpfstack/bpfstack/model/lists"
)

// Options adjust an export. A format ignores those that do not apply to it.
type Options struct {
	// Color allows terminal colours.
	Color bool
	// All gives text and Markdown every row, with no bound on their length or width.
	All bool
	// NoWarnings leaves the objects' warnings out of text and Markdown, for a reader who has just seen them.
	NoWarnings bool
	// Brief makes a report's JSON a baseline to commit: it has no slots, advice, source lines or build paths.
	Brief bool
	// ReadSource, if set, returns the contents of a file that a finding names, or nil. SARIF hashes its lines.
	ReadSource func(file string) []byte
	// Table is the part of a report that CSV holds. The default is the programs,
	// or the functions of a report that has no programs.
	Table Table
}

// JSON writes a value in one piece, indented.
func JSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// MostItems bounds a list inside one cell or sentence of a shortened document.
const MostItems = 6

// MostTwins is how many programs a title names, where what follows holds for all of them.
const MostTwins = 4

// MostChainSteps bounds a chain in a shortened document.
const MostChainSteps = 20

// Table names a part of a report that is one rectangle.
type Table string

// The tables of a report.
const (
	ProgramsTable  Table = "programs"
	FunctionsTable Table = "functions"
	SlotsTable     Table = "slots"
	RecordsTable   Table = "records"
)

// Rows makes one row of the items that have one key, unless every row is asked for.
func Rows[T any, K comparable](items []T, options Options, key func(T) K) [][]T {
	if options.All {
		return slices.Collect(slices.Chunk(items, 1))
	}
	return lists.Group(items, key)
}
