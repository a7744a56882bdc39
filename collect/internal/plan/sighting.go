package plan

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/check"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// sighting is what one run has seen.
type sighting struct {
	*flow.Outcome
	// frames is by function, and lacks those whose frame is empty.
	frames map[int]*frame
	spots  map[spotKey]*spot
	// findings are in the order in which they were first seen.
	findings []*finding
	// stray is the deepest access that some dialects charge to the root, or nil.
	stray *flow.Access
}

// frame is what the accesses to one function's frame need.
type frame struct {
	check.Depth
	// sure is the part that no closer look can take off.
	sure check.Depth
	// deepest holds the instructions that make the deepest accesses or lead to them.
	deepest []flow.Site
	// unbounded holds the instructions whose accesses have no lower bound that we know of.
	unbounded []code.Index
}

// spotKey is one use of an address by one instruction, as one instruction of the frame's owner leads to it.
type spotKey struct {
	owner    int32
	at       code.Index
	maker    flow.Maker
	handling flow.Handling
}

func spotOf(a *flow.Access) spotKey { return spotKey{a.Owner, a.At, a.Maker, a.Handling} }

// spot joins the accesses of one key.
type spot struct {
	reach extent
	// first is the anchor of the first access.
	first model.Offset
	// way is that of the latest access.
	way      flow.Way
	findings []*finding
}

type extent struct{ start, end model.Offset }

func (e extent) hull(other extent) extent {
	return extent{min(e.start, other.start), max(e.end, other.end)}
}

// finding is what one rule says of a spot.
type finding struct {
	check.Verdict
	// access is the most telling of those at fault.
	access flow.Access
	// always holds the dialects for which every access was wrong, and walked those that surely make a wrong one.
	always, walked dialect.Set
	// safeWay is that of the latest access that was not at fault, if hasSafeWay. The access parts from it by turns.
	safeWay    flow.Way
	hasSafeWay bool
	turns      []flow.Turn
}

func (f *finding) refused() dialect.Set  { return f.always | f.walked }
func (f *finding) unproved() dialect.Set { return (f.Wrong | f.Unproved) &^ f.refused() }

func newSighting() *sighting { return &sighting{frames: map[int]*frame{}, spots: map[spotKey]*spot{}} }

// observe takes an access in, and returns how many records that has taken.
func (s *sighting) observe(a *flow.Access) int {
	if a.Handling == flow.Formed {
		return 0
	}
	s.measure(a)
	return s.judge(a, flow.Whole)
}

func (s *sighting) frameOf(function int) *frame {
	if s.frames[function] == nil {
		s.frames[function] = &frame{}
	}
	return s.frames[function]
}

func (s *sighting) measure(a *flow.Access) {
	if !a.Counted {
		return
	}
	f, depth := s.frameOf(int(a.Owner)), check.DepthOf(a)
	if depth.Frame > f.Frame {
		f.deepest = f.deepest[:0]
	}
	f.Depth = f.Max(depth)
	if depth.Frame == f.Frame && !a.Doomed {
		for _, site := range [...]flow.Site{{Function: int(a.Owner), At: a.At}, siteOf(a.Maker)} {
			if recent := f.deepest[max(len(f.deepest)-4, 0):]; !slices.Contains(recent, site) {
				f.deepest = append(f.deepest, site)
			}
		}
	}
	if a.Walked && a.Offset.Grounds == flow.Exact {
		f.sure = f.sure.Max(depth)
	}
	if check.IsUnbounded(a) && a.Offset.Grounds != flow.Exact && !slices.Contains(f.unbounded, a.At) {
		f.unbounded = append(f.unbounded, a.At)
	}
	if a.Astray && (s.stray == nil || check.DepthOf(s.stray).Early < depth.Early) {
		s.stray = new(*a)
	}
}

func siteOf(o flow.Maker) flow.Site { return flow.Site{Function: int(o.Function), At: o.At} }

// recordsPerFinding allows for a finding being traced to the source and worded.
const recordsPerFinding = 16

