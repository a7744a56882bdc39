package annotate

import (
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model"
)

// A helper with a 16-byte buffer is inlined three times. Two copies share their bytes, and the third is live at
// the peak, together with half a register that the function itself spills.
func TestSharedBytesCountOnce(t *testing.T) {
	line := func(n int) model.Position { return model.Position{File: "a.c", Line: n} }
	call := func(n int) []model.InlinedCall { return []model.InlinedCall{{Function: "helper", Position: line(n)}} }
	buffer := func(offset model.Offset, calledAt int, at model.InstructionIndex) model.Occupant {
		return model.Occupant{
			Name: "buffer", Kind: model.KindVariable, Offset: offset, Size: 16, Position: line(2),
			Inlined: call(calledAt), Live: []model.Interval{{at, at + 1}},
		}
	}
	spill := model.Occupant{
		Kind: model.KindSpill, Offset: -40, Size: 4, Position: line(12), Live: []model.Interval{{2, 3}},
	}
	shared := []model.Occupant{buffer(-16, 11, 0), buffer(-16, 12, 1)}
	object := &model.Object{Functions: []model.Function{{
		ID: "f", Position: line(10), Frame: 40, Peak: &model.Peak{Bytes: 24, Instruction: 2},
		Slots: []model.Slot{
			{Base: model.BaseR10, Offset: -16, Size: 16, Occupants: shared},
			{Base: model.BaseR10, Offset: -32, Size: 16, Occupants: []model.Occupant{buffer(-32, 13, 2)}},
			{Base: model.BaseR10, Offset: -40, Size: 8, Occupants: []model.Occupant{spill}},
		},
		Trace: []model.Instruction{
			{Position: line(3), Inlined: call(11), Live: 16},
			{Position: line(3), Inlined: call(12), Live: 16},
			{Position: line(3), Inlined: call(13), Live: 24},
		},
	}}}
	a := Function(object, &object.Functions[0], Options{})
	want := []Total{
		{Function: "f", Spilled: 8, AtPeak: 8, WithInlined: 40},
		{Function: "helper", Declared: 32, AtPeak: 16, WithInlined: 32},
	}
	if !slices.Equal(a.Totals, want) || len(a.AtPeak) != 2 || a.AtPeak[0].Bytes != 16 {
		t.Errorf("the totals are %+v with %+v at the peak, want %+v", a.Totals, a.AtPeak, want)
	}
	own, helper := a.Listings[0].Lines, a.Listings[1].Lines
	if own[1].Peak || *own[1].Live != 16 || own[2].Spilled != 8 || !own[3].Peak || *own[3].Live != 24 {
		t.Errorf("the function's lines are %+v", own)
	}
	if helper[0].Declared != 32 || helper[0].Live != nil || !helper[1].Peak || *helper[1].Live != 24 {
		t.Errorf("the helper's lines are %+v", helper)
	}
}

func TestALibraryBetweenOwnFunctionsIsLeftOut(t *testing.T) {
	own, library := model.Position{File: "main.rs", Line: 7}, model.Position{File: "/rustc/1/iter.rs", Line: 90}
	got := ownCalls([]model.InlinedCall{
		{Function: "sum", Position: own}, {Function: "fold", Position: library},
		{Function: "closure", Position: library},
	})
	if want := []model.InlinedCall{{Function: "closure", Position: own}}; !slices.Equal(got, want) {
		t.Errorf("the calls are %+v, want %+v", got, want)
	}
}

func TestCallsOutsideLibrariesAreNotCopied(t *testing.T) {
	calls := []model.InlinedCall{{Function: "helper", Position: model.Position{File: "own.c", Line: 1}}}
	if got := ownCalls(calls); len(got) != 1 || &got[0] != &calls[0] {
		t.Errorf("got a copy, %v", got)
	}
}
