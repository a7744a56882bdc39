package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
)

// makeStatic offers to leave in read-only data each variable that the code fills with constants and then only reads.
func (a *Adviser) makeStatic(f *frame) {
	if f.words.Static == "" {
		return
	}
	for _, v := range f.variables {
		if !a.isTable(v) {
			continue
		}
		table := []*variable{v}
		c := changeTo(model.AdviceStaticConst, table).shrinking(table, 0)
		c.Message = fmt.Sprintf("Declare %s (%d bytes) as %s, with its values in the initializer: it is only read, "+
			"yet it is built on the stack each time.", v.Name, v.Size, f.words.Static)
		if !v.isConstant() {
			// Older compilers copy the values from read-only data, and spill some on the way.
			c.doubtful, c.Message = true, c.Message+" That needs an initializer that is constant."
			c.vacated = f.slotsOnlyFor(func(o *model.Occupant) bool {
				return o.Kind == model.KindSpill && lineOf(o) == lineOf(v.Occupant)
			})
		}
		v.static = f.offer(c, 2*word) && v.isConstant()
	}
}

func (a *Adviser) isTable(v *variable) bool {
	// The copies of an inlined variable may each hold other constants, which came from the call's arguments.
	sameInAll := len(v.copies) == 1 || strings.HasPrefix(v.Type, "const ") || strings.HasSuffix(v.Type, "]")
	declaredSo := v.Size >= largeObject && strings.HasPrefix(v.Type, "const ") && strings.HasSuffix(v.Type, "]") &&
		!v.isFilled()
	// The kernel takes it that a global function writes what it is given.
	mayWrite := func(feed model.Feed) bool {
		callee := a.functions[model.FunctionID(feed.Callee)]
		return callee != nil && callee.Global && callee.IsOwn() || outlivesCall(feed)
	}
	return v.Name != "" && v.Library == "" && (v.isConstant() || declaredSo) && v.isWhole() && sameInAll &&
		!v.isPrinted() && !v.HoldsPointer && !v.isUsedAs(helper.StackOnly) && !isVerifierObject(v.Type) &&
		!slices.ContainsFunc(v.feeds, mayWrite)
}
