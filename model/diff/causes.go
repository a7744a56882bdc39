package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// explain returns causes that add up to the change in depth, largest first.
func explain(before, after subject) []Cause {
	causes := []Cause{}
	steps := slices.Concat(after.steps, before.steps)
	for _, step := range lists.FirstOfEach(steps, func(step model.Step) model.FunctionID { return step.Function }) {
		was, is := before.part(step.Function), after.part(step.Function)
		own := slices.DeleteFunc(explainFunction(was, is), func(cause Cause) bool { return cause.Bytes == 0 })
		// Two causes are merged later, in words that keep both.
		if len(own) > 2 && was.counted() && was.step.Counted == is.step.Counted {
			own = []Cause{cancelledFrame(was, is)}
		}
		causes = append(causes, own...)
	}
	return largestFirst(causes)
}

func largestFirst(causes []Cause) []Cause {
	slices.SortStableFunc(causes, func(a, b Cause) int {
		return cmp.Compare(max(b.Bytes, -b.Bytes), max(a.Bytes, -a.Bytes))
	})
	return causes
}

// part is what one function is to one side's worst chain.
type part struct {
	side *side
	// function is nil if the side lacks it.
	function *model.Function
	// step is zero if the function is not on the chain.
	step model.Step
	// site is where the step before calls the function.
	site model.Position
}

func (s subject) part(id model.FunctionID) part {
	p := part{side: s.side, function: s.find(id)}
	at := slices.IndexFunc(s.steps, func(step model.Step) bool { return step.Function == id })
	if at < 0 {
		return p
	}
	p.step, p.site = s.steps[at], p.function.Position
	if at > 0 {
		if call := callTo(s.find(s.steps[at-1].Function), id); call != nil {
			p.site = call.Position
		}
	}
	return p
}

func (p part) onChain() bool { return p.step.Function != "" }

// counted reports whether the frame is part of the depth, which one on a private stack is not.
func (p part) counted() bool { return p.onChain() && (!p.step.Private || p.step.Counted > 0) }

func (p part) dead() model.Bytes { return p.function.LeastFrame() - p.step.Frame }

// cause returns one that lies at the function itself.
func (p part) cause(kind CauseKind, bytes model.Bytes, message string) Cause {
	return Cause{Kind: kind, Function: p.function.ID, Bytes: bytes, Position: p.function.Position, Message: message}
}

func explainFunction(before, after part) []Cause {
	if !before.counted() && !after.counted() {
		return nil
	}
	// A function may join the chain because it grew, so its own changes count either way.
	var causes []Cause
	rest := after.step.Counted - before.step.Counted
	if before.function != nil && after.function != nil {
		causes = explainFrame(before, after)
		rest -= after.function.LeastFrame() - before.function.LeastFrame()
	}
	switch {
	case !before.counted():
		return append(causes,
			after.moved(rest, "joined the chain", before.step.Private, "is no longer on a private stack"))
	case !after.counted():
		return append(causes, before.moved(rest, "left the chain", after.step.Private, "moved to a private stack"))
	}
	label := after.function.Label()
	// A step is lighter than its function where the constants that make the chain heaviest leave some code dead.
	if dead := after.dead() - before.dead(); dead != 0 {
		rest += dead
		causes = append(causes, after.cause(CauseConstant, -dead,
			fmt.Sprintf("what constants leave unused of %s %s", label, trend(before.dead(), after.dead()))))
	}
	rounding := fmt.Sprintf("rounding in %s: %d counts as %d, where %d counted as %d",
		label, after.step.Frame, after.step.Counted, before.step.Frame, before.step.Counted)
	return append(causes, after.cause(CauseRounding, rest, rounding))
}

// moved is the cause for a function that is counted on one side only, which is p's.
func (p part) moved(bytes model.Bytes, how string, private bool, howIfPrivate string) Cause {
	if private {
		how = howIfPrivate
	}
	message := p.function.Label() + " " + how
	l := p.side.ledger(p.function)
	var largest account
	for _, key := range accounts(l) {
		if key.kind == model.KindVariable && l[key].bytes > l[largest].bytes {
			largest = key
		}
	}
	if largest.subject != "" {
		message += fmt.Sprintf(" (largest variable: %s, %d bytes)", largest.subject, l[largest].bytes)
	}
	cause := p.cause(CauseCall, bytes, message)
	cause.Subject, cause.Position = p.function.Label(), p.site
	return cause
}

