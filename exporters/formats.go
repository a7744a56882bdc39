package exporters

import "github.com/bpfstack/bpfstack/model"

// ReportFormats returns the formats of a report.
func ReportFormats() []Format[*model.Report] {
	return []Format[*model.Report]{
		textFormat(reportDocument),
		{Name: "json", Extensions: []string{".json"}, Exporter: Func[*model.Report](writeReportJSON)},
		csvFormat(reportTable),
		markdownFormat(reportDocument),
		{Name: "folded", Extensions: []string{".folded", ".collapsed"}, Exporter: Func[*model.Report](writeFolded)},
		{Name: "html", Extensions: []string{".html", ".htm"}, Exporter: Func[*model.Report](writeHTML)},
	}
}
