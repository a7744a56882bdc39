package code

import (
	"iter"
	"math/bits"
)

// indexSet is a set of a function's instructions. It tells the place of one among them without a search.
type indexSet struct {
	words []uint64
	// before holds, for each word, how many members the earlier words have.
	before []int32
}

const wordBits = 64

func newIndexSet(length Index) indexSet { return indexSet{words: make([]uint64, length/wordBits+1)} }

func (s indexSet) add(at Index) { s.words[uint32(at)/wordBits] |= 1 << (uint32(at) % wordBits) }

func (s indexSet) has(at Index) bool {
	word := uint32(at) / wordBits
	return int(word) < len(s.words) && s.words[word]>>(uint32(at)%wordBits)&1 != 0
}

// count returns the number of members. Call it after the last is added, and before [indexSet.upTo].
func (s *indexSet) count() (count int) {
	s.before = make([]int32, len(s.words))
	for i, word := range s.words {
		s.before[i] = int32(count)
		count += bits.OnesCount64(word)
	}
	return count
}

func (s indexSet) all() iter.Seq[Index] {
	return func(yield func(Index) bool) {
		for i, word := range s.words {
			for ; word != 0; word &= word - 1 {
				if !yield(Index(i*wordBits + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// upTo counts the members at or before an instruction.
func (s indexSet) upTo(at Index) int32 {
	word := at / wordBits
	return s.before[word] + int32(bits.OnesCount64(s.words[word]<<(wordBits-1-at%wordBits)))
}
