package loadings

import (
	"math"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/frames"
	"github.com/bpfstack/bpfstack/model"
)

// call is a call of a function, or a load of its address.
type call struct {
	block  code.BlockID
	callee int
}

// callsIn returns the calls in the blocks that a run reached.
func (e *explorer) callsIn(function int, record *flow.Record) []call {
	source := e.Code.Functions[function]
	var calls []call
	for i := range source.References {
		if r := &source.References[i]; r.Kind == code.ToFunction {
			if block := e.Interpreter.Graph(source).BlockAt(r.At); record.Blocks[block].Reached {
				calls = append(calls, call{block, r.Target})
			}
		}
	}
	return calls
}

// marks has a bit for each thing whose being reached bears on the outcome. Several things may share a bit.
type marks uint64

const (
	deepestMark marks = 1 << iota
	jumpMark
	sharedMarks = 62
)

func markOf(n int) marks { return jumpMark << (1 + n%sharedMarks) }

// marksOf returns what each block holds: the deepest access, a call, a registration or a suspect.
func (e *explorer) marksOf(function int, record *flow.Record, frame model.Bytes) []marks {
	held, graph := make([]marks, len(record.Blocks)), e.Interpreter.Graph(e.Code.Functions[function])
	for id, block := range record.Blocks {
		if frame > 0 && frames.FrameDownTo(model.Offset(-block.Depth)) == frame {
			held[id] |= deepestMark
		}
		if block.Schedules {
			held[id] |= markOf(id)
		}
		if block.Jumps {
			held[id] |= jumpMark
		}
		if block.UsesCallers {
			held[id] |= markOf(int(uint32(block.Lent) / 8))
		}
	}
	for i := range record.Notable {
		a := &record.Notable[i]
		if frames.FrameDownTo(frames.Lowest(a)) == frame {
			held[graph.BlockAt(a.At)] |= deepestMark
		}
		if a.IsSuspect() && !a.Relocated {
			held[graph.BlockAt(a.At)] |= markOf(int(a.At))
		}
	}
	for _, call := range e.callsIn(function, record) {
		if callee := &e.Results[call.callee]; callee.Frame > 0 || len(e.Object.Functions[call.callee].Calls) > 0 {
			held[call.block] |= markOf(call.callee)
		}
	}
	return held
}

// decisiveTests returns the tests of constants that decide whether a mark can be reached.
//
// The kernel walks both edges of any other branch, so a block is sure to lead to a mark if either edge does,
// or for a test, if both do. Debug output that a constant guards is thus no reason to split it.
func (e *explorer) decisiveTests(function int, record *flow.Record, frame model.Bytes) []constants.Test {
	if record == nil || len(record.Tests) == 0 {
		return nil
	}
	graph := e.Interpreter.Graph(e.Code.Functions[function])
	sure := e.marksOf(function, record, frame)
	var successors []code.BlockID
	dataflow.Settle(graph, dataflow.Backward, math.MaxInt, func(id code.BlockID) (changedHead bool) {
		block, seen := &graph.Blocks[id], &record.Blocks[id]
		var reach marks
		switch {
		case !seen.Reached:
		case seen.Test != 0:
			reach = sure[block.Next] & sure[block.Taken]
		case seen.Next && !seen.Taken:
			reach = sure[block.Next]
		case seen.Taken && !seen.Next:
			reach = sure[block.Taken]
		default:
			successors = graph.AppendSuccessors(successors[:0], block)
			for _, next := range successors {
				reach |= sure[next]
			}
		}
		changedHead = block.LoopHead && reach&^sure[id] != 0
		sure[id] |= reach
		return changedHead
	})
	var tests []constants.Test
	for _, id := range graph.Order {
		block := &graph.Blocks[id]
		if test := record.Blocks[id].Test; test != 0 && (sure[block.Next]^sure[block.Taken])&^sure[0] != 0 {
			tests = append(tests, record.Tests[test-1])
		}
	}
	return tests
}
