package page

import (
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

type programView struct {
	*model.Program
	Heading  heading
	Function link
	Position model.Position
	Verdicts []verdictGroup
	// Excess is set if the margin is negative, and else Breach may name a broken rule that is not about bytes.
	Excess            string
	Breach            model.Rule
	Broken, Cautioned []finding
	// Assumed words the settings, if they fix any constant.
	Assumed   string
	Constants excerpt[model.Constant]
	Chains    []chainView
	Advised   []adviceRow
	Graph     *graph
	// Jumps is nil for a program without tail calls.
	Jumps   *tailCallsView
	Treemap []*treeNode
	// TreemapTotal is the sum of its tiles.
	TreemapTotal model.Bytes
}

// finding is a violation or a caution.
type finding struct {
	model.Violation
	// Links leads to the chain, or to the function that has the access.
	Links []link
	// Kernels names those that have it, where the first has not.
	Kernels   []string
	elsewhere bool
}

const mostConstants = 32

func newProgramView(s *subject) programView {
	o, program := s.object, s.program
	chains := ruledChains(program)
	view := programView{
		Program: program, Heading: s.heading(), Function: o.functionLink(program.ID),
		Verdicts: verdictGroups(program), Constants: excerptOf(o.constantsOf(program), mostConstants),
		Broken:    o.findingsOf(program, func(p *model.Program) []model.Violation { return p.Violations }),
		Cautioned: o.findingsOf(program, func(p *model.Program) []model.Violation { return p.Cautions }),
		Advised:   adviceRows(o, program), Graph: newGraph(o, program, chains[0].steps),
		Jumps: newTailCallsView(o, program), Treemap: newTreemap(o, chains[0].steps), TreemapTotal: chains[0].weight(),
		Assumed: o.assumed(),
	}
	if function := o.functions[program.ID]; function != nil {
		view.Position = function.Position
	}
	if margin := program.Margin; margin < 0 {
		view.Excess = words.Figure(-margin, len(program.Unknowns) > 0)
	} else if len(program.Violations) > 0 {
		view.Breach = program.Violations[0].Rule
	}
	for _, chain := range chains {
		view.Chains = append(view.Chains, newChainView(o, program, chain))
	}
	return view
}

// constantsOf returns those that the figures depend on, and then those that are fixed, the most telling first.
func (o *object) constantsOf(program *model.Program) []model.Constant {
	var open, named, fixed, zero []model.Constant
	for _, c := range o.Constants {
		switch {
		case slices.Contains(program.DependsOn, c.Name):
			open = append(open, c)
		case c.Value == "":
		case slices.ContainsFunc(o.Settings.Set, func(s model.Setting) bool { return s.Name == c.Name }):
			named = append(named, c)
		case c.Value != "0":
			fixed = append(fixed, c)
		default:
			zero = append(zero, c)
		}
	}
	return slices.Concat(open, named, fixed, zero)
}

func (o *object) newFinding(violation model.Violation) finding {
	if violation.Function != "" {
		return finding{Violation: violation, Links: []link{o.functionLink(violation.Function)}}
	}
	linkTo := func(step model.Step) link { return o.functionLink(step.Function) }
	return finding{Violation: violation, Links: lists.Map(violation.Steps, linkTo)}
}

func marginText(program *model.Program) string {
	room := minus(model.Offset(program.Margin))
	if len(program.Unknowns) > 0 {
		return "≤" + room
	}
	return room
}
