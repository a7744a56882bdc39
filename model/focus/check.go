package focus

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
)

// A check that is not small explains only so many programs, whose worst variants are in only so many objects.
const (
	mostExplained        = 30
	mostExplainedObjects = 6
	// A finding about one access needs no advice, so any number are explained, in more objects.
	mostAccessObjects = 24
)

// OfCheck reports of each entry of a result whether its findings are explained. With whole, all are. Otherwise, of
// the worst programs, it is each variant that is the first to have some finding, in all of its cases.
func OfCheck(result *budget.Result, whole bool) func(*budget.Program) bool {
	explained, seen := map[budget.Variant]bool{}, topics{}
	names, objects, advised, full := map[model.FunctionID]bool{}, map[string]bool{}, 0, false
	for _, entry := range result.WorstFirst() {
		if whole || entry.Status == budget.Pass {
			break
		}
		// The entry that would waive a caution names its file and variable.
		if slices.ContainsFunc(entry.Findings, func(f budget.Finding) bool { return f.Waiver != nil }) {
			explained[entry.Variant()] = true
		}
		if !names[entry.ID] {
			isPast := func(most int) bool {
				return len(objects) >= most && len(result.Programs) > few && !objects[entry.Object]
			}
			if slices.ContainsFunc(entry.Findings, func(f budget.Finding) bool { return f.Function == "" }) {
				full = full || advised == mostExplained || isPast(mostExplainedObjects)
				if full {
					continue
				}
				advised++
			} else if isPast(mostAccessObjects) {
				continue
			}
			names[entry.ID], objects[entry.Object] = true, true
		}
		own := make([]topic, len(entry.Findings))
		for i := range entry.Findings {
			f := &entry.Findings[i]
			own[i] = topic{program: entry.ID, function: f.Function, rule: f.Rule, grave: f.Status == budget.Fail}
		}
		if seen.add(own) {
			explained[entry.Variant()] = true
		}
	}
	return func(entry *budget.Program) bool { return whole || explained[entry.Variant()] }
}
