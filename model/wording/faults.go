package wording

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/place"
)

// faultSentences has a row for each rule about one access.
var faultSentences = map[model.Rule]func(Fault) string{
	model.RuleMisalignedAccess:   Fault.misaligned,
	model.RuleOutOfBounds:        Fault.outOfBounds,
	model.RuleUninitializedRead:  Fault.unwritten,
	model.RuleStackAddress:       Fault.stackAddress,
	model.RuleEmptyBuffer:        Fault.emptyBuffer,
	model.RuleVariableOffset:     Fault.variableOffset,
	model.RuleTailCallInCallback: Fault.tailCallInCallback,
	model.RuleRelocatedAccess:    Fault.relocated,
}

// Fault is a fault with the places that it is about.
type Fault struct {
	*model.Fault
	// Places hold the unwritten bytes, or else those that the access starts at. There is at least one.
	Places []place.Place
	// Observed says that the fault was seen on one path, so that nothing is known of the others.
	Observed bool
	// Privileged says that the program's type cannot be loaded without CAP_PERFMON.
	Privileged bool

	object *model.Object
}

// Resolve finds the bytes that a fault is about.
func Resolve(object *model.Object, fault *model.Fault) Fault {
	f := Fault{Fault: fault, object: object}
	resolve := func(offset model.Offset, size model.Bytes) []place.Place {
		bytes := model.Extent{Offset: offset, Size: max(size, 1)}
		return place.Resolve(object, function(object, fault.Owner), bytes, fault.OwnerInstruction)
	}
	switch {
	case fault.Rule == model.RuleTailCallInCallback, fault.Cause == model.CauseAbsent:
		f.Places = []place.Place{{}}
	case fault.Rule == model.RuleStackAddress, fault.Rule == model.RuleEmptyBuffer,
		fault.Rule == model.RuleRelocatedAccess, fault.Relocation.Gives != "":
		f.Places = widened(resolve(fault.Anchor, 1), false)
	case fault.Rule == model.RuleUninitializedRead:
		f.Places = resolve(fault.Unwritten.Offset, fault.Unwritten.Size)
	case fault.Indexed:
		f.Places = resolve(fault.Anchor, 1)
		// The compiler folds the constant of a[i - 1] into the anchor, which then lies just below the array.
		if !inArray(f.Places) && !fault.Unbounded && fault.Reach.Size > 0 {
			if lowest := resolve(fault.Reach.Offset, 1); inArray(lowest) || f.Places[0].Occupant == nil {
				f.Places = lowest
			}
		}
		f.Places = widened(f.Places, true)
	case fault.Rule == model.RuleOutOfBounds && fault.Callee != "":
		f.Places = widened(resolve(fault.Anchor, 1), false)
	default:
		f.Places = resolve(fault.Anchor, fault.Reach.Size)
	}
	return f
}

// isWhole reports whether a place is all of a variable or a member that has a name.
func isWhole(p place.Place) bool { return p.Name() != "" && !p.Hole && p.Extent == p.Whole }

func inArray(places []place.Place) bool {
	_, ok := places[0].Array()
	return ok
}

// widened replaces each place by its occupant, or if asked, by the array that it lies in.
func widened(places []place.Place, toArray bool) []place.Place {
	for i, narrow := range places {
		if array, ok := narrow.Array(); ok && toArray {
			places[i] = array
		} else {
			places[i] = narrow.Holder()
		}
	}
	return slices.CompactFunc(places, func(a, b place.Place) bool { return a.Occupant == b.Occupant })
}

func function(object *model.Object, id model.FunctionID) *model.Function {
	for i := range object.Functions {
		if object.Functions[i].ID == id {
			return &object.Functions[i]
		}
	}
	return nil
}

// subject returns the variable's name, or the names of all that it may be.
func (f Fault) subject() string { return strings.Join(f.variables(), " or ") }

// variables returns the names that make up the subject.
func (f Fault) variables() []string {
	var names []string
	for _, part := range f.Places {
		if part.Name() != "" && !slices.Contains(names, part.Occupant.Title()) {
			names = append(names, part.Occupant.Title())
		}
	}
	return names
}

// root returns what the fault has in common with others of the same variable.
func (f Fault) root() model.Root {
	if f.Cause == model.CauseAbsent {
		return model.Root{Cause: f.Cause, Absent: f.Relocation.Type + " " + f.Relocation.Member}
	}
	// The first place is the likeliest, and the copies of one access can differ in the others.
	root := model.Root{Position: f.Position, Subject: f.Places[0].Name(), Cause: f.Cause, Speculative: f.Speculative}
	if root.Subject != "" {
		root.Subject = f.Places[0].Occupant.Name
	}
	if occupant := f.Places[0].Occupant; occupant != nil && occupant.Line > 0 && occupant.Kind != model.KindSpill {
		root.Position = occupant.Position
	}
	root.Column = 0
	return root
}

// Message says what is wrong, where, and how to mend it.
func (f Fault) Message() string {
	switch sentence := faultSentences[f.Rule]; {
	case f.Cause == model.CauseAbsent:
		return f.absent()
	case f.Relocation.Gives != "":
		return f.moved()
	case sentence != nil:
		return sentence(f)
	}
	return unworded(f.Rule) + " " + f.where() + "."
}

// holder names the variable or array as a whole.
func (f Fault) holder() string {
	switch first := f.Places[0]; {
	case first.Name() == "" && first.Occupant != nil:
		return "the buffer at " + place.Address(first.Occupant.Offset)
	case first.Name() == "" && first.Offset < 0:
		return "the buffer at " + place.Address(first.Offset)
	case first.Name() == "":
		return "the stack"
	case len(f.Places) == 1 && isWhole(first):
		return first.Name()
	default:
		return f.subject()
	}
}

func (f Fault) where() string {
	return where(f.Position, f.Instruction, label(f.object, f.Function))
}

// where gives a line in parentheses, or if there is none, an instruction of a function.
func where(position model.Position, instruction model.InstructionIndex, function string) string {
	if position.File != "" && position.Line > 0 {
		return "(" + fileLine(position) + ")"
	}
	return fmt.Sprintf("(instruction %d of %s)", instruction, function)
}

func fileLine(position model.Position) string {
	return fmt.Sprintf("%s:%d", path.Base(strings.ReplaceAll(position.File, `\`, "/")), position.Line)
}

func label(object *model.Object, id model.FunctionID) string {
	if f := function(object, id); f != nil {
		return f.Label()
	}
	return string(id)
}

func (f Fault) inRust() bool {
	if occupant := f.Places[0].Occupant; occupant != nil && occupant.File != "" {
		return occupant.InRust()
	}
	return f.InRust()
}

func (f Fault) accessKind() string {
	if f.Writes {
		return "store"
	}
	return "load"
}
