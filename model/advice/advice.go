// Package advice says what to cut from a judged program, and how many bytes each change saves.
//
// It reads only the model, so it works as well on a saved report. Each function's frame is studied once:
// the techniques propose changes as edits to its variables, and laying the edited slots out again gives
// the saving of one change or of several together. Changes to the call graph depend on the chain, and are
// proposed for each program. For a rejected program, a search puts sets of changes before the verifier's
// rules until one passes. Spills are not edited one by one: a few patterns have a known cure, and of the rest
// the advice says that none is known.
//
// docs/advice.md describes the techniques.
//
// This package serves the bpfstack command, and may change in any release.
package advice

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/internal/chains"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/parallel"
	"github.com/bpfstack/bpfstack/model/verifier"
	"github.com/bpfstack/bpfstack/model/wording"
)

// Adviser advises the programs of one object, and keeps what they have in common.
type Adviser struct {
	object    *model.Object
	kernel    verifier.Kernel
	dialects  dialect.Set
	language  model.Language
	functions map[model.FunctionID]*model.Function
	frames    map[model.FunctionID]*frame
	packed    map[model.LayoutID]model.Layout
	trees     map[model.FunctionID]tree
	// uses is by layout, and filled when first needed.
	uses []structUse

	// waiting holds the programs that need a search, worst first. It and outcomes are filled when first needed.
	waiting  []*model.Program
	outcomes map[model.FunctionID]*outcome
	// work is what is left of [objectWork].
	work int
}

// New returns an adviser for an object that has been judged for the kernel.
func New(object *model.Object, kernel verifier.Kernel) *Adviser {
	return &Adviser{
		object: object, kernel: kernel, dialects: kernel.Dialects(), functions: object.FunctionsByID(),
		work: objectWork, language: object.Language(),
		frames: map[model.FunctionID]*frame{}, packed: map[model.LayoutID]model.Layout{},
		trees: map[model.FunctionID]tree{},
	}
}

// Add advises the wanted programs of a report that has been judged for the kernel. Nil wants all.
func Add(report *model.Report, kernel verifier.Kernel, wanted func(*model.Program) bool) {
	parallel.Each(len(report.Objects), func(i int) {
		object := &report.Objects[i]
		adviser := New(object, kernel.For(object))
		for j := range object.Programs {
			if program := &object.Programs[j]; wanted == nil || wanted(program) {
				adviser.Advise(program)
			}
		}
	})
}

// Advise sets the Advice and the Plan of one of the object's programs. The advice eases the chains that break
// a rule about frames or calls, or if none does, the one with the least margin. It does not depend on which
// other programs are advised.
func (a *Adviser) Advise(program *model.Program) {
	eased := program.Violations
	if !needsSearch(program) && !breaks(program, model.RuleRecursion) {
		eased = append(slices.Clip(eased), binding(program))
	}
	a.advise(program, eased)
}

// AdviseOnDepth is [Adviser.Advise] for a program whose depth is at fault, as under a budget.
// The advice eases the chains that break a rule, and the heaviest.
func (a *Adviser) AdviseOnDepth(program *model.Program) {
	a.advise(program, append(slices.Clip(program.Violations), heaviest(program)))
}

func heaviest(program *model.Program) model.Violation {
	return model.Violation{Rule: model.RuleCombinedStack, Chain: program.Chain}
}

// binding returns the rule and the chain that leave a program the least room, where none is broken.
func binding(program *model.Program) model.Violation {
	if program.MarginChain != nil {
		return model.Violation{Rule: program.MarginRule, Chain: *program.MarginChain}
	}
	if program.MarginRule == model.RuleTailCallStack {
		return model.Violation{Rule: program.MarginRule, Chain: program.Chain}
	}
	return heaviest(program)
}

// advise lists the changes that ease the chains, each with the rule that says which of its frames count.
func (a *Adviser) advise(program *model.Program, eased []model.Violation) {
	var changes []*change
	program.Plan = nil
	if len(program.Violations) > 0 {
		program.Plan, changes = a.plan(program)
	}
	tooHeavy := len(changes) > mostTrims || needsSearch(program) && !a.outcome(program).enough()
	for i, v := range eased {
		changes = append(changes, a.worthListing(program, v)...)
		if i < len(program.Violations) && (tooHeavy || v.Rule == model.RuleCallDepth) {
			changes = append(changes, a.bestSplit(program, v)...)
		}
	}
	if at := slices.IndexFunc(eased, isAboutBytes); at >= 0 {
		changes = a.lastResort(eased[at], changes)
	}

	type entry struct {
		edit     editID
		function model.FunctionID
	}
	distinct := lists.FirstOfEach(changes, func(c *change) entry {
		if c.callee != "" {
			return entry{edit: c.id()}
		}
		return entry{c.id(), c.Function}
	})
	slices.SortStableFunc(distinct, a.compareWorth)
	program.Advice = lists.Map(distinct, func(c *change) model.Advice { return c.Advice })
}

const (
	// mostTrims is the longest plan beside which no split by tail call is offered.
	mostTrims = 3
	// mostFlattened keeps a long chain from filling the list with one piece of advice for each call.
	mostFlattened = 3
)

// worthListing returns the changes that would ease a chain, less those that only a plan would resort to.
func (a *Adviser) worthListing(program *model.Program, v model.Violation) []*change {
	if !isAboutBytes(v) && v.Rule != model.RuleCallDepth {
		return nil
	}
	var changes []*change
	for _, step := range chains.Counted(v.Rule, v.Steps) {
		changes = append(changes, a.frame(step.Function).changesWithin(step.Frame)...)
	}
	flattened := a.flattenings(v, a.function)
	slices.SortStableFunc(flattened, largestFirst)
	if v.Rule == model.RuleCombinedStack {
		flattened = a.settleTies(program, flattened)
	}
	flattened = slices.DeleteFunc(flattened, isMinor)
	return append(slices.DeleteFunc(changes, isMinor), flattened[:min(len(flattened), mostFlattened)]...)
}

func isMinor(c *change) bool { return c.minor }

func isAboutBytes(v model.Violation) bool {
	return v.Rule == model.RuleCombinedStack || v.Rule == model.RuleTailCallStack || v.Rule == model.RuleFrameSize
}

func (a *Adviser) function(id model.FunctionID) *model.Function { return a.functions[id] }

// frame returns the study of a function's frame, with the changes that would shrink it.
func (a *Adviser) frame(id model.FunctionID) *frame {
	f := a.frames[id]
	if f != nil {
		return f
	}
	f = newFrame(a.functions[id], wording.TechniquesIn(a.language))
	a.frames[id] = f
	switch {
	case f.function == nil || !f.function.IsOwn():
	case a.language == model.LanguageBpftrace:
		a.trimScript(f)
	default:
		a.reorderMembers(f)
		// The prints and the tables come first, since the other techniques leave their variables alone.
		f.trimLogging()
		a.makeStatic(f)
		f.narrowScopes()
		f.readInPlace()
		a.moveToMaps(f)
		f.cureSpills()
	}
	return f
}
