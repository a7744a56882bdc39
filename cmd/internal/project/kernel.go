package project

import (
	"fmt"
	"regexp"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// severalKernels matches the ways to write a range or a list, whose rest would pass for a distribution's suffix.
// What uname prints has three numbers in front of a suffix, and no suffix that is itself a version of Linux.
var severalKernels = regexp.MustCompile(`(?i)\.\.|[,;/]|-latest|^\D*\d+\.\d+(\.x)?([-~_+](linux-?)?v?\d|[-~_]\s*$)|` +
	`[-~_](linux-?)?v?[3-9]\.\d\d?(\.\d+|\.x)?\s*$|\.x\+`)

// ParseKernel is [verifier.ParseKernel], but takes nothing for one kernel that was meant as several.
func ParseKernel(text string) (verifier.Kernel, error) {
	if severalKernels.MatchString(text) {
		return verifier.Kernel{}, fmt.Errorf("%q is not one kernel version: list each that you support, "+
			"as in kernels: [6.1, 6.12] or --kernel 6.1 --kernel 6.12, or write 6.1+ for that and all later", text)
	}
	return verifier.ParseKernel(text)
}

// ParseArch is [verifier.ParseArch] with near names in its error.
func ParseArch(text string) (verifier.Arch, error) {
	arch, err := verifier.ParseArch(text)
	if err != nil {
		err = near.Suggest(fmt.Errorf("%q is not a known architecture", text), text, ArchNames)
	}
	return arch, err
}

// ArchNames holds the name of each architecture.
var ArchNames = lists.Map(verifier.Arches(), verifier.Arch.String)
