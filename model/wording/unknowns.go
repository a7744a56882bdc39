package wording

import (
	"cmp"
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
)

const workLimit = "bpfstack's work limit was reached before all of the code was followed"

// reasons has a %s where a kind is about a name.
var reasons = map[model.UnknownKind]string{
	model.UnknownOffset: "a stack offset cannot be bounded",
	model.UnknownRelocatedAddress: "a stack address is relocated by CO-RE, " +
		"so it depends on the kernel that the object is loaded into",
	model.UnknownWorkLimit:          workLimit,
	model.UnknownOffsetAtWorkLimit:  workLimit + ", so a stack offset is not bounded",
	model.UnknownNesting:            "calls nest too deep to follow",
	model.UnknownInstruction:        "an instruction has an opcode or a register that bpfstack does not know",
	model.UnknownOwner:              "an address may be in any of several frames",
	model.UnknownInCallee:           "a callee that is given a stack address could not be followed",
	model.UnknownJumpTable:          "a jump through a register has no usable jump table",
	model.UnknownCallTarget:         "a call goes through a register whose value is not known",
	model.UnknownCallback:           "a callback may not be defined in this object",
	model.UnknownCallbackRelocation: "the address of a callback has no relocation",
	model.UnknownExceptionCallback:  "its exception callback %s is not defined",
	model.UnknownReference: "a call or an address leads to no function: " +
		"its relocation is missing or out of range",
	model.UnknownUndefined:  "not defined in this object",
	model.UnknownUncovered:  "no symbol covers this code",
	model.UnknownDamagedBTF: "the object's BTF is damaged",
	model.UnknownFrameSize:  "the size of the frame is not known",
	model.UnknownRecursion:  "recursion has no bound; the depth counts each function once",
	model.UnknownCallee:     "calls %s, which the report lacks",
	model.UnknownProgram:    "the report lacks the program's own function",
}

// Unknown returns an unknown at an instruction, which holds for every dialect until its Kernels are set.
func Unknown(kind model.UnknownKind, at model.InstructionIndex) model.Unknown {
	return model.Unknown{Kind: kind, Reason: reasons[kind], Instruction: at}
}

// UnknownOf is [Unknown] for a kind that is about a name.
func UnknownOf(kind model.UnknownKind, name string) model.Unknown {
	return model.Unknown{Kind: kind, Reason: fmt.Sprintf(reasons[kind], name)}
}

// Obstacle is an unknown as a program meets it. One that a verdict adds has only its Kind.
type Obstacle struct {
	model.Unknown
	// Function has it, or is nil. Callee is the function that it lacks, for [model.UnknownCallee].
	Function *model.Function
	Callee   model.FunctionID
}

// Unbounded words an obstacle. Releases are empty for all.
func Unbounded(o Obstacle, releases string) model.Unbounded {
	message := cmp.Or(o.Reason, reasons[o.Kind])
	if o.Kind == model.UnknownCallee && o.Reason == "" {
		message = UnknownOf(o.Kind, string(o.Callee)).Reason
	}
	if o.Function != nil {
		message = o.Function.Label() + ": " + message
		if o.Kind == model.UnknownUndefined && o.Function.DefinedIn != "" {
			message += ", but in " + o.Function.DefinedIn
		}
	}
	if releases != "" {
		message += " (on Linux " + releases + ")"
	}
	return model.Unbounded{Kind: o.Kind, Releases: releases, Message: message}
}

// Reasons lists at most so many of the reasons why a program's depth has no bound.
func Reasons(unknowns []model.Unbounded, most int) string {
	messages := make([]string, len(unknowns))
	for i, u := range unknowns {
		messages[i] = u.Message
	}
	return phrase.Join(messages, "; ", most)
}
