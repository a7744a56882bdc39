package page

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

type overview struct {
	Title string
	// Narrowed says what the report omits, if anything.
	Narrowed string
	Omitted  *model.Omitted
	// These count the omitted programs too.
	Total int
	model.Verdicts
	Cautioned words.Cautioned
	// Elsewhere counts the programs that are shown and fare worse on another kernel, by their verdict there.
	Elsewhere model.Verdicts
	// Deepest is the depth of the deepest program, and DeepestOf is that program.
	Deepest   string
	DeepestOf link
	Notices   []notice
	// Programs and Functions hold the rows of each family.
	Programs      [][]programRow
	Functions     [][]functionRow
	ProgramTicks  []rulerTick
	FunctionTicks []rulerTick
	ProgramKinds  []model.Kind
	FunctionKinds []model.Kind
	HasPeaks      bool
}

// listed is what the rows of programs and of functions share.
type listed struct {
	Link   link
	Object string
	// Variants sums up the family, in the row of its worst.
	Variants variantsSummary
	Bar      bar
}

type programRow struct {
	*model.Program
	listed
	// Via is the rest of the chain that the bar shows.
	Via          string
	Verdicts     []verdictGroup
	CautionRules words.CautionRules
	Severity     int
}

type functionRow struct {
	*model.Function
	listed
}

func newOverview(report *model.Report, objects []*object, programs, functions []family) overview {
	view := overview{
		Title: title(report), Narrowed: words.Omitted(report.Omitted), Omitted: &report.Omitted,
		Notices: notices(report, objects),
	}
	view.addPrograms(programs)
	view.addFunctions(functions)
	return view
}

func (v *overview) addPrograms(families []family) {
	var depth, limit model.Bytes
	v.Total, v.Verdicts = v.Omitted.Programs, v.Omitted.Verdicts
	for i, s := range slices.Concat(families...) {
		if i == 0 || s.program.Depth > depth {
			depth, v.Deepest, v.DeepestOf = s.program.Depth, words.Depth(s.program), s.object.programLink(s.program.ID)
		}
		limit = max(limit, s.program.Limit)
		v.Total++
		v.Count(s.program.Verdict)
		if worst := worstVerdict(s.program); worst != s.program.Verdict {
			v.Elsewhere.Count(worst)
		}
		_, cautions := findingsAnywhere(s.program)
		v.Cautioned.Add(cautions)
	}
	// One huge program must not flatten all the others.
	scale := chainRuler(min(depth, 2*limit), limit)
	v.ProgramTicks = scale.ticks(limit)

	var all []piece
	for _, members := range families {
		var rows []programRow
		for _, s := range members {
			chain := ruledChains(s.program)[0]
			var pieces []piece
			var drawn bar
			if chain.countsFrames() {
				pieces = []piece{{kind: kindFrame, size: 1}}
				drawn = scale.frameBar(0, chain.frames, chain.mostFrames, chain.limit)
			} else {
				for _, step := range chain.steps {
					pieces = append(pieces, s.object.stepPieces(step)...)
				}
				drawn = scale.kindBar(pieces, chain.limit)
			}
			all, rows = append(all, byKind(pieces)...), append(rows, newProgramRow(s, chain.steps, drawn))
		}
		rows[0].Variants = members.summary()
		v.Programs = append(v.Programs, rows)
	}
	v.ProgramKinds = kindsOf(all)
}

func newProgramRow(s *subject, chain []model.Step, drawn bar) programRow {
	o, program := s.object, s.program
	violations, cautions := findingsAnywhere(program)
	row := programRow{
		Program: program, listed: listed{Link: o.programLink(program.ID), Object: o.Label, Bar: drawn},
		Verdicts: verdictGroups(program), CautionRules: words.RulesOfCautions(cautions),
		Severity: severity(worstVerdict(program)),
	}
	worst := &row.Verdicts[0]
	worst.Rules = rulesOf(violations)
	if len(worst.Rules) == 0 && program.Margin < program.Headroom {
		worst.Rules = []model.Rule{program.MarginRule}
	}
	var callees []string
	for i, step := range chain {
		if i > 0 || step.Function != program.ID {
			callees = append(callees, o.functionLink(step.Function).Text)
		}
	}
	row.Via = strings.Join(callees, words.Arrow)
	return row
}

func rulesOf(violations []model.Violation) []model.Rule {
	var rules []model.Rule
	for _, violation := range violations {
		rules = lists.AppendNew(rules, violation.Rule)
	}
	return rules
}

// addFunctions lists the functions that are not programs, whose rows lead to their own.
func (v *overview) addFunctions(families []family) {
	var others []family
	var largest model.Bytes
	for _, members := range families {
		members = lists.Filter(members, func(s *subject) bool { return s.object.programs[s.id] == nil })
		if len(members) > 0 {
			others, largest = append(others, members), max(largest, members[0].function.LeastFrame())
		}
	}
	scale := chainRuler(largest, 0)
	var all []piece
	for _, members := range others {
		var rows []functionRow
		for _, s := range members {
			pieces := byKind(framePieces(s.function))
			all = append(all, pieces...)
			v.HasPeaks = v.HasPeaks || s.function.Peak != nil
			row := listed{Link: s.object.functionLink(s.id), Object: s.object.Label, Bar: scale.kindBar(pieces, 0)}
			rows = append(rows, functionRow{s.function, row})
		}
		rows[0].Variants = members.summary()
		v.Functions = append(v.Functions, rows)
	}
	v.FunctionTicks, v.FunctionKinds = scale.ticks(0), kindsOf(all)
}

// variantsSummary has all that folding a family would otherwise hide.
type variantsSummary struct {
	Fragment string
	// Text is empty where there is only one.
	Text string
	// Cautioned counts the variants that have cautions, which are under CautionRules.
	Cautioned    words.Cautioned
	CautionRules words.CautionRules
}

func (f family) summary() variantsSummary {
	summary := variantsSummary{Fragment: f[0].familyFragment()}
	if len(f) == 1 {
		return summary
	}
	var sizes []model.Bytes
	var verdicts model.Verdicts
	var cautions []model.Violation
	unbounded := false
	for _, s := range f {
		if s.program == nil {
			sizes, unbounded = append(sizes, s.function.LeastFrame()), unbounded || s.function.Unbounded()
			continue
		}
		sizes, unbounded = append(sizes, s.program.Depth), unbounded || len(s.program.Unknowns) > 0
		verdicts.Count(worstVerdict(s.program))
		_, own := findingsAnywhere(s.program)
		summary.Cautioned.Add(own)
		cautions = append(cautions, own...)
	}
	extent := words.Range(slices.Min(sizes), slices.Max(sizes), unbounded)
	summary.Text = words.Join(", ", fmt.Sprintf("%d variants, %s bytes", len(f), extent),
		words.Tally(verdicts.Rejected, "rejected"), words.Tally(verdicts.Unknown, "unknown"))
	summary.CautionRules = words.RulesOfCautions(cautions)
	return summary
}
