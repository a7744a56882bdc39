package wording

import (
	"testing"

	"github.com/bpfstack/bpfstack/model"
)

func TestAnAbsentTypeIsOneCauseOnEveryLine(t *testing.T) {
	rootOf := func(line int, name string) model.Root {
		return Fault{Fault: &model.Fault{
			Cause: model.CauseAbsent, Position: model.Position{File: "a.c", Line: line},
			Relocation: model.Relocation{Type: name},
		}}.root()
	}
	first := rootOf(1, "struct a")
	if !first.IsKnown() || first != rootOf(2, "struct a") || first == rootOf(1, "struct b") {
		t.Errorf("roots go by lines, not by types: %+v", first)
	}
}
