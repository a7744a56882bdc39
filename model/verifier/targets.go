package verifier

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// JudgeEach is [Judge] with a kernel for each object, all alike in their JIT. The report's is the usual one if any
// object has that, and otherwise the first object's. Each object that has another records it.
func JudgeEach(report *model.Report, usual Kernel, kernelOf func(*model.Object) Kernel) {
	kernels := make([]Kernel, len(report.Objects))
	for i := range kernels {
		kernels[i] = kernelOf(&report.Objects[i])
	}
	if len(kernels) > 0 && !slices.Contains(kernels, usual) {
		usual = kernels[0]
	}
	target := usual.target()
	report.Kernel, report.Releases, report.Arch, report.NoJIT = target.Kernel, target.Releases, target.Arch, usual.noJIT
	for i, kernel := range kernels {
		object := &report.Objects[i]
		object.Target = model.Target{}
		if kernel != usual {
			object.Target = kernel.target()
		}
		j := newJudge(kernel)
		j.considered |= j.history.between(DefaultKernel.version, never)
		j.object(object)
	}
}

// For returns the kernel that an object was judged for, in a report that was judged for k.
// [KernelOf] fails for a report in which that cannot be told.
func (k Kernel) For(object *model.Object) Kernel {
	if own, err := k.at(object.Target); err == nil && object.Target != (model.Target{}) {
		return own
	}
	return k
}

// KernelOf returns the kernel that a report was judged for. What the report does not name is as in [DefaultKernel].
func KernelOf(report *model.Report) (Kernel, error) {
	base := Kernel{noJIT: report.NoJIT}
	for i := range report.Objects {
		if _, err := base.at(report.Objects[i].Target); err != nil {
			return base, err
		}
	}
	return base.at(model.Target{Kernel: report.Kernel, Releases: report.Releases, Arch: report.Arch})
}

// at keeps of the kernel only whether it has its JIT.
func (k Kernel) at(target model.Target) (Kernel, error) {
	kernel := DefaultKernel
	var err error
	if target.Kernel != "" {
		kernel, err = ParseKernel(cmp.Or(target.Releases, target.Kernel))
	}
	if target.Arch != "" && err == nil {
		kernel.arch, err = ParseArch(target.Arch)
	}
	kernel.noJIT = k.noJIT
	return kernel, err
}

func (k Kernel) target() model.Target {
	target := model.Target{Kernel: k.version.series().String()}
	if k.String() != target.Kernel {
		target.Releases = k.String()
	}
	if k.arch != DefaultArch {
		target.Arch = k.arch.String()
	}
	return target
}

// WithDefaultReleases returns [DefaultKernel] on the same architecture, with or without the JIT as k is.
func (k Kernel) WithDefaultReleases() Kernel {
	kernel := DefaultKernel
	kernel.arch, kernel.noJIT = k.arch, k.noJIT
	return kernel
}
