package slots

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// noteUses tells each tenant which calls are given it, whether it is copied, and how well its size is known.
func (f *frame) noteUses() {
	for _, t := range f.tenants {
		t.reached = t.start
	}
	for i := range f.touches {
		t := &f.touches[i]
		users, certain := f.usersOf(i)
		for _, owner := range users {
			owner.note(t)
			if certain && t.use.Writes() && owner.kind != model.KindSpill && owner.writes <= maxTouches {
				f.noteGiver(owner, t.At, maxWriters)
			}
			if isPassed(t.Access) {
				f.feed(owner, t.Access, t.size(), certain)
			} else if t.owner != nil {
				f.noteCopy(owner, t)
				if i := f.Function.Insn(t.At); i.Kind() == insn.Load && i.Width() > 1 {
					owner.wideLoads += model.Bytes(i.Width())
				}
			}
		}
	}
	for _, t := range f.tenants {
		t.stores = t.stores[:min(len(t.stores), maxTouches)]
		t.reloads = t.reloads[:min(len(t.reloads), maxTouches-len(t.stores))]
	}
	for i := range f.Flow.Accesses {
		if a := &f.Flow.Accesses[i]; a.Use == flow.Address && isPassed(a) {
			f.feedContext(a)
		}
	}
}

func (t *tenant) note(touch *touch) {
	t.escapes = t.escapes || touch.use == flow.Escape
	if touch.use.Writes() {
		t.writes++
	}
	switch {
	case t.kind != model.KindSpill:
	case touch.use.Writes():
		t.stores = append(t.stores, touch)
	default:
		t.reloads = append(t.reloads, touch)
	}
	// An access whose end was not cut has a bound of its own.
	if !touch.Open || touch.end == touch.End {
		t.reached = max(t.reached, touch.end)
	}
	if touch.Open || !isPassed(touch.Access) {
		return
	}
	t.passedWhole = t.passedWhole || touch.span == t.span
	// A call that reads less than another from the same address may be given another buffer, whose bytes
	// only seem to reach the larger one through its holes.
	if t.kind == model.KindTemporary && touch.use.Reads() && touch.start == t.start && touch.end < t.end {
		t.uncertain = true
	}
}

// sizeBound says how far the code vouches for the size of a temporary. Only a call that is given all of it does.
func (t *tenant) sizeBound() model.Bound {
	switch {
	case t.kind != model.KindTemporary || t.passedWhole:
		return ""
	case t.reached < t.end:
		return model.AtMost
	}
	return model.AtLeast
}

func isPassed(a *flow.Access) bool {
	_, _, inner := a.InnerHelper()
	return a.Argument != 0 || inner
}

// feedContext finds the owner of a callback's context, which no instruction need touch.
func (f *frame) feedContext(a *flow.Access) {
	first := span{a.Start, a.Start + 1}
	if t := f.variableAt(a.At, first); t != nil {
		f.feed(t, a, 0, true)
	} else if f.maySearch(len(f.tenants)) {
		for _, t := range f.tenants {
			if t.contains(first) && t.used.Start() <= a.At && a.At < t.used.End() {
				f.feed(t, a, 0, !t.sharesWeb)
			}
		}
	}
}

// maxFeeds bounds the calls that are listed for one occupant. Past it, a helper is still listed, but for one map only.
const maxFeeds = 16

func (f *frame) feed(t *tenant, a *flow.Access, size model.Bytes, certain bool) {
	made := model.Feed{Uncertain: !certain}
	if number, ok := a.Map(); ok {
		made.Map = f.Object.Maps[number].Name
	}
	if t.layout() != nil {
		made.Size = size
	}
	if name, argument, ok := a.InnerHelper(); ok {
		made.Callee, made.Argument = name, argument
		t.reaches, made = addFeed(t.reaches, made), model.Feed{Uncertain: !certain}
	}
	made.Callee, made.Argument = f.Object.CalleeName(f.Function, a.At), int(a.Argument)
	isHelper := f.Function.Insn(a.At).IsHelperCall() && f.Function.ReferenceAt(a.At) == nil
	if !isHelper {
		made.Size = 0
	}
	if made.Callee != "" && made.Argument != 0 && (isHelper || len(t.feeds) < maxFeeds) {
		t.feeds = addFeed(t.feeds, made)
	}
}

func addFeed(feeds []model.Feed, feed model.Feed) []model.Feed {
	full := len(feeds) >= maxFeeds
	for i := range feeds {
		old := &feeds[i]
		if old.Callee == feed.Callee && old.Argument == feed.Argument && (old.Map == feed.Map || full) {
			old.Size, old.Uncertain = max(old.Size, feed.Size), old.Uncertain && feed.Uncertain
			return feeds
		}
	}
	// Damaged code can call any number of helpers that do not exist.
	if len(feeds) >= maxFeeds*maxFeeds {
		return feeds
	}
	return append(feeds, feed)
}

// layout returns the struct or union that the tenant is, or is an array of, if it is in one piece.
func (t *tenant) layout() *debuginfo.Layout {
	if t.kind != model.KindVariable || t.declaration.Type.Size != t.size() {
		return nil
	}
	return t.declaration.Type.Layout
}

// noteCopy looks for a load or store of a struct's holes, which no use of a member makes.
func (f *frame) noteCopy(owner *tenant, t *touch) {
	layout := owner.layout()
	if layout == nil || len(layout.Gaps) == 0 || layout.Size == 0 || t.Open {
		return
	}
	start := (t.start - owner.start) % model.Offset(layout.Size)
	next, _ := slices.BinarySearchFunc(layout.Gaps, start+1, func(gap model.Hole, offset model.Offset) int {
		return cmp.Compare(gap.Offset.Add(gap.Size), offset)
	})
	if next == len(layout.Gaps) || layout.Gaps[next].Offset >= start.Add(t.size()) {
		return
	}
	switch i := f.Function.Insn(t.At); {
	case i.Kind() == insn.Load:
		owner.copiedOut = true
	case storesRegister(i):
		owner.copiedIn = owner.copiedIn || f.comesFromMemory(i.Src(), t.At)
	}
}

// comesFromMemory reports whether a register was last loaded from outside the frame, or put together
// from bytes, as an unaligned copy does. What clears a struct is a constant instead.
func (f *frame) comesFromMemory(register insn.Register, at code.Index) bool {
	const reach = 128
	for before := at - 1; before >= max(0, at-reach); before-- {
		if i := f.Function.Insn(before); i.Dst() == register {
			switch i.Kind() {
			case insn.Load:
				return i.Src() != insn.FramePointer
			case insn.Arithmetic:
				return i.Operation() == insn.Or
			case insn.LoadWide, insn.LoadPacket, insn.Unknown:
				return false
			default:
			}
		}
	}
	return false
}
