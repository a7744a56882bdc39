package budget

import (
	"errors"
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// pairWithBaseline sets each candidate's counterpart. A program that has none is new.
func pairWithBaseline(report, baseline *model.Report, all []*candidate) error {
	type key struct {
		object *model.Object
		id     model.FunctionID
	}
	before := map[key]*model.Program{}
	for now, then := range pairObjects(baseline, report) {
		for i := range then.Programs {
			before[key{now, then.Programs[i].ID}] = &then.Programs[i]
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

// pairObjects maps the report's objects to the baseline's, as a diff pairs them.
func pairObjects(baseline, report *model.Report) map[*model.Object]*model.Object {
	pairs := map[*model.Object]*model.Object{}
	if len(baseline.Objects) == 1 && len(report.Objects) == 1 {
		pairs[&report.Objects[0]] = &baseline.Objects[0]
		return pairs
	}
	namesakes := map[string][]*model.Object{}
	for i, object := range baseline.Objects {
		namesakes[object.RelativePath] = append(namesakes[object.RelativePath], &baseline.Objects[i])
	}
	for _, anyFolder := range []bool{false, true} {
		for i := range report.Objects {
			now := &report.Objects[i]
			free := namesakes[now.RelativePath]
			at := slices.IndexFunc(free, func(then *model.Object) bool { return anyFolder || then.Path == now.Path })
			if pairs[now] == nil && at >= 0 {
				pairs[now] = free[at]
				namesakes[now.RelativePath] = slices.Delete(free, at, at+1)
			}
		}
	}
	return pairs
}
