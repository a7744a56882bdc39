// Package slab hands out memory that one object after another can use.
//
// Over a folder, the sections and tables that are needed only while one object is read would otherwise be a third
// of all that is allocated, and the garbage collector would go through the growing report that much more often.
package slab

import (
	"slices"
	"sync/atomic"
)

// Slab is a block of elements. It is safe for concurrent use, and nil is one with no room.
type Slab[T any] struct {
	block []T
	taken atomic.Int64
}

// New returns a slab with room for so many elements.
func New[T any](room int) *Slab[T] { return &Slab[T]{block: make([]T, room)} }

// Take returns zero values. Those that it has no room for come from the heap.
func (s *Slab[T]) Take(count int) []T {
	if s != nil && count <= len(s.block) {
		if end := s.taken.Add(int64(count)); end <= int64(len(s.block)) {
			part := slices.Clip(s.block[int(end)-count : end])
			clear(part)
			return part
		}
	}
	return make([]T, count)
}

// Reset takes back all that was taken, which must no longer be in use.
func (s *Slab[T]) Reset() { s.taken.Store(0) }
