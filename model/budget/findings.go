package budget

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

// assess looks at a program that has been judged for the case.
func (p *Policy) assess(c *candidate, in Case) Program {
	judged := c.program()
	program := Program{
		Object: c.object.Path, Name: judged.Name, ID: judged.ID, Label: c.function().Label(),
		Case: in, Status: Pass, Depth: judged.Depth, Unbounded: len(judged.Unknowns) > 0, Limit: judged.Limit,
		Margin: judged.Margin, MarginRule: judged.MarginRule,
		DependsOn: append([]string{}, judged.DependsOn...), Condition: judged.Condition,
		Max: c.max.bytes(judged.Limit), Warn: c.warn.bytes(judged.Limit), Baseline: c.baselineDepth(),
		Advice: []model.Advice{}, growth: p.growth(c),
	}
	if program.Max != nil {
		program.tighten(RuleMax, *program.Max-program.Depth)
	}
	program.Findings = p.findings(&program, c)
	for i, finding := range program.Findings {
		c.word(&program.Findings[i])
		if GravestFirst(finding.Status, program.Status) < 0 {
			program.Status = finding.Status
		}
		// Every unchanged program has the same room to grow, so that rule binds only where it is broken.
		if finding.Rule == RuleGrowth {
			program.tighten(RuleGrowth, -finding.Excess)
		}
	}
	return program
}

func (p *Program) tighten(rule model.Rule, margin model.Bytes) {
	if margin < p.Margin {
		p.Margin, p.MarginRule = margin, rule
	}
}

// findings yields those of the check's own rules without words.
func (p *Policy) findings(program *Program, c *candidate) []Finding {
	judged, findings := c.program(), []Finding{}
	for _, violation := range judged.Violations {
		findings = append(findings, findingOf(violation, Fail))
	}
	depth := judged.Depth
	add := func(f Finding) {
		f.Bytes, f.Chain, f.Occupants = depth, judged.Chain, []Occupant{}
		findings = append(findings, f)
	}
	switch {
	case program.Max != nil && depth > *program.Max:
		add(Finding{Rule: RuleMax, Status: Fail, Excess: depth - *program.Max})
	case program.Warn != nil && depth > *program.Warn && depth <= program.Limit:
		add(Finding{Rule: RuleWarn, Status: Warn, Excess: depth - *program.Warn})
	}
	if program.growth != nil {
		add(*program.growth)
	}
	isRecursion := func(f Finding) bool { return f.Rule == model.RuleRecursion }
	if program.Unbounded && !slices.ContainsFunc(findings, isRecursion) {
		add(Finding{Rule: RuleUnknown, Status: failIf(!p.allowsUnknown(c))})
	}
	for i := range judged.Cautions {
		findings = append(findings, p.caution(c, &judged.Cautions[i]))
	}
	return findings
}

func findingOf(v model.Violation, status Status) Finding {
	return Finding{
		Rule: v.Rule, Status: status, Bytes: v.Bytes, Excess: v.Excess, Message: v.Message,
		Position: v.Position, Function: v.Function, Subject: v.Subject, Chain: v.Chain, Occupants: []Occupant{},
		Instruction: v.Instruction, Path: slices.Clone(v.Path), Root: v.Root,
	}
}

func failIf(grave bool) Status {
	if grave {
		return Fail
	}
	return Warn
}

// word gives a finding its message, unless the kernel's rule came with one, and the names of its function and chain.
func (c *candidate) word(finding *Finding) {
	switch finding.Rule {
	case RuleMax, RuleWarn:
		finding.Message = wording.OverBudget(finding.Bytes, finding.Excess, finding.Rule == RuleWarn)
	case RuleGrowth, RuleBaseline:
		finding.Message = finding.growth.Message()
	case RuleUnknown:
		finding.Message = wording.NoBound(c.program())
	}
	if function := c.byID[finding.Function]; function != nil {
		finding.FunctionLabel = function.Label()
	}
	for _, step := range finding.Steps {
		finding.Labels = append(finding.Labels, c.byID[step.Function].Label())
	}
}