func (s *sighting) judge(a *flow.Access, effort flow.Effort) (records int) {
	verdicts := check.Judge(a)
	if len(verdicts) == 0 && a.Direct && (a.Use == flow.Write || effort == flow.Alone) {
		// Paths differ only in what they have written, which a function alone is never sure of.
		return 0
	}
	here, seen := s.spots[spotOf(a)]
	if !seen {
		here = &spot{reach: extent{a.Start, a.End}, first: a.Anchor}
		s.spots[spotOf(a)], records = here, 1
	}
	here.reach = here.reach.hull(extent{a.Start, a.End})
	for _, v := range verdicts {
		if here.findingOf(v) == nil {
			f := &finding{Verdict: v, access: *a, safeWay: here.way, hasSafeWay: seen}
			if !seen && (effort != flow.Alone || v.Rule != model.RuleUninitializedRead) {
				f.always = v.Wrong
			}
			here.findings, s.findings = append(here.findings, f), append(s.findings, f)
			records += recordsPerFinding
		}
	}
	for _, f := range here.findings {
		at := slices.IndexFunc(verdicts, f.isAbout)
		if at < 0 || a.Either || a.Doomed {
			f.always = 0
		}
		if at >= 0 {
			f.add(verdicts[at], a)
		} else {
			f.safeWay, f.hasSafeWay = a.Way, true
		}
	}
	here.way = a.Way
	return records
}

func (f *finding) isAbout(v check.Verdict) bool { return f.Rule == v.Rule && f.Cause == v.Cause }

func (s *spot) findingOf(v check.Verdict) *finding {
	for _, f := range s.findings {
		if f.isAbout(v) {
			return f
		}
	}
	return nil
}

func (f *finding) add(v check.Verdict, a *flow.Access) {
	if f.walked == 0 && v.Wrong != 0 && (a.Walked && !f.access.Walked || f.Wrong == 0) {
		f.access = *a
	}
	if a.Unwritten.Sometimes || a.Unwritten.Start != f.access.Unwritten.Start {
		f.access.Unwritten.Sometimes = f.access.Unwritten.Start != f.access.Unwritten.End
	}
	f.always &= v.Wrong
	if a.Walked {
		f.walked |= v.Wrong
	}
	f.Wrong, f.Unproved = f.Wrong|v.Wrong, f.Unproved|v.Unproved
	if f.Doubt == "" {
		f.Doubt = v.Doubt
	}
}

// maxTurns is how many branches are told of the way to a fault.
const maxTurns = 8

// finish takes in the rest of what a run has found.
func (s *sighting) finish(outcome *flow.Outcome) {
	s.Outcome = outcome
	for _, f := range s.findings {
		if f.hasSafeWay {
			turns := outcome.Turns(f.access.Way, f.safeWay)
			f.turns = slices.Clone(turns[:min(len(turns), maxTurns)])
		}
	}
	outcome.ForgetWays()
}

// findingLike returns the finding that a sighting has in place of another sighting's, or nil.
func (s *sighting) findingLike(other *finding) *finding {
	if here := s.spots[spotOf(&other.access)]; here != nil {
		return here.findingOf(other.Verdict)
	}
	return nil
}

// refinedBy returns the better of a sighting and that of a finer run. One that could not keep to its plan to the
// end only confirms faults.
func (s *sighting) refinedBy(finer *sighting) *sighting {
	if finer.Incomplete || finer.Frugal {
		confirmed := *s
		confirmed.findings = slices.Clone(s.findings)
		for i, f := range s.findings {
			if like := finer.findingLike(f); like != nil && like.walked != 0 {
				sure := *like
				sure.Verdict, sure.always, sure.walked = f.Verdict, f.always, f.walked|like.walked
				confirmed.findings[i] = &sure
			}
		}
		return &confirmed
	}
	for function, f := range finer.frames {
		if coarse := s.frames[function]; coarse != nil && len(coarse.unbounded) == 0 && len(f.unbounded) > 0 {
			f.Depth, f.unbounded = coarse.Depth, nil
		} else if coarse != nil && len(coarse.unbounded) == 0 && f.sure != f.Depth {
			f.Depth = f.Min(coarse.Depth).Max(f.sure)
		}
	}
	return finer
}
