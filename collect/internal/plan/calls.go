package plan

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// calls is the model's call graph, by the numbers of the code's functions.
type calls struct {
	// callers counts the functions that call each one or take its address.
	callers []int
	// callees holds what each function calls, by calls of every kind.
	callees [][]int

	object  *model.Object
	byID    map[model.FunctionID]*model.Function
	numbers map[*model.Function]int
	// calleesFirst holds all the numbers.
	calleesFirst []int
}

// newCalls takes an object whose first functions are those of the code.
func newCalls(source *code.Object, object *model.Object) *calls {
	c := &calls{
		callers: make([]int, len(source.Functions)),
		object:  object, byID: object.FunctionsByID(), numbers: map[*model.Function]int{},
	}
	all := make([]int, len(source.Functions))
	for i := range all {
		all[i], c.numbers[&object.Functions[i]] = i, i
	}
	c.callees = make([][]int, len(all))
	for i := range all {
		for _, call := range object.Functions[i].Calls {
			if callee, ok := c.number(call.Callee); ok {
				c.callees[i] = append(c.callees[i], callee)
				c.callers[callee]++
			}
		}
	}
	c.calleesFirst = c.reached(all...)
	return c
}

// number returns the number of a function, unless the code lacks it.
func (c *calls) number(id model.FunctionID) (int, bool) {
	number, ok := c.numbers[c.byID[id]]
	return number, ok
}

// reached returns the roots and all that they call, callees first.
func (c *calls) reached(roots ...int) []int {
	ids := make([]model.FunctionID, len(roots))
	for i, root := range roots {
		ids[i] = c.object.Functions[root].ID
	}
	var reached []int
	for _, function := range model.Called(c.byID, ids...) {
		if number, ok := c.numbers[function]; ok {
			reached = append(reached, number)
		}
	}
	return reached
}

// heaviest returns, by function, the most that a chain of calls from it weighs.
func (c *calls) heaviest(weight func(function int) model.Bytes) []model.Bytes {
	heaviest := make([]model.Bytes, len(c.callers))
	for _, i := range c.calleesFirst {
		for _, callee := range c.callees[i] {
			heaviest[i] = max(heaviest[i], heaviest[callee])
		}
		heaviest[i] += weight(i)
	}
	return heaviest
}

// leadTo marks the functions that are targets or call one. Within a cycle of calls it may miss some.
func (c *calls) leadTo(isTarget func(function int) bool) []bool {
	leads := make([]bool, len(c.callers))
	for _, i := range c.calleesFirst {
		leads[i] = isTarget(i) || slices.ContainsFunc(c.callees[i], func(callee int) bool { return leads[callee] })
	}
	return leads
}
