package page

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

const (
	mostSites     = 24
	unknownTarget = "set by user space"
)

type tailCallsView struct {
	// InARow is the length of the longest run, and Kept what the heaviest keeps. Kept is empty if that is nothing.
	InARow, Kept string
	// Summary is set where no stack is kept, so that the sites are only detail.
	Summary string
	Run     string
	Sites   excerpt[siteRow]
}

type siteRow struct {
	In                  link
	Map, Targets, Place string
	Kept                model.Bytes
}

func newTailCallsView(o *object, program *model.Program) *tailCallsView {
	if len(program.TailCalls) == 0 {
		return nil
	}
	view := &tailCallsView{InARow: words.TailCallDepth(program)}
	run := lists.Map(program.TailCallRun, func(id model.FunctionID) string { return o.functionLink(id).Text })
	if len(run) > 1 {
		view.Run = strings.Join(words.FoldCycle(run), words.Arrow)
	}

	var sites []siteRow
	listed := map[siteRow]bool{}
	for _, site := range program.TailCalls {
		row := siteRow{
			In: o.functionLink(site.Function), Map: cmp.Or(site.Map, "unknown"), Targets: targetsText(o, site.TailCall),
			Place: place(site.Position), Kept: site.Kept,
		}
		// The inlined copies of a site would read the same.
		if !listed[row] {
			listed[row], sites = true, append(sites, row)
		}
	}
	view.Sites = excerptOf(sites, mostSites)

	if words.KeptBytes(program) > 0 {
		view.Kept = words.Kept(program)
	} else {
		view.Summary = "No stack is kept across its " + phrase.Quantity(len(sites), "tail call")
	}
	return view
}

func targetsText(o *object, call model.TailCall) string {
	var targets []string
	for _, target := range call.Targets {
		name := cmp.Or(o.functionLink(target.Program).Text, unknownTarget)
		if !call.Declared || !call.AnyIndex {
			name = fmt.Sprintf("[%d] %s", target.Index, name)
		}
		targets = append(targets, name)
	}
	text := phrase.Join(targets, ", ", 6)
	switch {
	case call.AnyIndex && call.Unresolved && text != "":
		return "any index: " + text + ", or one " + unknownTarget
	case call.AnyIndex:
		return "any index: " + cmp.Or(text, unknownTarget)
	case call.Unresolved:
		return cmp.Or(text, unknownTarget)
	default:
		return cmp.Or(text, "none")
	}
}
