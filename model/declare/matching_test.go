package declare

import (
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model"
)

func TestEachGlobIsMatchedOnce(t *testing.T) {
	object := model.Object{Programs: []model.Program{{ID: "a"}}, Functions: []model.Function{{ID: "a", Name: "a"}}}
	p := programs{object.Programs, object.FunctionsByID(), true, map[string][]model.FunctionID{}}
	for range 2 {
		found, open := p.matching([]Word{{Text: "a*"}, {Text: "absent"}, {Text: "b*"}})
		if !slices.Equal(found, []model.FunctionID{"a"}) || !open {
			t.Errorf("got %v, open %t", found, open)
		}
		p.functions = nil // A second search would panic.
	}
}
