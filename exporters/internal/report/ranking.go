package report

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// indexedObject is an object whose functions can be found by ID.
type indexedObject struct {
	*model.Object
	byID map[model.FunctionID]*model.Function
}

// function returns a stand-in with only a name for an ID that the object lacks.
func (o *indexedObject) function(id model.FunctionID) *model.Function {
	if function := o.byID[id]; function != nil {
		return function
	}
	return &model.Function{Name: string(id), ID: id}
}

func (o *indexedObject) labels(ids []model.FunctionID) []string {
	return lists.Map(ids, func(id model.FunctionID) string { return o.function(id).Label() })
}

type rankedProgram struct {
	*model.Program
	object *indexedObject
	label  string
}

func (p rankedProgram) unbounded() bool { return len(p.Unknowns) > 0 }

type rankedFunction struct {
	*model.Function
	object *indexedObject
}

// ranking holds the programs and the functions of all objects, each largest first and then by name.
type ranking struct {
	programs  []rankedProgram
	functions []rankedFunction
}

func rank(objects []model.Object) ranking {
	var r ranking
	for i := range objects {
		object := &indexedObject{&objects[i], objects[i].FunctionsByID()}
		for j := range object.Programs {
			program := &object.Programs[j]
			r.programs = append(r.programs, rankedProgram{program, object, object.function(program.ID).Label()})
		}
		for j := range object.Functions {
			r.functions = append(r.functions, rankedFunction{&object.Functions[j], object})
		}
	}
	slices.SortStableFunc(r.programs, func(a, b rankedProgram) int {
		return cmp.Or(cmp.Compare(b.Depth, a.Depth), cmp.Compare(a.label, b.label))
	})
	slices.SortStableFunc(r.functions, func(a, b rankedFunction) int {
		return cmp.Or(cmp.Compare(b.LeastFrame(), a.LeastFrame()), cmp.Compare(a.Label(), b.Label()))
	})
	return r
}

// slotKinds is the order in which tables break a frame down.
var slotKinds = []model.Kind{
	model.KindVariable,
	model.KindSpill,
	model.KindTemporary,
	model.KindPadding,
	model.KindUnknown,
}

func frameByKind(function *model.Function) map[model.Kind]model.Bytes {
	bytes := map[model.Kind]model.Bytes{}
	for _, share := range function.Shares() {
		bytes[share.Kind] += share.Bytes
	}
	return bytes
}
