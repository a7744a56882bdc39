package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// changedConstant is a load-time constant that the two sides of an object do not assume alike.
type changedConstant struct{ old, current model.Constant }

func changedConstants(before, after *model.Object) []changedConstant {
	olds := make(map[string]model.Constant, len(before.Constants))
	for _, old := range before.Constants {
		olds[old.Name] = old
	}
	var changed []changedConstant
	for _, current := range after.Constants {
		// A constant that only the new code reads is a part of the change in the code.
		old, shared := olds[current.Name]
		if shared && (old.Value != current.Value || old.Value == "" && old.Initial != current.Initial) {
			changed = append(changed, changedConstant{old, current})
		}
	}
	return changed
}

// movesFrames is false where only the object's own value changed, which the figures do not assume.
func (c changedConstant) movesFrames() bool { return c.old.Value != c.current.Value }

// mayBearOn is false where a side that leaves the constant open shows that the program does not depend on it.
func (c changedConstant) mayBearOn(before, after *model.Program) bool {
	name := c.current.Name
	return c.old.Value != "" && c.current.Value != "" ||
		slices.Contains(before.DependsOn, name) || slices.Contains(after.DependsOn, name)
}

// values returns what the figures assume on each side, or if that is the same, the object's own values.
func (c changedConstant) values() string {
	if !c.movesFrames() {
		return fmt.Sprintf("from %s to %s", cmp.Or(c.old.Initial, "none"), cmp.Or(c.current.Initial, "none"))
	}
	return fmt.Sprintf("from %s to %s", cmp.Or(c.old.Value, "any value"), cmp.Or(c.current.Value, "any value"))
}

// constantsOf returns those of an object's changed constants that may bear on a program that both sides have.
func constantsOf(before, after subject, changed []changedConstant) []changedConstant {
	if before.program == nil || after.program == nil {
		return nil
	}
	return lists.Filter(changed, func(c changedConstant) bool { return c.mayBearOn(before.program, after.program) })
}

// mostConstants is how many a message names.
const mostConstants = 6

// blameConstants puts the constants before the other causes. Where the code on both chains is the same, nothing else
// can have changed the depth, so they take its bytes. Several are one cause, since no report tells which of them did.
func blameConstants(causes []Cause, before, after subject, constants []changedConstant) []Cause {
	cause := func(subject, message string) Cause {
		return Cause{
			Kind: CauseConstant, Function: after.function.ID, Position: after.function.Position,
			Subject: subject, Message: message,
		}
	}
	var own []Cause
	var names, changes []string
	for _, constant := range constants {
		name := constant.current.Name
		if constant.movesFrames() {
			names, changes = append(names, name), append(changes, name+" changed "+constant.values())
		} else {
			own = append(own, cause(name, "the object's own value of "+name+" changed "+constant.values()))
		}
	}
	if names == nil {
		return slices.Concat(own, causes)
	}
	assumed := cause(names[0], "the constant "+changes[0])
	if len(names) > 1 {
		assumed = cause(strings.Join(names, ", "), "one or more constants: "+phrase.List(changes, mostConstants))
	}
	if isSameCode(before, after) {
		assumed.Bytes, causes = after.depth()-before.depth(), nil
	}
	return slices.Concat([]Cause{assumed}, own, causes)
}

// isSameCode goes by the length of each function and the sizes of its variables. A report holds no code to compare.
func isSameCode(before, after subject) bool {
	for _, step := range slices.Concat(before.steps, after.steps) {
		old, current := before.find(step.Function), after.find(step.Function)
		if old == nil || current == nil || old.Instructions == 0 || old.Instructions != current.Instructions {
			return false
		}
		was := before.side.ledger(old)
		for key, is := range after.side.ledger(current) {
			named := key.kind == model.KindVariable && is.largest != nil && was[key].largest != nil
			if named && is.largest.Size != was[key].largest.Size {
				return false
			}
		}
	}
	return true
}
