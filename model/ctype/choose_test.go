package ctype

import (
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model"
)

func TestOnStackTellsApartTypesOfOneName(t *testing.T) {
	word := &Type{Kind: Base, Name: "int", Size: 4}
	record := func(name string, words int) *Type {
		record := &Type{Kind: Struct, Name: name, Size: model.Bytes(4 * words)}
		for i := range words {
			record.Members = append(record.Members, Member{Name: "m", Type: word, Start: Bits(32 * i)})
		}
		return record
	}
	small, large, pointed := record("key", 1), record("key", 2), record("pointed", 1)
	set, err := NewSet(DWARF, []*Type{word, small, large, pointed}, nil)
	if err != nil {
		t.Fatal(err)
	}
	object := &model.Object{
		Layouts: []model.Layout{{Name: "struct key", Size: 8}},
		Functions: []model.Function{{Slots: []model.Slot{{Occupants: []model.Occupant{
			{Type: "const struct key[3]", Layout: 1}, {Type: "struct pointed *"}, {Type: "struct pointed *[2]"},
		}}}}},
	}
	answer, err := set.Ask(Query{Question: Sizes, OnStack: object})
	if err != nil || !slices.Equal(answer.Entries, []Entry{{Type: large}}) {
		t.Errorf("answer %+v, error %v", answer, err)
	}
}
