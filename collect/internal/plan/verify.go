package plan

import (
	"maps"
	"math/bits"

	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// root is a function that the kernel verifies with nothing known, as it is loaded in one way.
type root struct {
	function int
	values   *constants.Values
	loader   flow.Loader
	// atRisk says that a frame which is counted too high may reject a program.
	atRisk bool
}

// verification is the best that is known of a root.
type verification struct {
	// first is the coarsest sighting, which shows how the branches on constants bear on each other.
	first *sighting
	// views has one for each dialect.
	views []view
	work  int
}

// view is a sighting that holds for some dialects.
type view struct {
	dialects dialect.Set
	*sighting
}

// worth is how much work a closer look deserves.
type worth struct{ fixed, timesFirst int }

var (
	// For a verdict, and a caution about bounds.
	worthMuch = worth{1 << 24, 16}
	// For a read that may be unwritten, and a frame that may reject.
	worthSome = worth{1 << 20, 2}
	// For any other frame, and a tail call's index.
	worthLittle = worth{fixed: 1 << 16}
)

// attempt is one way to go path by path. A width of 1 only keeps the rounds of loops apart.
type attempt struct {
	width int
	// near limits it to the code just before what is unproved.
	near bool
}

var attempts = [...]attempt{{16, true}, {1, false}, {8, false}, {64, false}}

// smallWork is that of a run which the widest can follow at once.
const smallWork = 1 << 12

// rootWork spends one root's budget.
type rootWork struct {
	*planner
	root
	verification
	interpreter *flow.Interpreter
}

func (p *planner) verify(r root) *verification {
	v := &rootWork{planner: p, root: r, interpreter: p.Flow.NewInterpreter()}
	v.first = v.whole(p.wanted())
	if v.first.Incomplete {
		fallback := p.fromAlone(r.function)
		fallback.views[0].sighting = fallback.first.refinedBy(v.first)
		fallback.work = v.work
		return fallback
	}
	v.refine(p.wanted(), v.first, v.first.Work)
	return &v.verification
}

func (v *rootWork) whole(dialects dialect.Set) *sighting {
	return v.run(flow.Request{Effort: flow.Whole, Dialects: dialects, Budget: v.budgetOf(v.function)})
}

func (v *rootWork) run(request flow.Request) *sighting {
	seen := newSighting()
	request.Loader, request.Values = v.loader, v.values
	request.Hints = func(function int) *flow.Hints { return v.hints[function]() }
	request.Observe, request.Restart = seen.observe, func() { *seen = *newSighting() }
	outcome := v.interpreter.Run(v.function, request)
	seen.finish(outcome)
	v.work += outcome.Work
	return seen
}

// refine is the loop that spends more on what is unproved: on paths, and on each camp of dialects.
func (v *rootWork) refine(dialects dialect.Set, best *sighting, cost int) {
	older, newer, gap := split(dialects)
	isDisputed := best.Disputed
	// Dialects that differ in much gain little from long paths that hold for all of them.
	for i := 0; i < len(attempts) && (attempts[i].near || gap < wideGap || !isDisputed); i++ {
		request := flow.Request{Effort: flow.Paths, Width: attempts[i].width, Dialects: dialects}
		request.Budget = v.left(best, dialects)
		if attempts[i].near {
			request.Near = best.openSites(dialects)
		} else {
			request.Budget /= min(bits.OnesCount32(uint32(dialects)), 2)
		}
		canGoWider := cost < smallWork && i+1 < len(attempts) && request.Budget > 4*cost*attempts[i+1].width
		if request.Budget < 2*cost {
			break
		} else if canGoWider || attempts[i].near && request.Near == nil {
			continue
		}
		finer := v.run(request)
		best, isDisputed = best.refinedBy(finer), isDisputed || finer.Disputed
		if !attempts[i].near && (finer.Frugal || !finer.Merged) {
			break
		}
	}
	if !isDisputed || older == 0 || v.left(best, dialects) < 2*cost {
		v.views = append(v.views, view{dialects, best})
		return
	}
	wholes := [...]*sighting{v.whole(newer), v.whole(older)}
	v.refine(newer, best.refinedBy(wholes[0]), wholes[0].Work)
	v.refine(older, best.refinedBy(wholes[1]), wholes[1].Work)
}

// wideGap is in how many traits two generations differ at least.
const wideGap = 12

// split divides some dialects where one differs most from the next, and returns in how many traits.
func split(dialects dialect.Set) (older, newer dialect.Set, gap int) {
	var before dialect.Set
	var last dialect.Traits
	for d := range dialects.Each() {
		if differing := bits.OnesCount64(uint64(d.Traits() ^ last)); before != 0 && differing > gap {
			older, gap = before, differing
		}
		before, last = before|dialect.Only(d), d.Traits()
	}
	return older, dialects &^ older, gap
}

// left returns the work that may still go into a sighting.
func (v *rootWork) left(s *sighting, dialects dialect.Set) int {
	w := v.worthOf(s, dialects)
	return w.fixed + (w.timesFirst+1)*v.first.Work - v.work
}

func (v *rootWork) worthOf(s *sighting, dialects dialect.Set) (w worth) {
	if s.isLoose() && v.atRisk {
		w = worthSome
	} else if s.isLoose() && v.first.Work < smallWork {
		w = worthLittle
	}
	for _, f := range s.findings {
		switch open := (f.Wrong | f.Unproved) &^ f.walked & dialects; {
		case open == 0 || !isSettleable(f.Rule, f.Doubt):
		case f.Rule == model.RuleUninitializedRead && f.access.Walked && f.access.Unwritten.Never:
			// It is as sure as it can be.
		case f.Rule == model.RuleUninitializedRead || f.Doubt == model.DoubtSize:
			w = worthSome
		default:
			return worthMuch
		}
	}
	for _, f := range s.frames {
		if len(f.unbounded) > 0 {
			return worthMuch
		}
	}
	if len(s.Doubts) > 0 {
		return worthMuch
	}
	return w
}

// openSites returns the instructions of the findings that a closer look may settle.
func (s *sighting) openSites(dialects dialect.Set) (sites []flow.Site) {
	for _, f := range s.findings {
		if (f.Wrong|f.Unproved)&^f.walked&dialects != 0 && isSettleable(f.Rule, f.Doubt) {
			sites = append(sites, flow.Site{Function: int(f.access.Owner), At: f.access.At}, siteOf(f.access.Maker))
		}
	}
	return sites
}

// isSettleable is false for what only the kernel that a program meets can tell.
func isSettleable(rule model.Rule, doubt model.Doubt) bool {
	return rule == model.RuleUninitializedRead || doubt != model.DoubtLoader && doubt != model.DoubtMachine
}

// isLoose reports whether a closer look may find a frame smaller, or a tail call's index narrower.
func (s *sighting) isLoose() bool {
	for _, f := range s.frames {
		if f.sure != f.Depth {
			return true
		}
	}
	for _, jump := range s.Jumps {
		if jump.Blurred {
			return true
		}
	}
	return s.GuessesCalls
}

// fromAlone stands in for a run that is not needed, or could not be finished. It takes all code for live.
func (p *planner) fromAlone(function int) *verification {
	seen := newSighting()
	seen.Outcome = &flow.Outcome{
		Doubts: map[flow.Site]model.UnknownKind{}, Callbacks: map[int]flow.CallbackUse{},
		Jumps: flow.Jumps{},
	}
	for _, reached := range p.calls.reached(function) {
		alone := p.alone[reached].seen
		if f := alone.frames[reached]; f != nil {
			seen.frames[reached] = f
		}
		seen.findings = append(seen.findings, alone.findings...)
		if alone.Exhausted {
			seen.Doubts[flow.Site{Function: reached}] = model.UnknownWorkLimit
		}
		maps.Copy(seen.Doubts, alone.Doubts)
		maps.Copy(seen.Callbacks, alone.Callbacks)
		maps.Copy(seen.Jumps, alone.Jumps)
	}
	return &verification{first: seen, views: []view{{p.wanted(), seen}}}
}
