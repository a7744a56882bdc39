package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
)

// The work that one function may take, in about the cost of one instruction. The kernel stops at a million.
const (
	baseBudget           = 1 << 24
	budgetPerInstruction = 256
	entryCost            = 16
)

// analysis follows one function, and its callees as far as they matter to it.
type analysis struct {
	*Interpreter
	*scratch
	*Outcome
	Request
	*memory
	lastTest constants.Test
	// lastRead and lastFlagTest spare the work where one flag guards line after line of debug output.
	lastRead struct {
		load  constants.Load
		value value
	}
	lastFlagTest flagTest
	// ownerRun is the latest run of the watched function.
	ownerRun *run
	// unconfirmed is what is left of [Request.Sought], and found says that a hasty or rough run is done.
	unconfirmed []Origin
	found       bool
	// recursive says that some summaries hold only below the functions that were active.
	recursive bool
	// active holds the functions being interpreted, outermost first.
	active    []*code.Function
	maxPaths  int
	budget    int
	tailCalls map[Site]tailOperands
}

// spend reports whether the budget allows for more work.
func (a *analysis) spend(cost int) bool {
	a.budget -= cost
	if a.budget < 0 {
		a.Incomplete, a.Exhausted = true, true
	}
	return a.budget >= 0
}
