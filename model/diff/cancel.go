package diff

import (
	"fmt"
	"slices"
)

// kinships say which two causes of opposite bytes belong together, the closest first.
var kinships = []func(a, b Cause) bool{
	// A variable moved to another function, or to another copy of an inlined one.
	func(a, b Cause) bool { return a.Kind == b.Kind && a.Subject == b.Subject && a.Subject != "" },
	// Something was renamed, or one function took the place of another.
	func(a, b Cause) bool { return a.Kind == b.Kind && (a.Function == b.Function || a.Kind == CauseCall) },
	// Bytes changed their use.
	func(a, b Cause) bool { return a.Function == b.Function },
}

// mergeCancelling makes one cause of no bytes out of each two that undo each other, so that those that count stand out.
func mergeCancelling(causes []Cause) []Cause {
	for _, related := range kinships {
		for i := 0; i < len(causes); i++ {
			gain := causes[i]
			at := slices.IndexFunc(causes, func(loss Cause) bool {
				return gain.Bytes > 0 && loss.Bytes == -gain.Bytes && related(gain, loss)
			})
			if at < 0 {
				continue
			}
			causes[i].Kind, causes[i].Bytes = CauseCancelled, 0
			causes[i].Message = fmt.Sprintf("%s (%+d), but %s", gain.Message, gain.Bytes, causes[at].Message)
			causes = slices.Delete(causes, at, at+1)
			if at < i {
				i--
			}
		}
	}
	return causes
}

// cancelledFrame stands for the causes in a function that counts as much as before.
func cancelledFrame(before, after part) Cause {
	label, from, to := after.function.Label(), before.step.Frame, after.step.Frame
	message := fmt.Sprintf("the frame of %s is laid out anew, and still has %d bytes", label, to)
	if from != to {
		message = fmt.Sprintf("the frame of %s %s, and still counts as %d", label, trend(from, to), after.step.Counted)
	}
	return after.cause(CauseCancelled, 0, message)
}
