package budget

import (
	"errors"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/pairing"
)

// pairWithBaseline sets each candidate's counterpart. A program that has none is new.
func pairWithBaseline(report, baseline *model.Report, all []*candidate) error {
	type key struct {
		object *model.Object
		id     model.FunctionID
	}
	before := map[key]*model.Program{}
	for _, pair := range pairing.Objects(baseline.Objects, report.Objects) {
		if pair.Before == nil {
			continue
		}
		for i, program := range pair.Before.Programs {
			before[key{pair.After, program.ID}] = &pair.Before.Programs[i]
		}
	}
	paired := false
	for _, c := range all {
		c.before = before[key{c.object, c.program.ID}]
		paired = paired || c.before != nil
	}
	if !paired {
		return errors.New("the baseline has none of these programs: objects pair up by their path below the folder given")
	}
	return nil
}
