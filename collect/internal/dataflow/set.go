package dataflow

import (
	"iter"
	"math/bits"

	"github.com/bpfstack/bpfstack/collect/internal/code"
)

const wordBits = 64

// Set has one bit for each fact. Sets that are used together must be made for the same number of facts.
type Set []uint64

// NewSet returns an empty set with room for so many facts.
func NewSet(facts int) Set { return make(Set, wordsFor(facts)) }

func wordsFor(facts int) int { return (facts + wordBits - 1) / wordBits }

// Has reports whether the fact is in the set.
func (s Set) Has(fact int) bool { return s[uint(fact)/wordBits]>>(uint(fact)%wordBits)&1 != 0 }

// Add puts in the facts from first up to end.
func (s Set) Add(first, end int) {
	for word := first / wordBits; word*wordBits < end; word++ {
		s[word] |= Span(first-word*wordBits, end-word*wordBits)
	}
}

// Remove takes out the facts from first up to end.
func (s Set) Remove(first, end int) {
	for word := first / wordBits; word*wordBits < end; word++ {
		s[word] &^= Span(first-word*wordBits, end-word*wordBits)
	}
}

// Unite adds the facts of another set, and reports whether any was new.
func (s Set) Unite(other Set) (changed bool) {
	var added uint64
	for i, word := range other {
		added |= word &^ s[i]
		s[i] |= word
	}
	return added != 0
}

// Intersect keeps the facts that another set has too.
func (s Set) Intersect(other Set) {
	for i, word := range other {
		s[i] &= word
	}
}

// Subtract takes out the facts of another set.
func (s Set) Subtract(other Set) {
	for i, word := range other {
		s[i] &^= word
	}
}

// All yields the facts in ascending order.
func (s Set) All() iter.Seq[int] { return s.Common(s) }

// Common yields, in ascending order, the facts that another set has too.
func (s Set) Common(other Set) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			word &= other[i]
			for ; word != 0; word &= word - 1 {
				if !yield(wordBits*i + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Sets holds a [Set] for each block of a graph. The zero value gives every block a set with no room.
type Sets struct {
	words int
	bits  []uint64
}

// NewSets returns empty sets with room for so many facts.
func NewSets(graph *code.Graph, facts int) Sets {
	return Sets{wordsFor(facts), make([]uint64, wordsFor(facts)*len(graph.Blocks))}
}

// Of returns the set of a block. Changing it changes s.
func (s Sets) Of(block code.BlockID) Set { return s.bits[int(block)*s.words:][:s.words] }
