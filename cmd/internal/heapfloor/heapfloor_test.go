package heapfloor

import (
	"math"
	"runtime"
	"runtime/metrics"
	"testing"
)

func metric(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}

func TestOnlyASmallHeapWaitsForTheFloor(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	usualPercent := metric("/gc/gogc:percent")
	runtime.GC()
	keep()
	runtime.GC()
	if goal := metric("/gc/heap/goal:bytes"); goal < floor/2 || goal > floor {
		t.Errorf("an empty heap is collected at %d bytes, want most of %d", goal, floor)
	}
	large := make([]byte, floor)
	for collections := 0; metric("/gc/gomemlimit:bytes") != math.MaxInt64; collections++ {
		if collections == 1000 {
			t.Fatal("a large heap is still held to the floor")
		}
		runtime.GC()
	}
	runtime.KeepAlive(large)
	if percent := metric("/gc/gogc:percent"); percent != usualPercent {
		t.Errorf("a large heap may grow by %d%%, want %d%%", percent, usualPercent)
	}
}
