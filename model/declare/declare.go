// Package declare completes objects with what none of them can tell alone: the depths of the functions that are
// supplied at load time, what user space puts into prog arrays, and which object defines what another calls.
//
// This package serves the bpfstack command, and may change in any release.
package declare

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
)

// Declarations are what a project file says. Of several globs that match a function or a map, the last applies.
type Declarations struct {
	Externs []Extern
	Arrays  []ProgArray
}

// Word is a value in a project file, and its line.
type Word struct {
	Text string
	Line int
}

// Extern gives a depth to the undefined functions that match a glob.
type Extern struct {
	Glob  Word
	Depth model.Bytes
}

// ProgArray says what user space puts into the maps that match a glob.
type ProgArray struct {
	Glob Word
	// Anywhere holds globs for the programs that any index may hold, and At those for one index.
	Anywhere []Word
	At       map[uint32][]Word
	// Lines holds the line of each index.
	Lines map[uint32]int
}

// Declare adds them to an object. Whole says that no program has been narrowed out of it.
// To declare twice changes nothing more.
func (d Declarations) Declare(object *model.Object, whole bool) {
	programs := programs{object.Programs, object.FunctionsByID(), whole, map[string][]model.FunctionID{}}
	for i := range object.Functions {
		function := &object.Functions[i]
		d.supply(object, function)
		for j := range function.TailCalls {
			call := &function.TailCalls[j]
			for _, array := range slices.Backward(d.Arrays) {
				if call.Map != "" && narrow.MatchesName(array.Glob.Text, call.Map) {
					array.resolve(call, programs)
					break
				}
			}
		}
	}
}

// IsExtern also holds for a function that a saved report has a declared depth for.
func IsExtern(function *model.Function) bool {
	return function.Declared ||
		function.FullFrame == model.UnknownFrame && function.Instructions == 0 && function.Section == ""
}

func (d Declarations) supply(object *model.Object, function *model.Function) {
	const slotSize = 8
	for _, extern := range d.Externs {
		if IsExtern(function) && narrow.Matches(extern.Glob.Text, function) {
			frame := model.FrameSize(extern.Depth.RoundUp(slotSize))
			function.Frame, function.FullFrame, function.Unknowns, function.Declared = frame, frame, nil, true
			object.Warnings = slices.DeleteFunc(slices.Clone(object.Warnings), func(w model.Warning) bool {
				return w.Kind == model.WarnUndefined && w.Names[0] == function.Label()
			})
		}
	}
}

// programs are those of one object.
type programs struct {
	listed    []model.Program
	functions map[model.FunctionID]*model.Function
	whole     bool
	// matches is by glob. Without it, the work grows with tail calls times indexes times programs.
	matches map[string][]model.FunctionID
}

func (p programs) match(glob string) []model.FunctionID {
	found, known := p.matches[glob]
	if !known {
		for i := range p.listed {
			if id := p.listed[i].ID; narrow.Matches(glob, p.functions[id]) {
				found = append(found, id)
			}
		}
		p.matches[glob] = found
	}
	return found
}

// matching also reports whether the globs may mean programs outside the object.
func (p programs) matching(globs []Word) (found []model.FunctionID, open bool) {
	for _, glob := range globs {
		matched := p.match(glob.Text)
		found, open = append(found, matched...), open || !p.whole || len(matched) == 0
	}
	return found, open
}

// Capacity returns how many entries the map of a tail call can have.
func Capacity(call *model.TailCall) uint64 { return cmp.Or(uint64(call.MapSize), math.MaxUint32+1) }

// resolve adds the declared targets to those of the object, which run until user space replaces them.
func (a ProgArray) resolve(call *model.TailCall, programs programs) {
	isBeyond := func(index uint32) bool { return uint64(index) >= Capacity(call) }
	var indexes []uint32
	targets := []model.TailTarget{}
	seen, filled := map[model.TailTarget]bool{}, map[uint32]bool{}
	add := func(target model.TailTarget) {
		if !seen[target] && target.Program != "" {
			seen[target], filled[target.Index], targets = true, true, append(targets, target)
		}
	}
	for _, target := range call.Targets {
		add(target)
		indexes = append(indexes, target.Index)
	}
	if call.AnyIndex {
		indexes = slices.DeleteFunc(slices.Collect(maps.Keys(a.At)), isBeyond)
		if len(indexes) == 0 {
			indexes = []uint32{0}
		}
	}
	slices.Sort(indexes)

	call.Unresolved = false
	for _, index := range slices.Compact(indexes) {
		globs, known := a.At[index]
		if isBeyond(index) {
			globs = nil
		} else if !known {
			globs = a.Anywhere
		}
		declared, open := programs.matching(globs)
		for _, program := range declared {
			add(model.TailTarget{Index: index, Program: program})
		}
		call.Declared = call.Declared || len(declared) > 0
		call.Unresolved = call.Unresolved || open || !filled[index]
		if !filled[index] && !call.AnyIndex {
			targets = append(targets, model.TailTarget{Index: index})
		}
	}
	slices.SortStableFunc(targets, func(a, b model.TailTarget) int { return cmp.Compare(a.Index, b.Index) })
	call.Targets = targets
}
