package main

import (
	"io"
	"os"
	"testing"
)

// benchmarkInput is the object or folder to time: BPFSTACK_BENCH, or else a fixture.
func benchmarkInput() string {
	if path := os.Getenv("BPFSTACK_BENCH"); path != "" {
		return path
	}
	return "../../testdata/waste.o"
}

func benchmarkCommand(b *testing.B, args ...string) {
	b.Helper()
	b.ReportAllocs()
	for b.Loop() {
		if run(append(args, benchmarkInput()), nil, io.Discard, io.Discard) == exitError {
			b.Fatalf("bpfstack %v could not read %s", args, benchmarkInput())
		}
	}
}

func BenchmarkCheck(b *testing.B)      { benchmarkCommand(b, "check") }
func BenchmarkReportJSON(b *testing.B) { benchmarkCommand(b, "report", "--format", "json") }
func BenchmarkReportText(b *testing.B) { benchmarkCommand(b, "report") }
func BenchmarkReportHTML(b *testing.B) { benchmarkCommand(b, "report", "--format", "html") }
