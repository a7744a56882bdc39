package flow

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// The work that one function may take, in about the cost of one instruction. The kernel stops at a million.
const (
	baseBudget           = 1 << 22
	budgetPerInstruction = 256
	entryCost            = 16
)

// pool holds the memory that the analyses of one goroutine pass on to each other.
type pool struct {
	spare    []*entry
	spareLog []Access
}

// mode says how hard an analysis tries. The zero value is a quick run.
type mode struct {
	// numbers follows every static call, and passes it numbers and maps too.
	numbers bool
	// thorough unrolls loops and leaves out impossible branches.
	thorough bool
	// sharp also knows what Linux 6.1 does not: the results of divisions, negations and scaling,
	// and the ends of a range after a test for inequality. The kernel counts from its own, looser
	// bound, so a sharp one shows only that there is a bound, and the array's start is counted.
	sharp bool
}

// narrowings are slow. They are tried in order, and only on what a quick run left loose.
var narrowings = [...]mode{{numbers: true, thorough: true}, {numbers: true, thorough: true, sharp: true}}

// analysis follows one function, and its callees as far as they matter to it.
type analysis struct {
	*pool
	object *object
	mode

	sets      sets
	summaries map[string]*summary
	// active holds the functions being interpreted, outermost first.
	active []*code.Function
	budget int
	// incomplete says that some code was not followed.
	incomplete bool

	tailCalls map[site]tailOperands
	callbacks map[int]callbackUse
	doubts    map[code.Index]string
	// ranges holds, in a thorough run, how far each instruction may reach into its own function's frame.
	ranges map[site]extent
}

type tailOperands struct{ table, index value }

type callbackUse struct{ sync, async bool }

type site struct {
	function int
	at       code.Index
}

type extent struct{ start, end model.Offset }

// analyze interprets a function that is entered with nothing known.
func (o *object) analyze(function *code.Function, p *pool, m mode) (*analysis, []Access) {
	a := &analysis{
		pool: p, object: o, mode: m, budget: baseBudget + budgetPerInstruction*int(function.Len()),
		tailCalls: map[site]tailOperands{}, callbacks: map[int]callbackUse{},
		doubts: map[code.Index]string{}, ranges: map[site]extent{},
	}
	var start state
	start.reset()
	accesses, _ := a.interpret(function, &start)
	a.noteRanges(function, accesses)
	return a, accesses
}

// spend reports whether the budget allows for more work.
func (a *analysis) spend(cost int) bool {
	if a.budget -= cost; a.budget < 0 {
		a.incomplete = true
	}
	return a.budget >= 0
}

func (r *run) doubt(reason string) {
	if len(r.active) == 1 {
		r.doubts[r.at] = reason
	}
}

func (r *run) noteTailCall(table, index value) {
	where := site{r.function.Number, r.at}
	if earlier, ok := r.tailCalls[where]; ok {
		table, index = r.sets.join(earlier.table, table), r.sets.join(earlier.index, index)
	}
	r.tailCalls[where] = tailOperands{table, index}
}

func (a *analysis) noteCallbacks(v value, async bool) {
	for _, callback := range a.sets.members(v) {
		if callback.kind == funcRef {
			use := a.callbacks[int(callback.lo)]
			a.callbacks[int(callback.lo)] = callbackUse{sync: use.sync || !async, async: use.async || async}
		}
	}
}

func (a *analysis) noteRanges(function *code.Function, accesses []Access) {
	if !a.thorough {
		return
	}
	for _, access := range accesses {
		if access.region == ownFrame && access.Use != Address {
			extend(a.ranges, site{function.Number, access.At}, extent{access.Start, access.End})
		}
	}
}

func extend(ranges map[site]extent, where site, by extent) {
	if known, ok := ranges[where]; ok {
		by = extent{min(known.start, by.start), max(known.end, by.end)}
	}
	ranges[where] = by
}
