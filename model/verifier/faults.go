package verifier

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// addFaults makes a violation of each fault that the kernel will refuse, and a caution of each that it may.
// It leaves out those at the places that are spared.
func (j *judge) addFaults(o *outcome, t weighed, faults []model.Fault, spared []int) {
	if len(faults) == 0 {
		return
	}
	routeTo := t.reach.routes()
	for i := range faults {
		if slices.Contains(spared, i) {
			continue
		}
		fault := &faults[i]
		refusing, doubting := j.history.with(fault.Refused), j.history.with(fault.Unproved)
		o.failing |= refusing
		if (refusing|doubting)&j.judged == 0 {
			continue
		}
		f := t.finding(fault.Rule, routeTo(fault.Function))
		f.Function, f.Instruction, f.Position = fault.Function, &fault.Instruction, fault.Position
		f.Fault, f.Path, f.periods = fault, fault.Path, refusing
		if refusing&j.judged != 0 {
			j.refuse(o, f)
		} else {
			f.periods, f.Unproved = doubting, true
			o.cautions = append(o.cautions, f)
		}
	}
}

// refuse adds a violation, or a caution if an enterprise kernel may have a verifier that does not object.
func (j *judge) refuse(o *outcome, f finding) {
	f.byBackports = j.kernel.enterprise != "" && j.judged&^f.periods != 0
	if f.byBackports {
		o.cautions = append(o.cautions, f)
	} else {
		o.violations = append(o.violations, f)
	}
}
