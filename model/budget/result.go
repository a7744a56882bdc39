package budget

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/verifier"
	"github.com/bpfstack/bpfstack/model/waiver"
	"github.com/bpfstack/bpfstack/model/wording"
)

// Result is the outcome of a check. Its JSON encoding is the output of "check --format json".
type Result struct {
	Schema int `json:"schema"`
	// Passed says that no program failed, every input was read and no waiver is unmatched.
	Passed  bool     `json:"passed"`
	Kernels []string `json:"kernels"`
	// Cases holds each combination of configuration, architecture and kernel that was checked.
	Cases []Case `json:"cases"`
	// Programs has an entry for each program in each of its cases: by object, then program, then case.
	Programs   []Program          `json:"programs"`
	Unreadable []model.Unreadable `json:"unreadable"`
	// Skipped counts the programs that were not chosen, or that a saved report had left out.
	Skipped int `json:"skipped"`
	// SkippedVerdicts has the gravest of each of those over all cases, as far as it is known.
	SkippedVerdicts model.Verdicts `json:"skipped_verdicts,omitzero"`
	// NativeObjects is as in a [model.Report].
	NativeObjects int `json:"native_objects,omitempty"`
	// Vanished holds the programs of the baseline that the inputs lack.
	Vanished []Vanished `json:"vanished"`
	// Analyses says where the baseline's figures are of another analysis than the inputs'.
	Analyses diff.AnalysisChanges `json:"analyses"`
	// Outdated counts the checked programs whose own figures a saved report of another analysis gave.
	Outdated int `json:"outdated,omitempty"`
	// UnmatchedWaivers counts those that should have matched some finding, and did not.
	UnmatchedWaivers int `json:"unmatched_waivers,omitempty"`
	// WaiverRefused says that a waiver has the rule and the place of a violation, which it does not excuse.
	WaiverRefused bool `json:"-"`
}

// WorstFirst returns every entry: the gravest first, then by margin, then by depth.
func (r *Result) WorstFirst() []*Program {
	all := make([]*Program, len(r.Programs))
	for i := range all {
		all[i] = &r.Programs[i]
	}
	slices.SortStableFunc(all, func(a, b *Program) int {
		return cmp.Or(GravestFirst(a.Status, b.Status), cmp.Compare(a.Margin, b.Margin), cmp.Compare(b.Depth, a.Depth))
	})
	return all
}

// Vanished is a program of the baseline.
type Vanished struct {
	Object string           `json:"object"`
	ID     model.FunctionID `json:"id"`
	// Label is the name to show to people.
	Label string `json:"-"`
}

// Case is one way to load the programs.
type Case struct {
	Kernel string `json:"kernel"`
	// Releases, Arch and NoJIT are as in a [model.Report].
	Releases string `json:"releases,omitempty"`
	Arch     string `json:"arch,omitempty"`
	NoJIT    bool   `json:"no_jit,omitempty"`
	// Configuration names the values of the constants, where they have a name.
	Configuration string `json:"configuration,omitempty"`
}

// CaseOf returns the case that a report was judged in.
func CaseOf(report *model.Report, configuration string) Case {
	return Case{report.Kernel, report.Releases, report.Arch, report.NoJIT, configuration}
}

// Spelled returns the case for a heading, which has room for "6.1 and later".
func (c Case) Spelled() Case {
	c.Releases = verifier.Spell(c.Releases)
	return c
}

// String words the case to follow "on Linux", as in "6.12 on arm64 in configuration full".
func (c Case) String() string {
	text := cmp.Or(c.Releases, c.Kernel)
	if c.Arch != "" {
		text += " on " + c.Arch
	}
	if c.NoJIT {
		text += " without JIT"
	}
	if c.Configuration != "" {
		text += " in configuration " + c.Configuration
	}
	return text
}

// Status is how a program fared, or how grave a finding is.
type Status string

// The statuses.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
)

var gravity = map[Status]int{Warn: 1, Fail: 2}

// GravestFirst orders statuses.
func GravestFirst(a, b Status) int { return cmp.Compare(gravity[b], gravity[a]) }

