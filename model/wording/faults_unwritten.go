package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/place"
)

func (f Fault) whoIsRefused() string {
	const older = "Older kernels (before 6.3, unless patched) refuse this"
	if f.Privileged {
		return older + "."
	}
	return older + ", and so do all for a loader without CAP_PERFMON."
}

func (f Fault) unwritten() string {
	what := place.Words(f.Places)
	// A name keeps its case at the start of a sentence, but a purpose does not.
	if first := f.Places[0]; isWhole(first) && first.Occupant.Name == "" && first.Path == "" {
		what = phrase.Capitalized(what)
	}
	verb, pronoun := "are", "them"
	// Of alternatives, the verb goes with the last.
	count := len(f.Places)
	last := f.Places[count-1]
	alone := count == 1 || f.Places[count-2].Occupant != last.Occupant
	if alone && (last.Size == 1 || isWhole(last)) {
		verb, pronoun = "is", "it"
	}
	reader := "the program"
	if f.Callee != "" {
		reader = f.Callee
	}
	reads := "reads"
	if f.Indexed || f.Unbounded {
		reads = "can read"
	}
	state := "never written"
	switch {
	case f.Speculative:
		return fmt.Sprintf("%s %s written on every real path before %s reads %s %s, so this is no bug. But for a "+
			"loader without CAP_PERFMON the verifier also follows a mispredicted branch, and refuses it. %s",
			what, verb, reader, pronoun, f.where(), f.clearing("where it is declared"))
	case f.Writes && f.Callee != "":
		return fmt.Sprintf("%s %s not written before %s fills a varying number of bytes %s, for which the verifier "+
			"wants all of them written. %s %s", what, verb, f.Callee, f.where(), f.clearing("first"),
			f.whoIsRefused())
	case f.Observed:
		state = "not written on the path that the kernel took"
	case f.Sometimes:
		state = "not written on every path"
	}
	cause := fmt.Sprintf("%s %s %s, and %s %s %s %s.", what, verb, state, reader, reads, pronoun, f.where())
	return strings.TrimSpace(strings.Join([]string{cause, f.unwrittenCure(), f.whoIsRefused(), f.harm()}, " "))
}

// clearing is the cure that takes in the whole variable.
func (f Fault) clearing(when string) string {
	subject := cmp.Or(f.subject(), "the variable")
	if f.inRust() {
		return fmt.Sprintf("Set %s to core::mem::zeroed() %s.", subject, when)
	}
	return fmt.Sprintf("Clear %s with __builtin_memset %s.", subject, when)
}

func (f Fault) unwrittenCure() string {
	first := f.Places[0]
	// An initializer need not clear padding, nor the bytes of a union beyond its first member.
	hidden := slices.ContainsFunc(f.Places, func(part place.Place) bool { return part.Hole || part.InUnion })
	switch {
	case f.inRust() && hidden:
		return "Give the struct a field for the padding, and set it to 0."
	case f.inRust(), first.Name() == "":
		return f.clearing("first")
	case hidden:
		return "Clear the struct with __builtin_memset first."
	case first.Member() != "" && f.Sometimes:
		return "Set it on every path, or clear the struct with __builtin_memset first."
	case first.Member() != "":
		return "Set it, or clear the struct with __builtin_memset first."
	case first.Occupant.Layout != 0 || strings.HasSuffix(first.Occupant.Type, "]"):
		return f.clearing("first")
	default:
		return "Give " + f.subject() + " a value where it is declared."
	}
}

// harm says what the bytes do on a kernel that lets them pass.
func (f Fault) harm() string {
	const always = "It is a bug on every kernel: "
	target := "a map"
	if f.Map != "" {
		target = "the map " + f.Map
	}
	switch role := helper.RoleOf(f.Callee, f.Argument); {
	case role == helper.MapKey:
		return always + "the bytes are part of a key of " + target + ", so equal keys may not match."
	case role == helper.MapValue:
		return always + "the bytes go into " + target + ", where user space reads what the kernel's stack held."
	case role == helper.RingRecord, role == helper.PerfRecord, f.Callee == "bpf_probe_write_user",
		f.Callee == "bpf_seq_write":
		return always + "the bytes go to user space, with whatever the kernel's stack held."
	default:
		return ""
	}
}
