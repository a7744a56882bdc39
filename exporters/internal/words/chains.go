package words

import (
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Arrow goes between a caller and its callee.
const Arrow = " → "

// CallTo returns the call that leads to the step at an index of a program's chain. It is the zero Call
// for the program itself, and for a callback that the program does not set up in its own function.
func CallTo(functions map[model.FunctionID]*model.Function, program model.FunctionID, steps []model.Step, at int,
) model.Call {
	caller := functions[program]
	if at > 0 {
		caller = functions[steps[at-1].Function]
	}
	if caller == nil {
		return model.Call{}
	}
	for _, call := range caller.Calls {
		if call.Callee == steps[at].Function && call.Kind.StartsChain() == (at == 0) {
			return call
		}
	}
	return model.Call{}
}

var callNotes = map[model.CallKind]string{
	model.CallCallback:  "callback",
	model.CallAsync:     "asynchronous callback",
	model.CallException: "exception callback",
}

// StepNote says what sets a step apart from a plain call, if anything does.
func StepNote(step model.Step, call model.Call) string {
	if step.Private {
		return "on a private stack"
	}
	return callNotes[call.Kind]
}

// KeptBytes returns the most that is known to stay on the stack across the program's tail calls.
// It also counts a site whose target is not known.
func KeptBytes(program *model.Program) model.Bytes {
	kept := program.TailCallBytes
	for i := range program.TailCalls {
		kept = max(kept, program.TailCalls[i].Kept)
	}
	return kept
}

// Kept writes [KeptBytes] as a [Figure].
func Kept(program *model.Program) string {
	return Figure(KeptBytes(program), program.TailCallUnresolved || len(program.Unknowns) > 0)
}

// TailCallDepth says how many tail calls can follow one another. It is empty for a program that makes none.
func TailCallDepth(program *model.Program) string {
	switch {
	case len(program.TailCalls) == 0:
		return ""
	case program.TailCallCycle:
		return strconv.Itoa(program.TailCallDepth) + " (cycle)"
	case program.TailCallUnresolved && program.TailCallDepth == 0:
		return "unknown"
	}
	return Figure(program.TailCallDepth, program.TailCallUnresolved)
}

// FoldCycle returns the parts of a run of tail calls, to be joined by [Arrow]. They name each program once,
// and those that the run goes round are one part, as in "(b → c, repeated)".
func FoldCycle(run []string) []string {
	var distinct []string
	first, last := len(run), -1
	for _, name := range run {
		if at := slices.Index(distinct, name); at >= 0 {
			first, last = min(first, at), len(distinct)-1
		} else {
			distinct = append(distinct, name)
		}
	}
	if last < 0 {
		return distinct
	}
	return slices.Replace(distinct, first, last+1, "("+strings.Join(distinct[first:last+1], Arrow)+", repeated)")
}

// SameJump reports whether two sites would read the same, as the copies of an inlined one do.
func SameJump(a, b *model.TailCall) bool {
	return a.Position == b.Position && a.Map == b.Map && a.AnyIndex == b.AnyIndex &&
		a.Unresolved == b.Unresolved && slices.Equal(a.Targets, b.Targets) && slices.Equal(a.Only, b.Only)
}
