package verifier

import (
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

func TestCopiesOfAnAccessInOtherLoadingsAreToldOnce(t *testing.T) {
	report := reportOf("tc", ladder(16))
	program := &report.Objects[0].Programs[0]
	for at, line := range []int{7, 7, 9} {
		program.Faults = append(program.Faults, model.Fault{
			Rule: model.RuleEmptyBuffer, Refused: dialect.All, Function: program.ID, Owner: program.ID, Anchor: -8,
			Instruction: model.InstructionIndex(at), Position: model.Position{File: "a.c", Line: line},
		})
	}
	program.Loadings = []model.Loading{{Spared: []int{1, 2}}, {Spared: []int{0}}}
	Judge(report, DefaultKernel)
	if got := program.Violations; len(got) != 2 || *got[0].Instruction != 0 || *got[1].Instruction != 2 {
		t.Errorf("got %+v, want instructions 0 and 2", got)
	}
}
