package slab_test

import (
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/slab"
)

func TestPartsAreZeroAndApart(t *testing.T) {
	// Of these counts, the first two fill a slab of 5 and the others come from the heap.
	counts := []int{2, 3, 1, 9}
	for name, s := range map[string]*slab.Slab[int]{"five": slab.New[int](5), "nil": nil} {
		var parts [][]int
		for i, count := range counts {
			part := s.Take(count)
			if !slices.Equal(part, make([]int, count)) {
				t.Errorf("%s: took %v, want %d zeros", name, part, count)
			}
			copy(part, slices.Repeat([]int{i + 1}, count))
			parts = append(parts, part)
		}
		parts[0] = append(parts[0], 1)[:counts[0]]
		for i, part := range parts {
			if want := slices.Repeat([]int{i + 1}, counts[i]); !slices.Equal(part, want) {
				t.Errorf("%s: part %d is %v, want %v", name, i, part, want)
			}
		}
	}
}

func TestResetGivesTheSameMemoryCleared(t *testing.T) {
	s := slab.New[int](2)
	first := s.Take(2)
	first[0], first[1] = 7, 8
	s.Reset()
	if second := s.Take(2); &second[0] != &first[0] || !slices.Equal(second, []int{0, 0}) {
		t.Errorf("took %v at %p, want zeros at %p", second, second, first)
	}
}
