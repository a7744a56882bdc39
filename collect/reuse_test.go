package collect_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
)

// Objects take turns with the same memory, so one that kept or left something there would change another.
func TestAnObjectReadsTheSameWhateverCameBeforeOrAfter(t *testing.T) {
	paths, err := filepath.Glob("../testdata/loadings/*.o")
	if err != nil || len(paths) < 2 {
		t.Fatalf("fixtures: %v, %v", paths, err)
	}
	paths = append(paths, "../testdata/waste.o")
	read := func(path string) *model.Report { return collect.Paths([]string{path}, collect.Options{}) }
	spell := func(report *model.Report) string {
		text, err := json.Marshal(report)
		if err != nil || len(report.Objects) != 1 {
			t.Fatalf("%d objects, %v", len(report.Objects), err)
		}
		return string(text)
	}
	var reports []*model.Report
	var texts []string
	for i, path := range paths {
		reports = append(reports, read(path))
		texts = append(texts, spell(reports[i]))
	}
	for i, path := range slices.Backward(paths) {
		if spell(reports[i]) != texts[i] {
			t.Errorf("%s: its report changed when other objects were read", path)
		}
		if spell(read(path)) != texts[i] {
			t.Errorf("%s: its report depends on the object before it", path)
		}
	}
}
