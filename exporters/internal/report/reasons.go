package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/wording"
)

// reasonKind orders the reasons.
type reasonKind int

const (
	violationReason reasonKind = iota
	unknownReason
	cautionReason
	conditionReason
)

// reason is something that qualifies the verdict of some programs. It is told as the first and worst of them has it.
type reason struct {
	kind     reasonKind
	programs []rankedProgram
	// violation is the first program's, for a violation or a caution.
	violation *model.Violation
	// positions are those of the accesses that have this cause.
	positions []model.Position
}

// reasonKey is equal for what is told once: the variants that break one rule, or all who share a fault.
type reasonKey struct {
	kind     reasonKind
	rule     model.Rule
	subject  string
	function model.FunctionID
	unknown  model.UnknownKind
	cause    words.FindingKey
	// nth tells apart what one program has several of.
	nth int
}

func keyOfViolation(kind reasonKind, program rankedProgram, v *model.Violation) reasonKey {
	return reasonKey{kind: kind, rule: v.Rule, subject: string(program.ID), function: v.Function}
}

// reasonsOf knows the cause of a fault only in a detailed object, since the others lack names and lines.
// A variant in one of those is taken to have the causes of the last that was detailed.
func (s *selection) reasonsOf(options render.Options) []reason {
	var reasons []reason
	places, causes := map[reasonKey]int{}, map[reasonKey]reasonKey{}
	for _, program := range s.programs {
		own := map[reasonKey]int{}
		add := func(key reasonKey, violation *model.Violation) {
			own[key]++
			key.nth = own[key]
			detailed := violation != nil && violation.Function != "" && s.detailed[program.object.Object]
			if detailed {
				causes[key] = reasonKey{kind: key.kind, cause: words.KeyOfFinding(*violation)}
			}
			key = cmp.Or(causes[key], key)
			if _, known := places[key]; !known || options.All {
				places[key] = len(reasons)
				reasons = append(reasons, reason{kind: key.kind, violation: violation})
			}
			r := &reasons[places[key]]
			if len(r.programs) == 0 || r.programs[len(r.programs)-1].Program != program.Program {
				r.programs = append(r.programs, program)
			}
			if detailed {
				r.positions = append(r.positions, violation.Position)
			}
		}
		for i := range program.Violations {
			add(keyOfViolation(violationReason, program, &program.Violations[i]), &program.Violations[i])
		}
		if program.unbounded() {
			key := reasonKey{kind: unknownReason, subject: string(program.ID)}
			// A large report tells each kind once.
			if u := program.Unknowns[0]; !s.small && u.Kind != 0 && u.Kind != model.UnknownRecursion {
				key.subject, key.unknown = u.Releases, u.Kind
			}
			add(key, nil)
		}
		if program.Condition != "" {
			key := reasonKey{kind: conditionReason, subject: string(program.ID)}
			if _, known := causes[key]; !known {
				causes[key] = reasonKey{kind: conditionReason, subject: program.Condition}
			}
			add(causes[key], nil)
		}
		for i := range program.Cautions {
			if caution := &program.Cautions[i]; caution.Waived == "" || options.All {
				add(keyOfViolation(cautionReason, program, caution), caution)
			}
		}
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(a.urgency(), b.urgency()) })
	return reasons
}

// urgency keeps the condition under which a program is rejected with its violations.
func (r reason) urgency() reasonKind {
	if r.kind == conditionReason && r.programs[0].Verdict == model.Rejected {
		return violationReason
	}
	return r.kind
}

func (v *view) addReasons(reasons []reason) {
	for i, reason := range reasons {
		tone := table.Plain
		if reason.kind == unknownReason || reason.kind == cautionReason {
			tone = table.Warning
		}
		v.Item(tone, v.reasonText(reason))
		// Rules that one chain breaks come together, and it is given after the last.
		steps := reason.steps()
		if len(steps) > 0 && (i == len(reasons)-1 || !slices.Equal(steps, reasons[i+1].steps())) {
			v.Item(table.Plain, "Chain: "+v.countedSteps(reason.programs[0], steps)+".")
		}
	}
}

// steps leaves out the way to one access, since the message says where that is.
func (r reason) steps() []model.Step {
	if r.violation == nil || r.violation.Function != "" {
		return nil
	}
	return r.violation.Steps
}

// message is that of the violation or caution, with its evidence.
func (r reason) message() string {
	v := r.violation
	if v.Function == "" {
		return v.Message + wording.Waived(v)
	}
	label := r.programs[0].object.function(v.Function).Label()
	evidence := wording.Evidence(label, v.Instruction, v.Line, v.Path)
	return v.Message + evidence + words.AlsoAt(r.positions) + wording.Waived(v)
}

func (v *view) reasonText(reason reason) string {
	program, violation := reason.programs[0], reason.violation
	text := v.qualified(program.label, program.object)
	switch reason.kind {
	case violationReason:
		text += fmt.Sprintf(" breaks %s. %s", violation.Rule, reason.message())
	case unknownReason:
		text += fmt.Sprintf(" takes at least %d bytes, and may take more: %s.",
			program.Depth, wording.Reasons(program.Unknowns, v.unknownsEach()))
	case conditionReason:
		text += ": " + words.Sentence(program.Condition)
	case cautionReason:
		text += fmt.Sprintf(" has a caution, %s. %s", violation.Rule, reason.message())
	}
	return text + v.likewise(reason.programs)
}

// unknownsEach is how many reasons for a lower bound are given for one program or function.
func (v *view) unknownsEach() int {
	if v.shortened {
		return 2
	}
	return v.items
}

func (v *view) countedSteps(program rankedProgram, steps []model.Step) string {
	texts := lists.Map(steps, func(step model.Step) string {
		return fmt.Sprintf("%s %d", program.object.function(step.Function).Label(), step.Counted)
	})
	return phrase.Join(texts, words.Arrow, max(v.items, render.MostChainSteps))
}

// likewise names the programs after the first.
func (v *view) likewise(programs []rankedProgram) string {
	if len(programs) == 1 {
		return ""
	}
	var others []string
	for i, row := range render.Rows(programs, v.options, func(p rankedProgram) model.FunctionID { return p.ID }) {
		switch {
		case i == 0 && len(row) > 1:
			others = append(others, phrase.Quantity(len(row)-1, "more variant"))
		case i > 0 && len(row) > 1:
			others = append(others, fmt.Sprintf("%s (%d variants)", row[0].label, len(row)))
		case i > 0:
			others = append(others, row[0].label)
		}
	}
	return " Likewise " + phrase.List(others, v.items) + "."
}

// addOtherReasons tells what had no room before the advice.
func (v *view) addOtherReasons(told int) {
	rest := v.reasons[told:]
	if len(rest) == 0 {
		return
	}
	v.Heading("More about the verdicts")
	v.fit(lastCautionLine, v.toldReasons-told, func(shown int) {
		v.addReasons(rest[:shown])
		format := "%s"
		if cautions := lists.Count(rest[shown:], func(r reason) bool { return r.kind == cautionReason }); cautions > 0 {
			format += " (" + phrase.Quantity(cautions, "caution") + ")"
		}
		v.leftOut(format, len(rest)-shown, "remark")
	})
}
