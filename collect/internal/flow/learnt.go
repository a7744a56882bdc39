package flow

import "sync"

// Summaries holds what quick runs of one [Interpreter] have learnt of callees, which depends on nothing else.
// It keeps the work linear where many functions lend addresses to the same ones. It also bears on how far the next
// run gets within the work limit, so the same runs must share one, in the same order. The zero value is empty.
type Summaries struct{ byMode [Quick + 1]*memory }

func (s *Summaries) of(mode Mode) *memory {
	if s.byMode[mode] == nil {
		s.byMode[mode] = newMemory()
	}
	return s.byMode[mode]
}

// Forget empties the summaries.
func (s *Summaries) Forget() {
	for _, m := range s.byMode {
		if m != nil {
			m.recycle()
		}
	}
	clear(s.byMode[:])
}

// memory is what outlives the run of one callee.
type memory struct {
	sets          *sets
	summaries     map[string]*summary
	origins       []origin
	originNumbers map[origin]int32
}

var memories = sync.Pool{New: func() any {
	return &memory{
		sets: &sets{numbers: map[uint64]int32{}}, summaries: map[string]*summary{}, originNumbers: map[origin]int32{},
	}
}}

func newMemory() *memory {
	m, _ := memories.Get().(*memory)
	return m
}

// recycle keeps no large map, since to clear one takes as long as it ever was.
func (m *memory) recycle() {
	if len(m.sets.lists)+len(m.summaries)+len(m.origins) > maxRecycled {
		return
	}
	clear(m.summaries)
	clear(m.originNumbers)
	clear(m.sets.numbers)
	clear(m.sets.unions[:])
	m.origins, m.sets.lists, m.sets.room = m.origins[:0], m.sets.lists[:0], m.sets.room[:0]
	memories.Put(m)
}
