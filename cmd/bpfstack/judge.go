package main

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// kernelFlag is a --kernel that takes one version. It is empty until it is set.
type kernelFlag struct{ version string }

func addKernelFlag(cmd *cobra.Command) *kernelFlag {
	flag := &kernelFlag{}
	cmd.Flags().Var(flag, "kernel", fmt.Sprintf(
		"apply the rules of Linux `VERSION`, such as 5.15 or $(uname -r) (default %s, the strictest, or that of a saved report)",
		verifier.DefaultKernel))
	completeFlag(cmd, "kernel", completeKernels)
	return flag
}

func (f *kernelFlag) String() string { return f.version }
func (f *kernelFlag) Type() string   { return "version" }

func (f *kernelFlag) Set(text string) error {
	kernel, err := verifier.ParseKernel(text)
	f.version = kernel.String()
	return err
}

// judge applies one kernel's rules to all the reports: the flag's, or else the first that a saved report names.
// No rules apply to a report without programs, unless the flag asks for them.
func (f *kernelFlag) judge(reports ...*model.Report) error {
	version, applies := f.version, false
	for _, report := range reports {
		version = cmp.Or(version, report.Kernel)
		applies = applies || slices.ContainsFunc(report.Objects, func(object model.Object) bool { return len(object.Programs) > 0 })
	}
	if version == "" && !applies {
		return nil
	}
	kernel, err := verifier.ParseKernel(cmp.Or(version, verifier.DefaultKernel.String()))
	if err != nil {
		return fmt.Errorf("the saved report's kernel: %w", err)
	}
	for _, report := range reports {
		narrow.Judge(report, kernel)
	}
	return nil
}
