// Package exporters renders the model.
package exporters

import (
	"io"

	"github.com/bpfstack/bpfstack/model"
)

// Exporter writes a report in one format. It does not change the report.
type Exporter interface {
	Export(w io.Writer, report *model.Report, options Options) error
}

// Options adjust an export. A format ignores those that do not apply to it.
type Options struct {
	// Color allows terminal colours.
	Color bool
}
