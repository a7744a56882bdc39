package wording

import (
	"cmp"
	"fmt"

	"github.com/bpfstack/bpfstack/model"
)

func (f Fault) stackAddress() string {
	address := "the address of " + f.holder()
	if f.Places[0].Name() == "" {
		address = "a stack address"
	}
	switch maker := label(f.object, f.Function); f.Cause {
	case model.CauseReturned:
		return fmt.Sprintf("%s returns %s %s, which no function may do, even where its caller owns the bytes. "+
			"Return an offset, or make %[1]s __always_inline.", maker, address, f.where())
	case model.CauseStoredInCaller:
		return fmt.Sprintf("%s stores %s in a caller's frame %s, but may keep one only in its own. "+
			"Store an offset, or make %[1]s __always_inline.", maker, address, f.where())
	case model.CauseSubtracted:
		return fmt.Sprintf("A subtraction is made with %s %s, and the kernel takes only sums. "+
			"Work the offset out as a number, and add it to the start of the variable.", address, f.where())
	case model.CauseCut:
		return fmt.Sprintf("Only a part of %s is stored on the stack or loaded from it %s. "+
			"Keep all 8 bytes, or an offset.", address, f.where())
	case model.CauseArgument:
		return fmt.Sprintf("%s is given %s%s %s, where it takes none. "+
			"Keep the data in a map value or a global. A per-CPU array will do.",
			cmp.Or(f.Callee, "A function"), address, f.asArgument(), f.where())
	default:
		return fmt.Sprintf("An operation other than a 64-bit sum is applied to %s %s. The compiler can turn a sum "+
			"into an OR if it knows the low bits: do not use the address as a number, and put barrier_var() "+
			"on the pointer first.", address, f.where())
	}
}

func (f Fault) asArgument() string {
	if f.Argument == 0 {
		return ""
	}
	return fmt.Sprintf(" as argument %d", f.Argument)
}

func (f Fault) variableOffset() string {
	switch f.Cause {
	case model.CauseAtomic:
		return fmt.Sprintf("An atomic operation on %s has an index %s, and must be at a fixed place. "+
			"No other CPU sees the stack, so use a plain operation.", f.holder(), f.where())
	case model.CauseObject:
		return fmt.Sprintf("%s is given an element of %s by an index %s, but a dynptr, an iterator or the like must "+
			"be at a fixed place. Give each a variable of its own.",
			cmp.Or(f.Callee, "A function"), f.holder(), f.where())
	default:
		return fmt.Sprintf("A %s in %s has an index %s, which this kernel does not take on the stack. "+
			"Keep the array in a per-CPU map, or unroll the loop.", f.accessKind(), f.holder(), f.where())
	}
}

func (f Fault) emptyBuffer() string {
	return fmt.Sprintf("The length that %s is given for %s can be 0 %s, and it takes no empty buffer. "+
		"Check the length against both ends just before the call, or mask it and add 1. "+
		"If the check is there, put barrier_var() on the length before it.",
		cmp.Or(f.Callee, "a helper"), f.holder(), f.where())
}

func (f Fault) tailCallInCallback() string {
	return fmt.Sprintf("%s makes a tail call while a callback runs %s. "+
		"Let the callback note the index and stop, and make the tail call after the helper returns.",
		label(f.object, f.Function), f.where())
}

func (f Fault) unsized() string {
	return fmt.Sprintf("%s is given %s %s. Make sure that it is as large as what is used of it.",
		cmp.Or(f.Callee, "A function"), f.holder(), f.where())
}
