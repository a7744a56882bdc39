package pairing

import (
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Program is one program of one object.
type Program struct {
	Object *model.Object
	ID     model.FunctionID
}

// Matches says what has become of each program.
type Matches struct {
	Objects []Pair
	// Before gives, for a program of the new side, the old object that has it.
	Before map[Program]*model.Object
	// Vanished holds the programs of the old side that have no partner, in its order.
	Vanished []Program
}

// Programs pairs the programs of paired objects by name. One whose object was renamed or moved, or that went to
// another, then pairs with what is left of its name, if that or the ends of the paths leave no doubt.
func Programs(before, after *model.Report) (*Matches, error) {
	pairs, err := Objects(before, after)
	if err != nil {
		return nil, err
	}
	m := &Matches{Objects: pairs, Before: map[Program]*model.Object{}}
	old, current, taken := programsOf(before), programsOf(after), map[Program]bool{}
	partners := map[*model.Object]*model.Object{}
	for _, pair := range pairs {
		partners[pair.After] = pair.Before
	}
	for _, program := range old {
		taken[program] = false
	}
	join := func(was, is Program) { m.Before[is], taken[was] = was.Object, true }
	for _, program := range current {
		was := Program{partners[program.Object], program.ID}
		if _, exists := taken[was]; exists {
			join(was, program)
		}
	}
	dropPaired := func() {
		old = slices.DeleteFunc(old, func(p Program) bool { return taken[p] })
		current = slices.DeleteFunc(current, func(p Program) bool { return m.Before[p] != nil })
	}
	dropPaired()
	// The true partner of what is left may be among what a report lacks.
	if isWhole(before) && isWhole(after) {
		for names := longestPath(current); names >= 0; names-- {
			olds := byEnding(old, names)
			for key, same := range byEnding(current, names) {
				if len(same) == 1 && len(olds[key]) == 1 {
					join(olds[key][0], same[0])
				}
			}
			dropPaired()
		}
	}
	m.Vanished = old
	return m, nil
}

func isWhole(report *model.Report) bool {
	return report.Omitted.Programs == 0 && len(report.Unreadable) == 0
}

func programsOf(report *model.Report) []Program {
	var programs []Program
	for i := range report.Objects {
		for j := range report.Objects[i].Programs {
			programs = append(programs, Program{&report.Objects[i], report.Objects[i].Programs[j].ID})
		}
	}
	return programs
}

func longestPath(programs []Program) int {
	longest := 0
	for _, program := range programs {
		longest = max(longest, len(pathsOf(program.Object).full))
	}
	return longest
}

// ending is a program's name with the last few names of its object's path.
type ending struct {
	id   model.FunctionID
	path string
}

func byEnding(programs []Program, names int) map[ending][]Program {
	groups := map[ending][]Program{}
	for _, program := range programs {
		full := pathsOf(program.Object).full
		key := ending{program.ID, strings.Join(full[:min(names, len(full))], "/")}
		groups[key] = append(groups[key], program)
	}
	return groups
}
