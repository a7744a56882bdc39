package slots

import (
	"iter"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// touch is an access, cut down to the one object that it can be in.
type touch struct {
	*flow.Access
	span
	// owner is the variable that the instruction's scope points to, or nil.
	owner *tenant
	// use is the access's own, unless more is known of the object.
	use flow.Use
	web *web
}

// isPeek reports whether a helper may read through an argument that the verifier takes for a number, as a print
// helper does. Nothing says that it is meant as an address, or how much is read.
func isPeek(a *flow.Access) bool {
	return a.Argument != 0 && a.Use == flow.Read && a.Open && !a.Counted
}

// isFill reports whether a call is given a buffer of known extent to write.
func (t *touch) isFill() bool {
	return t.Argument != 0 && !t.Open && (t.Use == flow.Write || t.Use == flow.MayWrite)
}

// objectStarts returns, in order, the offsets at which an object may start, and then 0.
func (f *frame) objectStarts() []model.Offset {
	starts := []model.Offset{0}
	add := func(offset model.Offset) {
		if len(starts) < maxCells {
			starts = insertOnce(starts, offset)
		}
	}
	for _, v := range f.variables {
		add(v.start)
	}
	for i := range f.Flow.Accesses {
		if a := &f.Flow.Accesses[i]; a.Use == flow.Address && !isPassed(a) {
			add(a.Start)
		}
	}
	return starts
}

func (f *frame) findTouches() {
	f.touches = make([]touch, 0, len(f.Flow.Accesses))
	var starts []model.Offset
	for i := range f.Flow.Accesses {
		a := &f.Flow.Accesses[i]
		if a.Use == flow.Address || a.Start >= 0 || isPeek(a) && f.isLeftOver(insn.Register(a.Argument), a.At) {
			continue
		}
		// The verifier counts a buffer even if it is empty.
		t := touch{Access: a, span: span{a.Start, max(min(a.End, 0), a.Start+1)}, use: a.Use}
		switch {
		case a.Start < f.spillTop:
		case a.Open:
			if starts == nil {
				starts = f.objectStarts()
			}
			f.confine(&t, min(max(a.Anchor, a.Start), -1), starts)
		default:
			t.owner = f.variableAt(a.At, t.span)
			if t.isFill() && t.use == flow.MayWrite && f.startsAnother(&t) {
				t.use = flow.Write
			}
		}
		f.touches = append(f.touches, t)
	}
}

// confine ends an access of uncertain extent where its object does.
func (f *frame) confine(t *touch, anchor model.Offset, starts []model.Offset) {
	next, _ := slices.BinarySearch(starts, anchor+1)
	end, holders := starts[next], 0
	t.owner = f.variableAt(t.At, span{anchor, anchor + 1})
	if owner := t.owner; owner != nil {
		t.start = max(t.start, owner.start)
		t.end = max(min(t.end, max(owner.end, min(owner.limit, end))), t.start+1)
		return
	}
	// It may still be a variable's, if the compiler moved the instruction out of the scope.
	for _, v := range f.variables {
		if v.start <= anchor && anchor < v.end {
			end, holders = max(end, v.end), holders+1
		}
	}
	switch {
	case holders > 0 && isPeek(t.Access):
		if v := f.nearestVariable(t.At, anchor); v != nil {
			end = v.end
		}
	case holders == 0 && (t.Argument == 0 || isPeek(t.Access)):
		end = f.filledUpTo(span{anchor, end})
	}
	t.end = max(min(t.end, end), t.start+1)
}

// lookBack is how many touches are searched for what came before one.
const lookBack = 256

// writesBefore yields the writes to some bytes among the latest touches, from the last one back.
func (f *frame) writesBefore(bytes span) iter.Seq[*touch] {
	return func(yield func(*touch) bool) {
		for i := len(f.touches) - 1; i >= max(0, len(f.touches)-lookBack); i-- {
			if t := &f.touches[i]; t.Use.Writes() && t.overlaps(bytes) && !yield(t) {
				return
			}
		}
	}
}

// filledUpTo returns how far a nameless buffer reaches into some bytes, going by the length with which a call last
// filled it and by what else was written for it. What a fill before that one wrote belongs to another buffer.
func (f *frame) filledUpTo(bytes span) model.Offset {
	end, filled := bytes.start, false
	for t := range f.writesBefore(bytes) {
		fillsStart := t.isFill() && t.start <= bytes.start
		if fillsStart && filled {
			break
		}
		end, filled = max(end, t.end), filled || fillsStart
	}
	if !filled {
		return bytes.end
	}
	return min(end, bytes.end)
}

// startsAnother reports whether a call that may fill only a part of its buffer is the first use of a new object,
// so that the rest keeps nothing of the one that was there before.
func (f *frame) startsAnother(t *touch) bool {
	for before := range f.writesBefore(t.span) {
		if t.owner == nil && before.owner == nil {
			return before.isFill() && before.start == t.start && before.end != t.end
		}
		if before.owner == t.owner || before.owner == nil || t.owner == nil {
			return false
		}
		return t.span == t.owner.span
	}
	return false
}
