package main

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
)

func TestCheckReadsDetailOnlyWhereWanted(t *testing.T) {
	wanted, other := filepath.Join(moduleRoot, "testdata", "waste.o"), filepath.Join(moduleRoot, "testdata", "combined.o")
	cmd := &cobra.Command{}
	cmd.SetErr(io.Discard)
	inputs := readFrames(cmd, &loader{}, []string{wanted, other})
	objects := inputs.report.Objects
	if len(objects) != 2 || hasDetail(&objects[0]) || hasDetail(&objects[1]) {
		t.Fatalf("want two objects without slots: %+v", inputs.report)
	}
	if !inputs.addDetail(map[string]bool{wanted: true}) || !hasDetail(&objects[0]) || hasDetail(&objects[1]) {
		t.Errorf("slots: %t and %t, want true and false", hasDetail(&objects[0]), hasDetail(&objects[1]))
	}
}
