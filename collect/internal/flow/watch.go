package flow

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/model"
)

// MaxWatched is how many bytes one [Watch] can hold.
const MaxWatched = 64

// Watch asks which of some bytes in a function's frame can be read before they are written.
//
// The run follows a path only while one of them is unwritten, and keeps paths apart that differ in which. So what a
// state knows is true of the paths that leave those bytes unwritten, and a condition that guards both the write and
// the read is seen through. A callee's exits are merged, so only a watch of one byte is sure to see through those.
type Watch struct {
	Owner *code.Function
	// Bytes are in order.
	Bytes []model.Offset
	// Awaited says, by the owner's block, which of Bytes may yet be read as they are. The others are dropped there.
	Awaited []dataflow.Effect
	// Mispredicts follows the paths that have written them too, which loses what only the others know.
	Mispredicts bool
}

// Hit is a read of watched bytes that may be unwritten.
type Hit struct {
	// Access is as the owner sees it.
	Access
	// Bytes has a bit for each place in [Watch.Bytes].
	Bytes uint64
}

// sight is where a run finds the watched frame. The zero value does not see it.
type sight struct {
	sees   bool
	region region
	// shift turns an offset in that region into the owner's.
	shift model.Offset
}

// observe applies an access to the watched bytes.
func (r *run) observe(s *state, a *Access) {
	if !r.sight.sees || a.region != r.sight.region || !a.Counted {
		return
	}
	seen := a.moved(r.sight.shift)
	if a.Demands {
		seen.Start, seen.End = seen.Demanded()
	}
	first, _ := slices.BinarySearch(r.Watch.Bytes, seen.Start)
	last, _ := slices.BinarySearch(r.Watch.Bytes, seen.End)
	touched := s.unwritten & (1<<last - 1) &^ (1<<first - 1)
	if touched == 0 || !a.Demands && !a.Use.Writes() {
		return
	}
	if a.Demands {
		seen.At = r.ownerRun.at
		r.Hits = append(r.Hits, Hit{seen, touched})
	}
	// The kernel stops at the first such read, so either way the bytes are of no more interest on this path.
	s.unwritten &^= touched
	r.ended = s.unwritten == 0 && !r.Watch.Mispredicts
}

// through returns the sight of a callee, which sees the frame only if it is given an address in it.
func (s sight) through(v *view) sight {
	i := slices.IndexFunc(v.windows, func(w window) bool { return w.region == s.region })
	if !s.sees || i < 0 {
		return sight{}
	}
	return sight{true, region(i + 1), s.shift + model.Offset(v.windows[i].origin)}
}

// watchOwner runs the owner once more, with all the watched bytes unwritten.
func (a *analysis) watchOwner(start state) {
	start.unwritten = 1<<len(a.Watch.Bytes) - 1
	a.interpret(a.Watch.Owner, &start, sight{sees: true})
}
