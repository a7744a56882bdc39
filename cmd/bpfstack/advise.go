package main

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/advice"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// advise adds advice for the kernel that the report was judged for. A report that no rules apply to names none.
func advise(report *model.Report) {
	if kernel, err := verifier.ParseKernel(report.Kernel); err == nil {
		advice.Add(report, kernel)
	}
}
