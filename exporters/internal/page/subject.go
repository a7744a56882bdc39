package page

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/focus"
	"github.com/bpfstack/bpfstack/model/lists"
)

// subject is what a view is about: a program or else a function.
type subject struct {
	object *object
	// kind is "program" or "function".
	kind     string
	id       model.FunctionID
	program  *model.Program
	function *model.Function
	// namesakes counts the subjects of this name, and worst says that this is the first of them.
	namesakes int
	worst     bool
}

// fragments returns the view's own fragment. The worst variant also answers to its bare name.
func (s *subject) fragments() []string {
	fragments := []string{s.object.fragment(s.kind, s.id)}
	if s.worst {
		fragments = append(fragments, s.object.alias(s.kind, s.id))
	}
	return fragments
}

// familyFragment is that of the overview's rows of the name. A program's own function is listed as the program.
func (s *subject) familyFragment() string {
	kind := "function"
	if s.object.programs[s.id] != nil {
		kind = "program"
	}
	return partPrefix(fragmentOf(kind, "", s.id)) + "v"
}

// heading is the top of a view.
type heading struct {
	Kind, Name, Object string
	Fragment           string
	Aliases            []string
	// Kernel is set where it is not the one at the top of the page.
	Kernel string
	// Variant leads to the others, and is empty where no other object has the name.
	Variant link
}

func (s *subject) heading() heading {
	fragments := s.fragments()
	h := heading{
		Kind: s.kind, Name: s.object.functionLink(s.id).Text, Object: s.object.Label,
		Fragment: fragments[0], Aliases: fragments[1:], Kernel: s.object.ownKernel,
	}
	switch {
	case s.namesakes > 1 && s.worst:
		h.Variant = link{fmt.Sprintf("the worst of %d variants", s.namesakes), s.familyFragment()}
	case s.namesakes > 1:
		h.Variant = link{fmt.Sprintf("one of %d variants", s.namesakes), s.familyFragment()}
	}
	return h
}

// family holds the variants of a program or function, the worst first.
type family []*subject

// programFamilies puts the worst first. A margin that is not known may be worse than any that is.
func programFamilies(objects []*object) []family {
	var ranked []*subject
	for _, o := range objects {
		for i := range o.Programs {
			ranked = append(ranked, &subject{object: o, kind: "program", id: o.Programs[i].ID, program: &o.Programs[i]})
		}
	}
	slices.SortStableFunc(ranked, func(a, b *subject) int {
		return cmp.Or(gravestFirst(a, b), focus.WorstFirst(a.program, b.program))
	})
	return families(ranked)
}

func gravestFirst(a, b *subject) int {
	return severity(worstVerdict(b.program)) - severity(worstVerdict(a.program))
}

func severity(verdict model.Verdict) int {
	return slices.Index([]model.Verdict{model.Accepted, model.Undecided, model.Rejected}, verdict)
}

// functionFamilies puts the largest frame first.
func functionFamilies(objects []*object) []family {
	var ranked []*subject
	for _, o := range objects {
		for i := range o.Functions {
			function := &o.Functions[i]
			ranked = append(ranked, &subject{object: o, kind: "function", id: function.ID, function: function})
		}
	}
	slices.SortStableFunc(ranked, func(a, b *subject) int {
		return cmp.Compare(b.function.LeastFrame(), a.function.LeastFrame())
	})
	return families(ranked)
}

func families(ranked []*subject) []family {
	var all []family
	for _, group := range lists.Group(ranked, func(s *subject) model.FunctionID { return s.id }) {
		for i, s := range group {
			s.namesakes, s.worst = len(group), i == 0
		}
		all = append(all, group)
	}
	return all
}
