package report

import (
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/focus"
	"github.com/bpfstack/bpfstack/model/lists"
)

const mostReasons = 20

// selection is what a report's text may show. It goes into detail only of what is in focus.
type selection struct {
	ranking
	// programRows and functionRows hold the variants of each name, worst first.
	programRows  [][]rankedProgram
	functionRows [][]rankedFunction
	// Of reasons, the first toldReasons may be shown.
	reasons     []reason
	toldReasons int
	// advised holds the programs whose advice a shortened report may show. One of them is the deepest.
	advised []rankedProgram
	deepest *model.Program
	// detailed holds the objects whose slots and source lines may be shown.
	detailed map[*model.Object]bool
	// small says that the report might be shown whole, so all of it is detailed and advised.
	small bool
}

func selectFrom(report *model.Report, options render.Options) selection {
	inFocus := focus.Of(report, nil, options.All)
	s := selection{
		ranking: rank(report.Objects), deepest: inFocus.Deepest, detailed: inFocus.Objects, small: inFocus.Whole,
	}
	slices.SortStableFunc(s.programs, func(a, b rankedProgram) int { return focus.WorstFirst(a.Program, b.Program) })
	s.programRows = render.Rows(s.programs, options, func(p rankedProgram) model.FunctionID { return p.ID })
	s.functionRows = render.Rows(s.functions, options, func(f rankedFunction) model.FunctionID { return f.ID })
	s.reasons = s.reasonsOf(options)
	s.toldReasons = len(s.reasons)
	if !s.small {
		s.toldReasons = lists.Leading(s.reasons[:min(len(s.reasons), mostReasons)], func(r reason) bool {
			return r.violation == nil || s.detailed[r.programs[0].object.Object]
		})
	}
	for _, leader := range inFocus.Leaders {
		at := slices.IndexFunc(s.programs, func(p rankedProgram) bool { return p.Program == leader })
		s.advised = append(s.advised, s.programs[at])
	}
	return s
}
