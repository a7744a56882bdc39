package elffile

import (
	"slices"
	"sync"
	"sync/atomic"
)

// buffers hands out the parts of one slab. Over a folder of objects, their sections would otherwise be
// a sixth of all that is allocated.
type buffers struct {
	slab *[slabSize]byte
	used atomic.Int64
}

// slabSize is enough for most objects. The part that an object leaves untouched costs no memory.
const slabSize = 1 << 20

var slabs = sync.Pool{New: func() any { return new([slabSize]byte) }}

// Borrow lets the file read into memory that others have used. Nothing that it has read is valid after giveBack.
func (f *File) Borrow() (giveBack func()) {
	f.buffers.slab, _ = slabs.Get().(*[slabSize]byte)
	return func() { slabs.Put(f.buffers.slab) }
}

// Buffer returns memory to read a part of the file into. It may hold anything.
func (f *File) Buffer(size int64) []byte {
	if b := &f.buffers; b.slab != nil && size <= slabSize {
		if end := b.used.Add(size); end <= slabSize {
			return slices.Clip(b.slab[end-size : end])
		}
	}
	return make([]byte, size)
}
