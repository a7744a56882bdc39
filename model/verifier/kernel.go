package verifier

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Kernel is one or more releases of Linux on one architecture, with or without its JIT.
// It stands for the rules that they apply.
type Kernel struct {
	version version
	// andLater takes in every later release.
	andLater bool
	// enterprise is "el8" or "el9" for a kernel whose verifier may be newer than its number.
	enterprise string
	arch       Arch
	noJIT      bool
}

// DefaultKernel is every release from 6.1 on, on x86_64 with the JIT on.
var DefaultKernel = Kernel{version: table[0].since, andLater: true}

// Kernels returns one kernel for each row of the table of rules, oldest first.
func Kernels() []Kernel {
	kernels := make([]Kernel, len(table))
	for i := range table {
		kernels[i] = Kernel{version: table[i].since}
	}
	return kernels
}

// Later returns the releases after the kernel's first, up to the newest that is out, on x86_64 with the JIT on.
// Each takes in those after it if the kernel does.
func (k Kernel) Later() []Kernel {
	var kernels []Kernel
	for _, v := range allSeries {
		if !k.version.atLeast(v) {
			kernels = append(kernels, Kernel{version: v, andLater: k.andLater})
		}
	}
	return kernels
}

var (
	versionPattern = regexp.MustCompile(
		`(?i)^\s*(?:linux[- ]?)?v?([1-9]\d?)\.(\d{1,2})(?:\.(\d{1,6}))?([-.+_~]\S*)?\s*$`)
	enterprisePattern = regexp.MustCompile(`\.(el[89])(?:[-.+_]|$)`)
)

// ParseKernel reads a version as people and uname write it, such as "5.15", "v6.1.195" or "6.8.0-45-generic".
// "6.1+" is 6.1 and every later release. The kernel is on x86_64 with the JIT on.
func ParseKernel(text string) (Kernel, error) {
	match := versionPattern.FindStringSubmatch(text)
	if match == nil {
		return Kernel{}, fmt.Errorf("%q is not a kernel version such as 5.15, 6.1+ or 6.8.0-45-generic", text)
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // The pattern admits few digits, and none count as 0.
		return n
	}
	// After a third number, a plus is uname's mark of a changed source tree.
	k := Kernel{version: release(number(match[1]), number(match[2])), andLater: match[3] == "" && match[4] == "+"}
	// The point release is kept only where it matters.
	if whole := k.periods(); whole.first()+1 < whole.end() {
		k.version.point = number(match[3])
	}
	if mark := enterprisePattern.FindStringSubmatch(match[4]); mark != nil && !k.version.atLeast(lastBackported) {
		k.enterprise = mark[1]
	}
	return k, nil
}

// On returns the kernel for another architecture.
func (k Kernel) On(arch Arch) Kernel {
	k.arch = arch
	return k
}

// WithoutJIT returns the kernel as it is when programs run in the interpreter.
func (k Kernel) WithoutJIT() Kernel {
	k.noJIT = true
	return k
}

// Arch returns the kernel's architecture.
func (k Kernel) Arch() Arch { return k.arch }

// JIT reports whether the kernel compiles programs, rather than interprets them.
func (k Kernel) JIT() bool { return !k.noJIT }

// AndLater reports whether the kernel stands for every later release too.
func (k Kernel) AndLater() bool { return k.andLater }

// Predates reports whether the kernel is older than any that was asked, so that its rules are from source alone.
func (k Kernel) Predates() bool { return !k.version.atLeast(firstAsked) }

// String returns the releases as [ParseKernel] reads them, such as "6.8", "6.1+", "6.1.195" or "5.14.el9".
func (k Kernel) String() string {
	switch {
	case k.andLater:
		return k.version.String() + "+"
	case k.enterprise != "":
		return k.version.String() + "." + k.enterprise
	}
	return k.version.String()
}

// Label returns the releases with all that is not the default, such as "6.8 on arm64 without JIT".
func (k Kernel) Label() string {
	label := Spell(k.String())
	if k.arch != DefaultArch {
		label += " on " + k.arch.String()
	}
	if k.noJIT {
		label += " without JIT"
	}
	return label
}

// Spell words what [Kernel.String] returns, to follow "Linux".
func Spell(releases string) string { return strings.ReplaceAll(releases, "+", " and later") }

// Summary says in a few words what sets the kernel's row apart from the row before.
func (k Kernel) Summary() string { return rowAt(k.version).summary }

// Limit returns the most bytes that a frame or a chain may have on the kernel's first release.
func (k Kernel) Limit() model.Bytes { return k.rules().limit }

// MostFrames is how deep calls may nest.
func (k Kernel) MostFrames() int { return k.rules().frames }

// Cost returns what a frame adds to a chain on the kernel's first release, unless it is on a private stack.
func (k Kernel) Cost(frame model.Bytes) model.Bytes { return k.rules().cost(frame) }

// Dialects returns those that the kernel's verifier may have.
func (k Kernel) Dialects() (all dialect.Set) {
	some := k.periods()
	for _, p := range k.history()[some.first():some.end()] {
		all |= p.dialects
	}
	return all
}

func (k Kernel) engine() *architecture {
	if k.noJIT {
		return &interpreter
	}
	return &architectures[k.arch.place]
}

func (k Kernel) history() history {
	if k.noJIT {
		return histories[len(architectures)]
	}
	return histories[k.arch.place]
}

func (k Kernel) rules() *rules {
	h := k.history()
	return &h[h.at(k.version)].rules
}

// periods returns those that the kernel may be of.
func (k Kernel) periods() periods {
	last := k.version
	switch {
	case k.andLater:
		last = never
	case k.enterprise != "":
		last = lastBackported
	}
	if last.point == 0 {
		last.point = math.MaxInt
	}
	return k.history().between(k.version, last)
}
