package words

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// Omitted lists what narrowing took out, as in "1 object, 8 programs (7 rejected), 9 functions". It may be empty.
func Omitted(omitted model.Omitted) string {
	return Join(", ", IfAny(omitted.Objects, phrase.Quantity(omitted.Objects, "object")),
		IfAny(omitted.Programs, phrase.Quantity(omitted.Programs, "program")+NotAccepted(omitted)),
		IfAny(omitted.Functions, phrase.Quantity(omitted.Functions, "function")))
}

// NotAccepted follows a count of programs that are not shown, as in " (2 rejected, 1 unknown)".
// It is empty only if all are accepted.
func NotAccepted(omitted model.Omitted) string {
	text := Join(", ", Tally(omitted.Rejected, "rejected"), Tally(omitted.Unknown, "unknown"),
		Tally(omitted.Unjudged(), "not judged for this kernel"))
	if text == "" {
		return ""
	}
	return " (" + text + ")"
}
