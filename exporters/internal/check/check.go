// Package check renders a check's result as a document, as GitHub's annotations and as SARIF.
package check

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// entries are programs of a result, each in one object and one case.
type entries []*budget.Program

func worstFirst(result *budget.Result) entries { return result.WorstFirst() }

func hasBaseline(result *budget.Result) bool {
	return slices.ContainsFunc(result.Programs, func(p budget.Program) bool { return p.Baseline != nil })
}

// Summary gives the outcome of a check in one line.
func Summary(result *budget.Result) string {
	builds, compared := lists.Group(worstFirst(result), (*budget.Program).Variant), hasBaseline(result)
	counts, fresh := map[budget.Status]int{}, 0
	for _, cases := range builds {
		counts[cases[0].Status]++
		if compared && cases[0].Baseline == nil {
			fresh++
		}
	}
	outcome := "Stack check failed"
	if result.Passed {
		outcome = "Stack check passed"
	}
	waived := countWaived(result)
	parts := []string{phrase.Quantity(len(builds), "program") + " checked"}
	for _, part := range []struct {
		count int
		text  string
	}{
		{counts[budget.Fail], fmt.Sprintf("%d failed", counts[budget.Fail])},
		{counts[budget.Warn], fmt.Sprintf("%d with a warning", counts[budget.Warn])},
		{waived, phrase.Quantity(waived, "caution") + " waived"},
		{result.UnmatchedWaivers, phrase.Quantity(result.UnmatchedWaivers, "waiver") + " unmatched"},
		{fresh, fmt.Sprintf("%d not in the baseline", fresh)},
		{len(result.Vanished), fmt.Sprintf("%d vanished", len(result.Vanished))},
		{result.Skipped, fmt.Sprintf("%d skipped", result.Skipped)},
		{result.NativeObjects, phrase.Quantity(result.NativeObjects, "native object") + " skipped"},
		{len(result.Unreadable), phrase.Quantity(len(result.Unreadable), "input") + " unreadable"},
	} {
		if part.count > 0 {
			parts = append(parts, part.text)
		}
	}
	spelled := slices.Clone(result.Cases)
	for i, c := range spelled {
		spelled[i] = c.Spelled()
	}
	return fmt.Sprintf("%s on Linux %s: %s.", outcome, casesText(spelled, spelled), strings.Join(parts, ", "))
}

// casesText words some of all the cases to follow "on Linux", in their order. Where they are every
// combination of some kernels, architectures and configurations, it names each of those once.
func casesText(all, wanted []budget.Case) string {
	namesArch := slices.ContainsFunc(all, func(c budget.Case) bool { return c.Arch != "" })
	var cases []budget.Case
	var kernels, arches, configurations []string
	for _, c := range all {
		if !slices.Contains(wanted, c) {
			continue
		}
		c.Kernel, c.Releases = cmp.Or(c.Releases, c.Kernel), ""
		if namesArch {
			c.Arch = cmp.Or(c.Arch, verifier.DefaultArch.String())
		}
		cases = append(cases, c)
		kernels, arches = lists.AppendNew(kernels, c.Kernel), lists.AppendNew(arches, c.Arch)
		configurations = lists.AppendNew(configurations, c.Configuration)
	}
	if len(cases) == 0 || len(cases) != len(kernels)*len(arches)*len(configurations) {
		alike := lists.Group(cases, func(c budget.Case) budget.Case {
			c.Kernel = ""
			return c
		})
		return strings.Join(lists.Map(alike, func(same []budget.Case) string {
			joined := same[0]
			joined.Kernel = strings.Join(lists.Map(same, func(c budget.Case) string { return c.Kernel }), ", ")
			return joined.String()
		}), "; ")
	}
	return budget.Case{
		Kernel: strings.Join(kernels, ", "), Arch: phrase.List(arches, len(arches)), NoJIT: cases[0].NoJIT,
		Configuration: phrase.List(configurations, len(configurations)),
	}.String()
}

// chainText names each step of a finding's chain with the bytes that it counts for.
// It is empty for a finding about one access, whose message says where that is.
func chainText(program *budget.Program, finding *budget.Finding, all bool) string {
	if finding.Function != "" || len(finding.Steps) == 0 {
		return ""
	}
	steps := make([]string, len(finding.Steps))
	for i, step := range finding.Steps {
		switch label := finding.Labels[i]; {
		case step.Private:
			steps[i] = fmt.Sprintf("%s %d (private stack)", label, cmp.Or(step.Counted, step.Frame))
		case step.Counted != step.Frame:
			steps[i] = fmt.Sprintf("%s %d (%d before rounding)", label, step.Counted, step.Frame)
		default:
			steps[i] = fmt.Sprintf("%s %d", label, step.Counted)
		}
	}
	most := render.MostChainSteps
	if all {
		most = math.MaxInt
	}
	title := "Chain: "
	if first := finding.Steps[0]; first.Function != program.ID && !first.Private {
		title = "Chain of a callback that the program sets up: "
	}
	return title + phrase.Join(steps, words.Arrow, most) + "."
}

func conditionText(program *budget.Program) string {
	return "It is " + words.Sentence(program.Condition)
}
