package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/dataflow"
	"github.com/bpfstack/bpfstack/collect/internal/scalar"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

// Effort says how hard a run tries.
type Effort uint8

// The efforts.
const (
	// Alone takes a function however it is called. It knows constants but no ranges, follows only the calls that are
	// given a stack address, and goes through dead code too. It yields only the accesses to that function's frame.
	Alone Effort = iota
	// Whole follows every static call, with ranges. It merges the states that have the same references.
	Whole
	// Paths follows a loop round by round, and keeps up to [Request.Width] states apart that differ in any way.
	Paths
)

// Request says how to run a function, which is entered with nothing known.
type Request struct {
	Effort Effort
	Width  int
	// Near, unless it is nil, has Paths keep states apart only on the last stretch before some instructions.
	Near []Site
	// Dialects are those that the run is to hold for.
	Dialects dialect.Set
	Loader   Loader
	Values   *constants.Values
	// Budget is the work limit, in about the cost of one instruction.
	Budget int
	// Hints is needed from Whole on.
	Hints func(function int) *Hints
	// Observe is told of each access, often more than once. It must not keep the pointer.
	// It returns how many records it has made of it, or their worth, which counts as work.
	Observe func(*Access) int
	// Restart is told when a run begins again, so that what it has observed is void.
	Restart func()
}

// Hints are what a function alone has shown of its frame.
type Hints struct {
	// Live has, by block, a bit for each of the first slots that may yet be read. It is nil if any may.
	Live []dataflow.Effect
	// Watched has, by slot, a bit for each byte that may be read unwritten.
	Watched []uint8
}

func isLive(live uint64, slot int) bool { return slot >= dataflow.Places || live>>slot&1 != 0 }

// Outcome is what a run has found besides accesses.
type Outcome struct {
	// Incomplete says that some code was not followed, and Exhausted that the work limit is why.
	Incomplete, Exhausted bool
	Work                  int
	// Merged says that states were merged which differ, and Frugal that this was to save work.
	Merged, Frugal bool
	// GuessesCalls says that a function was called on a way which the kernel may not come.
	// Strays says that the function adds an address of its own to a number.
	GuessesCalls, Strays bool
	// Disputed says that the dialects have disagreed on something.
	Disputed bool
	// Trails is by the number of each function that was entered, and then by block. Alone has only its own.
	Trails map[int][]Trail
	Doubts map[Site]model.UnknownKind
	// Callbacks says, by its number, how each function that a helper is given comes to run.
	Callbacks map[int]CallbackUse
	Jumps     Jumps

	// Tests are the branches on open constants, and Open holds those constants.
	Tests []constants.Test
	Open  []constants.Constant
	// IndexesConstants says that constants were read at an address that the run could not tell.
	// PassesConstants says that something of them is handed to a callee, and ReturnsConstants to the caller.
	ReadsConstants, IndexesConstants, PassesConstants, ReturnsConstants bool

	turnings []turning
}

// Trail is how a run has passed a block.
type Trail struct {
	Reached, Next, Taken bool
	// Forks says that the branch has gone both ways for other reasons than open constants.
	Forks bool
	// Schedules says that the block hands a function to a timer or the like.
	Schedules bool
	// Test is one more than a place in [Outcome.Tests], if open constants have decided the branch.
	Test int32
}

// CallbackUse says whether a callback runs before its helper returns, later, or both.
type CallbackUse struct{ Sync, Async, Live bool }

// Interpreter makes one run after another. Those of functions alone must agree in all but Budget and Observe,
// since they share what is learnt of callees.
type Interpreter struct {
	*Object
	// spare leads to the states that are not in use, and held measures all that there are.
	spare     *state
	held      int
	summaries map[hash]*summary
}

// NewInterpreter returns an interpreter, which is not safe for concurrent use.
func (o *Object) NewInterpreter() *Interpreter {
	return &Interpreter{Object: o, summaries: map[hash]*summary{}}
}

// run is one use of an interpreter.
type run struct {
	*Interpreter
	Request
	*Outcome
	// every holds the traits that all dialects of the run have, and some those that any has.
	every, some dialect.Traits
	room        limits
	numbers     numbers
	origins     origins
	*carriers
	// active holds the functions that are being interpreted, outermost first.
	active  []*activation
	current Access
	// edgeFacts holds, for a branch that facts may have decided, those of the first path to pass it.
	edgeFacts map[Site]facts
	earlier   map[holder]earlier
	// passes counts those of checkpoints, and records those that the observer has made.
	passes, records int
}

// maxAttempts bounds how often a run begins again. The last one trusts no number that it forgets.
const maxAttempts = 4

// Run interprets a function.
func (in *Interpreter) Run(function int, request Request) *Outcome {
	followed, work := &carriers{ids: map[holder]carrier{}}, 0
	for attempt := 1; ; attempt++ {
		r := in.newRun(request, followed)
		r.Work = work
		start := r.clone(&state{path: path{walked: true}})
		start.push()
		for register := insn.R1; register <= insn.R5; register++ {
			if register == insn.R1 || !in.code.Functions[function].IsProgram() {
				start.registers[register].marks |= context
			}
		}
		exits := r.activate(in.code.Functions[function]).solve(start)
		r.empty(&exits)
		if !followed.stale || r.Exhausted || attempt == maxAttempts {
			return r.Outcome
		}
		for i := range followed.carried {
			followed.carried[i].forgotten = false
			if attempt+1 == maxAttempts {
				followed.lose(carrier(i + 1))
			}
		}
		followed.stale, work = false, r.Work
		request.Restart()
	}
}

func (in *Interpreter) newRun(request Request, followed *carriers) *run {
	r := &run{
		Interpreter: in, Request: request, carriers: followed, edgeFacts: map[Site]facts{},
		earlier: map[holder]earlier{},
		Outcome: &Outcome{
			Trails: map[int][]Trail{}, Doubts: map[Site]model.UnknownKind{}, Callbacks: map[int]CallbackUse{},
			Jumps: Jumps{},
		},
		room: limits{
			sameKinds: 16, sameTargets: maxIndexes, sameWrites: 32 + request.Width, sameValues: request.Width,
		},
		numbers: numbers{places: map[scalar.Number]int64{}, answers: map[question]answer{}},
		origins: origins{
			ids: map[origin]originID{}, following: map[derivation]originID{}, tests: map[derivation]testID{},
			words: map[constants.Load]value{},
		},
	}
	r.every, r.some = request.Dialects.Traits()
	return r
}

func (r *run) spend(work int) {
	r.Work += work
	if r.Work > r.Budget || r.held > 2*maxStates {
		r.Incomplete, r.Exhausted = true, true
	}
}

// isFrugal reports whether the run has used half of what it may. It then merges all states, in order to finish.
func (r *run) isFrugal() bool {
	r.Frugal = r.Work > r.Budget/2 || r.held > maxStates
	return r.Frugal
}

var noHints Hints

func (r *run) hintsAt(depth int) *Hints {
	if depth < len(r.active) {
		return r.active[depth].hints
	}
	return &noHints
}
