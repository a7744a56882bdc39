package advice

import (
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/wording"
)

// isReturned reports whether an occupant is a large value on its way out of a Rust library. The variable is the
// library's, but it is there because the user's line asks for it by value.
func isReturned(o *model.Occupant) bool {
	return o.Library != "" && o.Kind != model.KindSpill && o.Size >= worthwhile && o.InRust()
}

// readInPlace offers to do without the copies that each line gets from a library.
func (f *frame) readInPlace() {
	returned := lists.Filter(f.variables, func(v *variable) bool { return isReturned(v.Occupant) })
	for _, copies := range lists.Group(returned, func(v *variable) model.Position { return lineOf(v.Occupant) }) {
		line := lineOf(copies[0].Occupant)
		c := changeTo(model.AdviceReadInPlace, copies).shrinking(copies, 0)
		c.Position, c.doubtful = line, true
		c.Subject, c.Message = describeReturned(copies)
		// The odd bytes of a copy are moved one by one, and some are spilled on the way.
		c.vacated = f.slotsOnlyFor(func(o *model.Occupant) bool { return o.Library != "" && lineOf(o) == line })
		f.offer(c, 2*word)
	}
}

// returnedAt returns the copies that a line gets from a library, largest first.
func (f *frame) returnedAt(line model.Position) []*variable {
	return lists.Filter(f.variables, func(v *variable) bool {
		return isReturned(v.Occupant) && lineOf(v.Occupant) == line
	})
}

// describeReturned blames the function that a helper fills a copy for, and not those that only pass it on.
func describeReturned(copies []*variable) (callee, message string) {
	source := copies[max(0, slices.IndexFunc(copies, (*variable).isFilled))]
	callee, _, _ = strings.Cut(source.Library, "<")
	inPlace := ""
	if slices.Contains([]string{"bpf_probe_read", "bpf_probe_read_kernel", "bpf_probe_read_user"}, callee) {
		inPlace = callee + "_buf"
	}
	return callee, wording.Returned(placeOf(source.Position), callee, inPlace, source.Size, len(copies))
}
