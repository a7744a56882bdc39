package wording

import (
	"fmt"

	"github.com/bpfstack/bpfstack/model"
)

// Finding is a violation or a caution as it is judged: a rule and its operands, but no words.
type Finding struct {
	// Violation has the rule, the figures, the chain and the place.
	model.Violation
	// Culprit is the function that ends the chain, or for stack arguments, that has them.
	Culprit *model.Function
	// Limit is the figure that a rule about bytes is known by.
	Limit model.Bytes
	// Fastcall and MayGoto say that a frame's Bytes take in more: its spills, or the interpreter's counter.
	Fastcall, MayGoto bool
	// Other is a function that the program uses, if its own makes the tail call that may not go with one.
	Other *model.Function
	// Jumping says that the function with stack arguments leads to a tail call.
	Jumping bool
	// Fault is set for a rule about one access. Unproved says that the kernel only may refuse it.
	Fault    *model.Fault
	Unproved bool
	// Mischarge is set where the rule breaks only because that access counts for another function.
	Mischarge *model.Mischarge
}

// Context is what the findings of one program have in common.
type Context struct {
	Object *model.Object
	// Privileged says that the program's type cannot be loaded without CAP_PERFMON.
	Privileged  bool
	Interpreter bool
	Arch        string
	// MixesSince and ArgumentsSince are the first releases that take, on Arch, tail calls along with other functions
	// and arguments on the stack. Each is empty if none does.
	MixesSince, ArgumentsSince string
}

// Violation returns the finding with its message, which lacks its [Scope], and for a fault with its variable.
func (c Context) Violation(f *Finding) model.Violation {
	v := f.Violation
	if f.Fault == nil {
		v.Message = c.broken(f) + c.mischarge(f.Mischarge)
		return v
	}
	fault := Resolve(c.Object, f.Fault)
	fault.Privileged = c.Privileged
	v.Subject, v.Variables, v.Root, v.Message = fault.subject(), fault.variables(), fault.root(), fault.Message()
	if f.Unproved {
		v.Message += fault.doubt()
	}
	return v
}

// broken words a rule about a program's frames and calls.
func (c Context) broken(f *Finding) string {
	switch f.Rule {
	case model.RuleCombinedStack:
		return fmt.Sprintf("The call chain takes %d bytes, %d over the limit of %d.", f.Bytes, f.Excess, f.Limit)
	case model.RuleFrameSize:
		with := ""
		if f.MayGoto {
			with = " with the interpreter's counter for may_goto"
		} else if f.Fastcall {
			with = " with its bpf_fastcall spills"
		}
		return fmt.Sprintf("The frame of %s is %d bytes%s, %d over the limit of %d.",
			f.Culprit.Label(), f.Bytes, with, f.Excess, f.Limit)
	case model.RuleTailCallStack:
		return fmt.Sprintf("The frames in front of the tail call in %s are %d bytes, %d too many to stay under %d.",
			f.Culprit.Label(), f.Bytes, f.Excess, f.Limit)
	case model.RuleCallDepth:
		return fmt.Sprintf("Calls nest %d frames deep, %d over the limit of %d.",
			f.Frames, f.Frames-f.FrameLimit, f.FrameLimit)
	case model.RuleRecursion:
		return f.Culprit.Label() + " is recursive, which the kernel does not allow."
	case model.RuleTailCallWithCalls:
		return c.mixture(f)
	case model.RuleStackArguments:
		return c.stackArguments(f)
	}
	return unworded(f.Rule) + "."
}

// unworded claims nothing about a rule that has no sentence.
func unworded(rule model.Rule) string { return "It breaks the rule " + string(rule) }

func (c Context) mixture(f *Finding) string {
	mixture := "is not inlined"
	if f.Other != nil {
		mixture = "also uses the function " + f.Other.Label()
	}
	refusal := "Linux refuses on " + c.Arch
	if c.Interpreter {
		refusal = "the interpreter refuses"
	} else if c.MixesSince != "" {
		refusal += " before " + c.MixesSince
	}
	return fmt.Sprintf("%s makes a tail call and %s, a mixture that %s.", f.Culprit.Label(), mixture, refusal)
}

func (c Context) stackArguments(f *Finding) string {
	objection := "Linux takes only from " + c.ArgumentsSince
	switch {
	case c.Interpreter:
		objection = "the interpreter does not take"
	case c.ArgumentsSince == "":
		objection = "Linux does not take on " + c.Arch
	case f.Jumping:
		objection = "Linux does not take together with a tail call"
	}
	return fmt.Sprintf("%s passes or takes more than five arguments, and so some on the stack, which %s. "+
		"Put the others in a struct and pass its address, or make the callee __always_inline.",
		f.Culprit.Label(), objection)
}

func (c Context) mischarge(m *model.Mischarge) string {
	if m == nil {
		return ""
	}
	maker := label(c.Object, m.Function)
	return fmt.Sprintf(" That holds where the kernel counts %d bytes for %s by mistake, because %s adds a stack "+
		"address to a number %s. Put barrier_var() on the address just before it is indexed, or inline %[3]s.",
		m.Frame, label(c.Object, m.Root), maker, where(m.Position, m.Instruction, maker))
}
