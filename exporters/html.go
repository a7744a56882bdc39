package exporters

import (
	"io"

	"github.com/bpfstack/bpfstack/exporters/internal/page"
	"github.com/bpfstack/bpfstack/model"
)

func writeHTML(w io.Writer, report *model.Report, _ Options) error { return page.Write(w, report) }
