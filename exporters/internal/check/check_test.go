package check

import (
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
)

func TestSARIFDescribesEveryRule(t *testing.T) {
	described := map[model.Rule]bool{}
	for _, r := range sarifRules() {
		described[r.ID] = r.ShortDescription.Text != "" && r.FullDescription.Text != "" && r.Help.Text != ""
	}
	for _, row := range slices.Concat(model.Rules, budget.Rules) {
		if !described[row.Rule] {
			t.Errorf("%s lacks the Title, Why or Cure of its row", row.Rule)
		}
	}
}

func TestCasesAreNamedBriefly(t *testing.T) {
	result := &budget.Result{Cases: []budget.Case{
		{Kernel: "5.10"}, {Kernel: "6.1"}, {Kernel: "5.10", Arch: "arm64"}, {Kernel: "6.1", Arch: "arm64"},
	}}
	for count, want := range map[int]string{
		2: "5.10, 6.1 on x86_64", 3: "5.10, 6.1 on x86_64; 5.10 on arm64", 4: "5.10, 6.1 on x86_64 and arm64",
	} {
		if got := casesText(result.Cases, result.Cases[:count]); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
