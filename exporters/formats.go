package exporters

import "github.com/bpfstack/bpfstack/model"

// ReportFormats returns the formats of a report.
func ReportFormats() []Format[*model.Report] {
	return []Format[*model.Report]{
		jsonFormat[*model.Report](),
	}
}
