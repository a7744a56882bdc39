// Package heapfloor keeps the garbage collector from running while the heap is small.
//
// When many objects are read, much garbage passes through a small heap, and each collection goes through the whole
// report so far. A higher GOGC saves as much time, but multiplies the memory of a large object.
package heapfloor

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// floor counts all of the runtime's memory, of which about a fifth is not the heap.
const floor = 48 << 20

// Keep has each collection wait until memory reaches the floor, up to the first after which the usual rule would wait
// as long. It leaves a process alone that has GOGC or GOMEMLIMIT set.
var Keep = sync.OnceFunc(keep)

func keep() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		// A raised percentage would serve too, but would multiply a sudden peak before it could be lowered.
		debug.SetMemoryLimit(floor)
		watch(debug.SetGCPercent(-1))
	}
}

func watch(usualPercent int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	if live[0].Value.Uint64() > floor*2/5 {
		debug.SetGCPercent(usualPercent)
		debug.SetMemoryLimit(math.MaxInt64)
		return
	}
	// Nothing refers to this, so its cleanup follows the next collection.
	runtime.AddCleanup(new([32]byte), watch, usualPercent)
}
