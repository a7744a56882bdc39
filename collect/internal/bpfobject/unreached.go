package bpfobject

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/plan"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// dropUnreached follows Cilium's loader, which leaves out a tagged program that no live tail call leads to.
func (b *builder) dropUnreached(tagged map[model.FunctionID]bool, found *plan.Findings, arrays progArrays) {
	var pending []model.FunctionID
	for _, program := range b.object.Programs {
		if !tagged[program.ID] {
			pending = append(pending, program.ID)
		}
	}
	if len(tagged) == 0 || len(pending) == 0 {
		return
	}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, jump := range found.LiveJumps(b.numbers[pending[0]]) {
			for _, target := range b.targetsOf(jump, arrays) {
				if tagged[target] {
					delete(tagged, target)
					pending = append(pending, target)
				}
			}
		}
	}
	var dropped []string
	b.object.Programs = slices.DeleteFunc(b.object.Programs, func(p model.Program) bool {
		if tagged[p.ID] {
			dropped = append(dropped, p.Name)
		}
		return tagged[p.ID]
	})
	if len(dropped) > 0 {
		const mostNamed = 4
		b.object.Notes = append(b.object.Notes, "With these constants no live tail call reaches "+
			phrase.List(dropped, mostNamed)+". Cilium's loader leaves such a program out, and so does this report.")
	}
}

// targetsOf returns every program that a tail call may land on.
func (b *builder) targetsOf(jump *flow.Jump, arrays progArrays) (targets []model.FunctionID) {
	for name, array := range arrays {
		if !jump.AnyMap && !slices.ContainsFunc(jump.Maps, func(m int) bool { return b.code.Maps[m].Name == name }) {
			continue
		}
		for index, programs := range array.entries {
			if jump.AnyIndex || slices.Contains(jump.Indexes, index) {
				targets = append(targets, programs...)
			}
		}
	}
	return targets
}
