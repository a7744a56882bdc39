package check

import (
	"fmt"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/helper"
)

func between(least, most int32, grounds flow.Grounds) flow.Range {
	return flow.Range{Least: least, Most: most, Grounds: grounds, Settled: least == most}
}

// buffer is one whose length comes in an argument, and may not be 0.
func buffer(offset, size flow.Range) *flow.Access {
	return &flow.Access{
		Start: model.Offset(offset.Least), End: model.Offset(offset.Most + size.Most),
		Anchor: model.Offset(offset.Least), Offset: offset, Size: size, Handling: flow.AsBuffer, Counted: true,
		Buffer: &helper.Buffer{Size: helper.Size{In: 2}},
	}
}

func TestOnlyTheKernelsOwnRangeMakesABufferWrong(t *testing.T) {
	at16 := between(-16, -16, flow.Exact)
	for _, c := range []struct {
		offset, size flow.Range
		want         []string
	}{
		{at16, between(1, 16, flow.Blurred), nil},
		{at16, between(1, 17, flow.Exact), []string{"out-of-bounds wrong"}},
		{at16, between(1, 17, flow.Blurred), []string{"out-of-bounds paths"}},
		{at16, between(17, 99, flow.Blurred), []string{"out-of-bounds wrong"}},
		{at16, between(-1, 8, flow.Exact), []string{"out-of-bounds wrong"}},
		{at16, between(0, flow.Far, flow.Unstated), []string{"out-of-bounds size"}},
		{at16, between(1, 17, flow.Relocated), []string{"relocated-access loader"}},
		{at16, between(0, 8, flow.Exact), []string{"empty-buffer wrong"}},
		{at16, between(0, 8, flow.Blurred), []string{"empty-buffer paths"}},
		{between(-16, -4, flow.Machine), between(8, 8, flow.Exact), []string{"out-of-bounds machine"}},
		{between(-16, -4, flow.Exact), between(8, 9, flow.Blurred), []string{"out-of-bounds wrong"}},
		{between(0, 0, flow.Exact), between(0, flow.Far, flow.Unstated), []string{"out-of-bounds wrong"}},
	} {
		var got []string
		for _, v := range Judge(buffer(c.offset, c.size)) {
			if v.Wrong == dialect.All {
				v.Doubt = "wrong"
			}
			got = append(got, fmt.Sprint(v.Rule, " ", v.Doubt))
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%+v bytes at %+v: %q, want %q", c.size, c.offset, got, c.want)
		}
	}
}

func TestEarlyKernelsCountAnIndexFromItsArray(t *testing.T) {
	store := flow.Access{Start: -56, End: 0, Anchor: -256, Offset: between(-56, -1, flow.Exact), Counted: true}
	store.Use, store.Size = flow.Write, between(1, 1, flow.Exact)
	if got, want := DepthOf(&store), (Depth{Frame: 56, Early: 256}); got != want {
		t.Errorf("a store needs %+v, want %+v", got, want)
	}
	store.Handling = flow.AsBuffer
	if got, want := DepthOf(&store), (Depth{Frame: 56, Early: 56}); got != want {
		t.Errorf("a helper's buffer needs %+v, want %+v", got, want)
	}
}

func TestEarlyKernelsCountOnlyALoadFromANegativeIndex(t *testing.T) {
	for use, want := range map[flow.Use]model.Bytes{flow.Read: 16, flow.MayWrite: 0} {
		a := flow.Access{Start: -16, Offset: between(-16, -8, flow.Exact), Use: use, Counted: true}
		if got := DepthOf(&a).Early; got != want {
			t.Errorf("use %d needs %d bytes, want %d", use, got, want)
		}
	}
}

func TestEarlyKernelsDoNotCountAnEmptyOutput(t *testing.T) {
	a := buffer(between(-288, -288, flow.Exact), between(0, 0, flow.Exact))
	a.Use = flow.Write
	if got, want := DepthOf(a), (Depth{Frame: 288}); got != want {
		t.Errorf("it needs %+v, want %+v", got, want)
	}
}