// lacksNames reports whether the function's variables may be passing for something else.
// An object always warns of missing debug info.
func (p part) lacksNames() bool {
	if p.function.LeastFrame() == 0 {
		return false
	}
	for key := range p.side.ledger(p.function) {
		if key.kind == model.KindVariable && key.subject != "" {
			return false
		}
	}
	return len(p.side.Warnings) > 0 || len(p.function.Slots) == 0
}

// explainBlindly takes a frame as a whole, since slots with names cannot be matched to slots without.
func explainBlindly(before, after part) []Cause {
	from, to := before.function.LeastFrame(), after.function.LeastFrame()
	if from == to {
		return nil
	}
	nameless := "new"
	if before.lacksNames() {
		nameless = "old"
	}
	message := fmt.Sprintf("the frame of %s %s (the %s side has no names to compare)",
		after.function.Label(), trend(from, to), nameless)
	return []Cause{after.cause(CauseKind(model.KindUnknown), to-from, message)}
}

// explainFrame returns causes that add up to the change in a frame that both sides have.
func explainFrame(was, is part) []Cause {
	if was.lacksNames() != is.lacksNames() && min(was.function.LeastFrame(), is.function.LeastFrame()) > 0 {
		return explainBlindly(was, is)
	}
	function, before, after := is.function, was.side.ledger(was.function), is.side.ledger(is.function)
	changes := netChanges(before, after)
	var causes []Cause
	for _, key := range accounts(before, after) {
		if changes[key] == 0 {
			continue
		}
		old, current := before[key], after[key]
		cause := is.cause(CauseKind(key.kind), changes[key], describe(key, old, current, function.Label()))
		cause.Subject = key.subject
		if occupant := cmp.Or(current.largest, old.largest); key.subject != "" && occupant.File != "" {
			cause.Position = occupant.Position
		}
		if key.kind == model.KindSpill {
			pointAtSpills(&cause, was.function, function)
		}
		causes = append(causes, cause)
	}
	return causes
}

func trend(from, to model.Bytes) string {
	verb := "grew"
	if to < from {
		verb = "shrank"
	}
	return fmt.Sprintf("%s from %d to %d bytes", verb, from, to)
}

func describe(key account, old, current balance, function string) string {
	if current.largest != nil && current.largest.Purpose.Role != "" {
		return fmt.Sprintf("%s in %s %s; the largest is %s", key.plural(), function, trend(old.bytes, current.bytes),
			current.largest.TypedPurpose())
	} else if key.kind != model.KindVariable || key.subject == "" {
		return fmt.Sprintf("%s in %s %s", key.plural(), function, trend(old.bytes, current.bytes))
	}
	name := key.subject + " in " + function
	if key.scope != "" {
		name = fmt.Sprintf("%s in %s (inlined into %s)", key.subject, key.scope, function)
	}
	switch {
	case old.largest == nil:
		return name + " appeared"
	case current.largest == nil:
		return name + " is gone"
	case old.largest.Size != current.largest.Size:
		return name + " " + trend(old.largest.Size, current.largest.Size)
	case old.bytes == 0:
		return name + " now needs a slot of its own"
	case current.bytes == 0:
		return name + " now adds nothing to the frame"
	}
	return "the bytes held for " + name + " " + trend(old.bytes, current.bytes)
}

// plural names an account that is not one variable.
func (a account) plural() string {
	if a.subject != "" {
		return "temporaries for " + a.subject
	}
	return map[model.Kind]string{
		model.KindVariable:  "unnamed variables",
		model.KindSpill:     "spills",
		model.KindTemporary: "temporaries",
		model.KindPadding:   "padding",
		model.KindUnknown:   "unexplained stack",
	}[a.kind]
}
