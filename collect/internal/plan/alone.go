package plan

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/check"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/parallel"
)

// Subject is an object's code, with the values that its constants may have.
type Subject struct {
	Code   *code.Object
	Flow   *flow.Object
	Values *constants.Values
	// Spared holds the dialects that nobody will ask about. They get what the functions alone give, which is safe.
	Spared dialect.Set
}

func (s Subject) wanted() dialect.Set { return asked &^ s.Spared }

// Function is what one function does with its frame, however it is called.
type Function struct {
	// Frame is the deepest byte that any code uses, rounded up to 8.
	Frame model.Bytes
	// FastcallBytes is what a kernel with bpf_fastcall takes off Frame.
	FastcallBytes           model.Bytes
	MayGoto, StackArguments bool
	// Accesses are ordered by instruction. They are kept only on request.
	Accesses []flow.Access
	Graph    *code.Graph

	seen *sighting
	// hasDeadCode says that the kernel rules out the deepest access, a call or a tail call.
	hasDeadCode bool
}

// CallbackKinds says how a function whose address this one loads comes to run.
func (f *Function) CallbackKinds(function int) []model.CallKind {
	switch use := f.seen.Callbacks[function]; {
	case use.Async && use.Sync:
		return []model.CallKind{model.CallCallback, model.CallAsync}
	case use.Async:
		return []model.CallKind{model.CallAsync}
	}
	// The kernel takes any other load of a function's address for a call.
	return []model.CallKind{model.CallCallback}
}

// asked holds the dialects that runs are made for. The older ones are taken to know of numbers what the first does.
var asked = dialect.Since("5.10")

// lanes is into how many parts the functions are dealt. Those of a part share what is learnt of callees, which
// bears on how far a run gets within its budget, so the parts must not depend on the machine.
const lanes = 4

// Alone returns a result for each function of the object.
func Alone(subject Subject, keepAccesses bool) []Function {
	functions := make([]Function, len(subject.Code.Functions))
	parallel.Each(min(lanes, len(functions)), func(lane int) {
		in := subject.Flow.NewInterpreter()
		for i := lane; i < len(functions); i += lanes {
			functions[i] = subject.alone(in, i, keepAccesses)
		}
	})
	return functions
}

// baseBudget is about half a second's work, and a long function gets more.
const baseBudget, budgetPerInstruction = 1 << 25, 256

func (s Subject) budgetOf(function int) int {
	return baseBudget + budgetPerInstruction*int(s.Code.Functions[function].Len())
}

func (s Subject) alone(in *flow.Interpreter, number int, keepAccesses bool) Function {
	source, seen := s.Code.Functions[number], newSighting()
	f := Function{Graph: s.Flow.Graph(number), seen: seen}
	f.MayGoto, f.StackArguments = s.Flow.Uses(number)
	var live model.Bytes
	logs := keepAccesses || spillsAroundInlined(s.Code, source)
	if logs {
		f.Accesses = make([]flow.Access, 0, source.Len()/2)
	}
	seen.Outcome = in.Run(number, flow.Request{
		Dialects: asked, Values: s.Values, Budget: s.budgetOf(number),
		Observe: func(a *flow.Access) (records int) {
			if logs && a.Handling < flow.Moved {
				f.Accesses, records = append(f.Accesses, *a), 1
			}
			if a.Handling == flow.Formed {
				return records
			}
			depth := check.DepthOf(a).Frame
			if depth >= f.Frame || a.Open {
				f.Frame = max(f.Frame, depth)
				seen.measure(a)
			}
			if !a.Doomed {
				live = max(live, depth)
			}
			return records + seen.judge(a, flow.Alone)
		},
	})
	if left, ok := fastcallFrame(s.Code, source, f.Graph, f.Accesses); ok {
		f.FastcallBytes = max(0, f.Frame-left)
	}
	f.hasDeadCode = live < f.Frame || f.hasDeadCalls(source)
	f.Accesses = tidied(f.Accesses)
	if !keepAccesses {
		f.Accesses = nil
	}
	return f
}

func (f *Function) hasDeadCalls(source *code.Function) bool {
	for _, jump := range f.seen.Jumps {
		if !jump.Live {
			return true
		}
	}
	for _, use := range f.seen.Callbacks {
		if !use.Live {
			return true
		}
	}
	trail := f.seen.Trails[source.Number]
	return slices.ContainsFunc(source.References, func(r code.Reference) bool {
		return r.Kind == code.ToFunction && !trail[f.Graph.BlockAt(r.At)].Reached
	})
}

// tidied returns what the slots need of a log: its accesses in order, with one for all that come to the same.
func tidied(log []flow.Access) []flow.Access {
	slices.SortStableFunc(log, func(a, b flow.Access) int { return cmp.Compare(a.At, b.At) })
	accesses, first := log[:0], 0
	for _, a := range log {
		if len(accesses) > 0 && accesses[first].At != a.At {
			first = len(accesses)
		}
		if !joinTo(accesses[max(first, len(accesses)-maxAlike):], &a) {
			accesses = append(accesses, a)
		}
	}
	for i := range accesses {
		if a := &accesses[i]; a.Use == flow.Write && (a.Either || a.Open) {
			a.Use = flow.MayWrite
		}
	}
	return accesses
}

// maxAlike is how many accesses of one instruction are searched for one that another comes to.
const maxAlike = 32

// joinTo widens the access that differs from a only in its extent, and reports whether there is one.
func joinTo(others []flow.Access, a *flow.Access) bool {
	for i := range others {
		other := &others[i]
		if other.Maker != a.Maker || other.Handling != a.Handling || other.Counted != a.Counted {
			continue
		}
		if other.Anchor != a.Anchor {
			other.Either, a.Either = true, true
			continue
		} else if mapOf(other) != mapOf(a) {
			continue
		}
		other.Open = other.Open || a.Open || other.Start != a.Start || other.End != a.End
		other.Start, other.End = min(other.Start, a.Start), max(other.End, a.End)
		other.Either, other.Argument = other.Either || a.Either, cmp.Or(other.Argument, a.Argument)
		return true
	}
	return false
}

func mapOf(a *flow.Access) int {
	number, _ := a.Map()
	return number
}
