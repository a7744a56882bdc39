package saved

import (
	"reflect"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

func inEras() model.Object {
	return model.Object{
		Functions: []model.Function{{ID: "p", FullFrame: 576, NarrowedBytes: 64}, {ID: "q"}},
		Programs: []model.Program{
			{ID: "p", Loadings: []model.Loading{{
				Frames: []model.LoadedFrame{{Function: "p", FullFrame: 560, NarrowedBytes: 64}},
			}}},
			{ID: "q", Faults: []model.Fault{
				{Rule: model.RuleOutOfBounds, Older: model.Certain, Newer: model.Certain, Latest: model.Possible},
				{Rule: model.RuleUninitializedRead, Older: "possible", Newer: "possible", Latest: "possible"},
			}},
		},
	}
}

func TestErasKeepTheirVerdicts(t *testing.T) {
	for release, want := range map[string]struct {
		depth                model.Bytes
		violations, cautions int
	}{"5.10": {576, 1, 1}, "6.1": {576, 1, 1}, "6.9": {560, 1, 1}, "6.12": {496, 1, 1}, "7.0": {496, 0, 2}} {
		report := model.Report{Objects: []model.Object{inEras()}}
		fromEras(&report.Objects[0])
		kernel, err := verifier.ParseKernel(release)
		if err != nil {
			t.Fatal(err)
		}
		verifier.Judge(&report, kernel)
		p, q := report.Objects[0].Programs[0], report.Objects[0].Programs[1]
		if p.Depth != want.depth || len(q.Violations) != want.violations || len(q.Cautions) != want.cautions {
			t.Errorf("%s: a depth of %d, %+v and %+v", release, p.Depth, q.Violations, q.Cautions)
		}
	}
}

func TestSummarizeUndoesUpgrade(t *testing.T) {
	object, want := inEras(), inEras()
	fromEras(&object)
	fromEras(&want)
	eachFrame(&object, func(_ *model.Narrowings, bytes *model.Bytes) { *bytes = 0 })
	eachFault(&object, func(f *model.Fault) { f.Older, f.Newer, f.Latest = "", "", "" })
	Summarize(&object)
	if !reflect.DeepEqual(object, want) {
		t.Errorf("got %+v, want %+v", object, want)
	}
}