// Program is one program in one [Case].
type Program struct {
	// Object is the object's path.
	Object string           `json:"object"`
	Name   string           `json:"name"`
	ID     model.FunctionID `json:"id"`
	// Label is the name to show to people.
	Label string `json:"-"`
	Case
	// Status is that of the gravest finding.
	Status Status      `json:"status"`
	Depth  model.Bytes `json:"depth"`
	// Unbounded says that Depth is a lower bound.
	Unbounded bool        `json:"unbounded"`
	Limit     model.Bytes `json:"limit"`
	// Margin is the fewest bytes of room under a kernel's rule or the budget, or minus the excess of the rule that is
	// most broken, which may also be that of growth.
	Margin     model.Bytes `json:"margin"`
	MarginRule model.Rule  `json:"margin_rule"`
	// DependsOn and Condition are as in a [model.Program].
	DependsOn []string `json:"depends_on"`
	Condition string   `json:"condition,omitempty"`
	// Max and Warn are the budgets that apply, and Baseline is the depth in the baseline. Each may be nil.
	Max      *model.Bytes `json:"max,omitempty"`
	Warn     *model.Bytes `json:"warn,omitempty"`
	Baseline *model.Bytes `json:"baseline,omitempty"`
	Findings []Finding    `json:"findings"`
	// Advice is what bears on the findings.
	Advice []model.Advice `json:"advice"`
	// Plan is nil unless the kernel rejects the program.
	Plan *model.Plan `json:"plan,omitempty"`

	// growth is the finding about that, or nil. It is kept since the baseline is judged only once for the case.
	growth *Finding
}

// Variant is one program of one object, in whatever cases.
type Variant struct {
	Object string
	ID     model.FunctionID
}

// Variant returns what the program has in common with its other cases.
func (p *Program) Variant() Variant { return Variant{p.Object, p.ID} }

// Finding is one reason for which a program fails or gets a warning, or a caution that is waived.
type Finding struct {
	Rule   model.Rule `json:"rule"`
	Status Status     `json:"status"`
	// Caution says that the kernel may or may not refuse, or that the program may or may not have grown.
	Caution bool `json:"caution,omitempty"`
	// Waived is the reason for which a caution passes. Waiver would excuse one that fails.
	Waived string         `json:"waived,omitempty"`
	Waiver *waiver.Waiver `json:"-"`
	// Bytes is the figure that the rule looks at, and Excess how much of it must go.
	Bytes   model.Bytes `json:"bytes"`
	Excess  model.Bytes `json:"excess"`
	Message string      `json:"message"`
	// Position is the line to annotate. Where none is known, it is the object itself, without a line.
	model.Position
	// For a rule about one access, Function and Position say where it is, and Subject names the variable.
	Function model.FunctionID `json:"function,omitempty"`
	Subject  string           `json:"subject,omitempty"`
	// Instruction, Path and Root are as in a [model.Violation]. FunctionLabel is the name to show to people.
	Instruction   *model.InstructionIndex `json:"instruction,omitempty"`
	Path          []model.Branch          `json:"path,omitempty"`
	Root          model.Root              `json:"-"`
	FunctionLabel string                  `json:"-"`
	model.Chain
	// Labels holds the name to show to people for each step of the chain.
	Labels []string `json:"-"`
	// Occupants are the largest in the frames that count towards Bytes, largest first.
	Occupants []Occupant `json:"occupants"`
	// Causes add up to the growth, for that rule.
	Causes []diff.Cause `json:"causes,omitempty"`

	// growth holds the operands of RuleGrowth and RuleBaseline.
	growth wording.Growth
}

// Occupant is something that takes stack on a finding's chain.
type Occupant struct {
	// Name is a variable's name, or a kind in brackets. The spills of one function are one occupant.
	Name     string           `json:"name"`
	Type     string           `json:"type,omitempty"`
	Size     model.Bytes      `json:"size"`
	Function model.FunctionID `json:"function"`
	// FunctionLabel is the name of Function to show to people.
	FunctionLabel string `json:"-"`
	model.Position

	spill bool
}
