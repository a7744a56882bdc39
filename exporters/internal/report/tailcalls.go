package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// tailCallSite is a site, and the others of its function that read the same.
type tailCallSite struct {
	function rankedFunction
	call     *model.TailCall
	copies   int
}

// addTailCalls shows each program's heaviest run, and then each site once, however many programs reach it.
func (v *view) addTailCalls() {
	total, unresolved := 0, 0
	for _, function := range v.functions {
		total += len(function.TailCalls)
		unresolved += lists.Count(function.TailCalls, func(call model.TailCall) bool { return call.Unresolved })
	}
	if total == 0 {
		return
	}
	if !v.options.All && !slices.ContainsFunc(v.programs, keepsStack) {
		facts := words.Join(", ", phrase.Quantity(total, "site"), words.Tally(unresolved, "with unknown targets"))
		if slices.ContainsFunc(v.programs, func(p rankedProgram) bool { return p.TailCallCycle }) {
			facts += ", some in a cycle"
		}
		v.Paragraph(table.Plain, "No stack is kept across tail calls ("+facts+"). --all lists them.")
		return
	}

	v.Heading("Tail calls")
	runs := v.heaviestRuns()
	v.fit(lastTailCallLine-3, len(runs), func(shown int) {
		v.Table(v.runTable(runs[:shown]))
		v.leftOut("the runs of %s", len(runs)-shown, "program")
	})
	sites := v.tailCallSites()
	v.fit(v.share(lastTailCallLine), len(sites), func(shown int) {
		v.Table(v.siteTable(sites[:shown]))
		left := total
		for _, site := range sites[:shown] {
			left -= site.copies
		}
		v.leftOut("%s", left, "site")
	})
}

func keepsStack(program rankedProgram) bool { return words.KeptBytes(program.Program) > 0 }

// heaviestRuns returns the variant of each program that keeps most, and the heaviest of those first.
func (v *view) heaviestRuns() []rankedProgram {
	lighter := func(a, b rankedProgram) int {
		return cmp.Or(cmp.Compare(words.KeptBytes(a.Program), words.KeptBytes(b.Program)),
			cmp.Compare(len(a.TailCallRun), len(b.TailCallRun)))
	}
	var runs []rankedProgram
	for _, row := range v.programRows {
		if program := slices.MaxFunc(row, lighter); len(program.TailCallRun) > 0 || keepsStack(program) {
			runs = append(runs, program)
		}
	}
	slices.SortStableFunc(runs, func(a, b rankedProgram) int { return lighter(b, a) })
	return runs
}

func (v *view) runTable(programs []rankedProgram) *table.Table {
	rows := table.New(table.Left("Program"), table.Left("Object").Optional(),
		table.Left("Tail-call depth"), table.Right("Bytes kept"), table.Left("Run that keeps most").Optional())
	for _, program := range programs {
		run := words.FoldCycle(program.object.labels(program.TailCallRun))
		rows.Add(table.Text(program.label), v.objectCell(program.object),
			table.Text(words.TailCallDepth(program.Program)), table.Text(words.Kept(program.Program)),
			table.Text(phrase.Join(run, words.Arrow, v.items)))
	}
	return rows
}

func (v *view) tailCallSites() []tailCallSite {
	var sites []tailCallSite
	for _, row := range v.functionRows {
		function := row[0]
		if !v.detailed[function.object.Object] {
			continue
		}
		for i := range function.TailCalls {
			if call := &function.TailCalls[i]; i > 0 && words.SameJump(call, &function.TailCalls[i-1]) {
				sites[len(sites)-1].copies++
			} else {
				sites = append(sites, tailCallSite{function, call, 1})
			}
		}
	}
	return sites
}

func (v *view) siteTable(sites []tailCallSite) *table.Table {
	rows := table.New(table.Left("Tail call in"), table.Left("Object").Optional(),
		table.Left("At").Optional(), table.Left("Map"), table.Left("Targets"), table.Left("For").Optional())
	for _, site := range sites {
		object, call := site.function.object, site.call
		rows.Add(table.Text(site.function.Label()), v.objectCell(object), table.Text(v.sources.At(call.Position)),
			table.Text(cmp.Or(call.Map, "unknown")), table.Text(v.tailTargets(object, call)),
			table.Text(phrase.Join(object.labels(call.Only), ", ", v.items)))
	}
	return rows
}

func (v *view) tailTargets(object *indexedObject, call *model.TailCall) string {
	const unresolved = "unknown (set by user space)"
	targets := make([]string, len(call.Targets))
	for i, target := range call.Targets[:min(len(targets), v.items)] {
		targets[i] = unresolved
		if target.Program != "" {
			targets[i] = object.function(target.Program).Label()
		}
		if !call.Declared || !call.AnyIndex {
			targets[i] = fmt.Sprintf("%d: %s", target.Index, targets[i])
		}
	}
	open := slices.ContainsFunc(call.Targets, func(target model.TailTarget) bool { return target.Program == "" })
	text := phrase.Join(targets, ", ", v.items)
	switch {
	case text == "" && !call.Unresolved:
		return "none"
	case text == "":
		return unresolved
	case call.Unresolved && !open:
		return text + ", others " + unresolved
	}
	return text
}
