package verifier

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// addStackArguments judges the functions that pass or take arguments through R11.
func (j *judge) addStackArguments(o *outcome, t weighed) {
	user, jumping := t.argumentUser()
	if user == nil {
		return
	}
	var lacking periods
	for period, r := range j.history.variants(j.considered, dialect.All) {
		if !r.arguments || !r.dialect.Traits().Has(dialect.AllowsStackArguments) {
			lacking |= period
		}
	}
	if jumping {
		lacking = j.considered
	}
	o.failing |= lacking
	if lacking&j.judged != 0 {
		f := t.finding(model.RuleStackArguments, t.reach.routes()(user.ID))
		f.Function, f.Position, f.Jumping, f.periods = user.ID, user.Position, jumping, lacking
		j.refuse(o, f)
	}
}

// argumentUser returns a function that has stack arguments, or nil. If it can, it returns one that the kernel
// refuses because it leads to a tail call.
// That check runs before dead code is removed, so a dead tail call counts.
func (t weighed) argumentUser() (user *model.Function, jumping bool) {
	for _, at := range t.reach.notable {
		f := t.nodes[at].function
		jumps := t.best[at][keptBytes].value != none
		// The order of the nodes depends on the object's other programs, which must not show in this one.
		if f.StackArguments && (user == nil || jumps && !jumping || jumps == jumping && f.ID < user.ID) {
			user, jumping = f, jumps
		}
	}
	return user, jumping
}
