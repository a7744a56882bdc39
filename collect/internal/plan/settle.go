package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/check"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/wording"
)

// settle gives each function the most that any loading of any program counts, and each program what sets its apart.
func (p *planner) settle(entries []entry, untouched []int) *Findings {
	found := &Findings{frames: make([]model.Bytes, len(p.alone)), ranges: ranges{}}
	most, explored := make([]usage, len(p.alone)), make([]bool, len(p.alone))
	doubts := doubts{}
	for i := range entries {
		for _, function := range entries[i].reached {
			explored[function] = true
		}
		for _, leaf := range entries[i].leaves {
			for function, u := range leaf.functions {
				most[function] = most[function].max(u)
			}
			for d, dialects := range leaf.doubts {
				doubts[d] |= dialects
			}
			for key, reach := range leaf.ranges {
				found.ranges.extend(key, reach)
			}
		}
	}
	for _, function := range p.calls.reached(untouched...) {
		explored[function] = false
	}
	// certain counts the unknowns that hold however a function is loaded.
	certain := make([]int, len(p.alone))
	for i := range p.alone {
		f := &p.object.Functions[i]
		certain[i] = len(f.Unknowns)
		if !explored[i] {
			// No closer look has come to it, as in a cycle of calls.
			doubts.add(p.alone[i].seen, dialect.All)
		} else {
			loaded := p.loadedFrame(i, most[i])
			f.Frame, f.FullFrame = model.FrameSize(loaded.FullFrame), model.FrameSize(loaded.FullFrame)
			f.Narrowed, f.DeadTailCalls = loaded.Narrowed, loaded.DeadTailCalls
		}
		found.frames[i] = f.FullFrame.Bytes()
	}
	p.addUnknowns(doubts)
	for i := range entries {
		if entries[i].program != nil {
			p.settleProgram(&entries[i], certain)
		}
	}
	p.settleTailCalls(entries, explored, found)
	return found
}

func (p *planner) addUnknowns(doubts doubts) {
	for _, d := range slices.SortedFunc(maps.Keys(doubts), func(a, b doubt) int {
		return cmp.Or(compareSites(a.Site, b.Site), cmp.Compare(a.kind, b.kind))
	}) {
		unknown := wording.Unknown(d.kind, d.At)
		if doubts[d] != dialect.All {
			unknown.Kernels = doubts[d]
		}
		f := &p.object.Functions[d.Function]
		f.Unknowns = append(f.Unknowns, unknown)
	}
}

func (p *planner) loadedFrame(function int, u usage) model.LoadedFrame {
	loaded := model.LoadedFrame{Function: p.object.Functions[function].ID}
	loaded.FullFrame, loaded.Narrowed = model.Narrow(u.frames)
	loaded.DeadTailCalls = len(p.alone[function].seen.Jumps) > 0 && !u.jumps
	return loaded
}

func (p *planner) settleProgram(e *entry, certain []int) {
	faults, mischarges := map[faultKey]model.Fault{}, map[int]model.Mischarge{}
	for _, leaf := range e.leaves {
		for key, fault := range leaf.faults {
			faults[key] = joined(faults[key], fault)
		}
		for root, m := range leaf.mischarges {
			if m.Frame > mischarges[root].Frame {
				mischarges[root] = m
			}
		}
	}
	// What a leaf has only for the dialects that were spared must not hide that it is free of a fault.
	isWanted := func(f model.Fault) bool { return (f.Refused|f.Unproved)&p.wanted() != 0 }
	for _, leaf := range e.leaves {
		leaf.faults = maps.Clone(leaf.faults)
		maps.DeleteFunc(leaf.faults, func(key faultKey, f model.Fault) bool {
			return !isWanted(f) && isWanted(faults[key])
		})
	}
	keys, program := slices.SortedFunc(maps.Keys(faults), compareFaults), e.program
	for _, key := range keys {
		program.Faults = append(program.Faults, faults[key])
	}
	for _, root := range slices.Sorted(maps.Keys(mischarges)) {
		program.Mischarges = append(program.Mischarges, mischarges[root])
	}
	if !slices.ContainsFunc(e.leaves, func(leaf *outcome) bool { return !leaf.equals(e.leaves[0]) }) {
		if only := p.loadingOf(e, e.leaves[0], keys, certain); len(only.Frames)+len(only.Unregistered) > 0 {
			program.Loadings = []model.Loading{only}
		}
		return
	}
	for _, leaf := range e.leaves {
		loading := p.loadingOf(e, leaf, keys, certain)
		loading.When, loading.Own, loading.Loader = leaf.values.Conditions(), leaf.own, loaderNames[leaf.loader]
		loading.Coarse = leaf.split() != nil
		program.Loadings = append(program.Loadings, loading)
	}
}

// loadingOf says how an outcome differs from the functions' own figures.
func (p *planner) loadingOf(e *entry, leaf *outcome, faults []faultKey, certain []int) model.Loading {
	var loading model.Loading
	doubted := map[int]bool{}
	for d := range leaf.doubts {
		doubted[d.Function] = true
	}
	for _, function := range e.reached {
		f, loaded := &p.object.Functions[function], p.loadedFrame(function, leaf.functions[function])
		loaded.Bounded = len(f.Unknowns) > 0 && certain[function] == 0 && !doubted[function]
		if loaded.Bounded || loaded.FullFrame != f.FullFrame.Bytes() || loaded.DeadTailCalls != f.DeadTailCalls ||
			!slices.Equal(loaded.Narrowed, f.Narrowed) {
			loading.Frames = append(loading.Frames, loaded)
		}
	}
	for _, callback := range leaf.unregistered {
		loading.Unregistered = append(loading.Unregistered, p.object.Functions[callback].ID)
	}
	for i, key := range faults {
		if _, happens := leaf.faults[key]; !happens {
			loading.Spared = append(loading.Spared, i)
		}
	}
	return loading
}

// Narrow cuts a function's frame and accesses down to what the closer looks have found, for the sake of the slots.
// An access that still has no lower bound is taken to start at its anchor.
func (f *Findings) Narrow(number int, function *Function) {
	function.Frame = f.frames[number]
	for i := range function.Accesses {
		a := &function.Accesses[i]
		if reach, ok := f.ranges[spotOf(a)]; ok && a.Open && max(a.Start, reach.start) < min(a.End, reach.end) {
			a.Start, a.End = max(a.Start, reach.start), min(a.End, reach.end)
		}
		if check.IsUnbounded(a) || a.Start < min(a.Anchor, -flow.MaxFrame) {
			a.Start = a.Anchor
		}
	}
}
