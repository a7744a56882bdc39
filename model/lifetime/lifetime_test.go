package lifetime_test

import (
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

func TestIntervalsThatMeetAreMergedButDoNotOverlap(t *testing.T) {
	live := lifetime.Merge([]model.Interval{{10, 12}, {4, 6}, {0, 4}, {1, 2}})
	if want := []model.Interval{{0, 6}, {10, 12}}; !slices.Equal(live, want) {
		t.Fatalf("merged to %v, want %v", live, want)
	}
	if lifetime.Overlap(live, []model.Interval{{6, 10}}) || !lifetime.Overlap(live, []model.Interval{{6, 11}}) {
		t.Errorf("%v must overlap what ends at 11, and not what ends at 10", live)
	}
}

func TestEndsComeBeforeStarts(t *testing.T) {
	early, late := &model.Occupant{Live: []model.Interval{{0, 4}}}, &model.Occupant{Live: []model.Interval{{4, 9}}}
	want := []lifetime.Turn{{0, 1, early}, {4, -1, early}, {4, 1, late}, {9, -1, late}}
	if got := lifetime.Turns([]*model.Occupant{late, early}); !slices.Equal(got, want) {
		t.Errorf("the turns are %v, want %v", got, want)
	}
}
