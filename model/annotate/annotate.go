// Package annotate lays a function's frame over its source: what each line declares and spills, what is live
// there, and what each instruction touches. It works from the function's slots and its [model.Function.Trace].
//
// This package serves the bpfstack command, and may change in any release.
package annotate

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// Annotation is one function's source with its stack. Its JSON encoding is that of "annotate --format json".
type Annotation struct {
	Schema int `json:"schema"`
	// Object is the path of the object.
	Object   string `json:"object"`
	Function string `json:"function"`
	model.Position
	// Frame is a lower bound if Unbounded.
	Frame     model.Bytes `json:"frame"`
	Unbounded bool        `json:"unbounded,omitempty"`
	// Peak is nil where lifetimes are not known.
	Peak *model.Peak `json:"peak,omitempty"`
	// AtPeak holds the occupants that are live there, largest first.
	AtPeak []Entry `json:"at_peak"`
	// Totals has the function itself and then those inlined into it that keep something on the stack, largest first.
	Totals   []Total   `json:"totals"`
	Listings []Listing `json:"listings"`
	// Instructions is empty unless they were asked for.
	Instructions []Instruction `json:"instructions"`
}

// Entry is an occupant, with the words and the bytes that it is shown by.
type Entry struct {
	Description string `json:"description"`
	// Bytes includes the unused half of a spill.
	Bytes model.Bytes `json:"bytes"`
	// Function is the innermost one, inlined or not, whose line the occupant has.
	Function string          `json:"function"`
	Occupant *model.Occupant `json:"occupant"`

	inlined []model.InlinedCall
}

// Total is what one function of the source keeps in the frame. Bytes that its occupants share count once.
type Total struct {
	Function string `json:"function"`
	// Declared counts variables and temporaries.
	Declared model.Bytes `json:"declared"`
	Spilled  model.Bytes `json:"spilled"`
	AtPeak   model.Bytes `json:"at_peak"`
	// WithInlined counts both kinds, and those of the functions that are inlined into this one.
	WithInlined model.Bytes `json:"with_inlined"`
}

// Options choose what an annotation holds.
type Options struct {
	Instructions bool
	// Source returns the lines of a file that agrees with the lines that the object quotes of it, by their numbers.
	// If it is nil or finds none, those quotes are all the text that there is.
	Source func(file string, quotes map[int]string) Text
}

// Text is what was found of a source file.
type Text struct {
	// Path is the file that was read, or that was refused because it differs.
	Path string
	// Lines is nil unless the file is to be used.
	Lines []string
	// DiffersAt is the first line in which the file at Path is not what was compiled.
	DiffersAt int
}

// Function annotates one of an object's functions, which must have its trace.
func Function(object *model.Object, function *model.Function, options Options) *Annotation {
	a := &Annotation{
		Schema: model.Schema, Object: object.Path, Function: function.Label(), Position: function.Position,
		Frame: function.LeastFrame(), Unbounded: function.Unbounded(), Peak: function.Peak,
		AtPeak: []Entry{}, Instructions: []Instruction{},
	}
	entries := entriesOf(function)
	if a.Peak != nil {
		a.AtPeak = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool {
			return !lifetime.Has(e.Occupant.Live, a.Peak.Instruction)
		})
		slices.SortStableFunc(a.AtPeak, func(a, b Entry) int { return cmp.Compare(b.Bytes, a.Bytes) })
	}
	a.Totals = totals(a.Function, entries, a.AtPeak)
	code := ownLines(function.Trace)
	texts := newTexts(object, options.Source)
	a.Listings = listings(a, entries, code, texts)
	if options.Instructions {
		a.Instructions = instructions(object, code, texts)
	}
	return a
}

func entriesOf(function *model.Function) []Entry {
	entries := []Entry{}
	for i := range function.Slots {
		slot := &function.Slots[i]
		for j := range slot.Occupants {
			o := &slot.Occupants[j]
			inlined := ownCalls(o.Inlined)
			entry := Entry{o.Description(), slot.Takes(o), innermost(inlined, function.Label()), o, inlined}
			entries = append(entries, entry)
		}
	}
	return entries
}

// ownCalls leaves out the functions of a library that lie between the user's own, as an iterator's do before a closure.
func ownCalls(inlined []model.InlinedCall) []model.InlinedCall {
	if !slices.ContainsFunc(inlined, model.InlinedCall.InLibrary) {
		return inlined // A copy for each instruction would take most of the memory.
	}
	var own []model.InlinedCall
	for _, call := range inlined {
		if last := len(own) - 1; last >= 0 && call.InLibrary() && !own[last].InLibrary() {
			own[last].Function = call.Function
		} else {
			own = append(own, call)
		}
	}
	return own
}

func innermost(inlined []model.InlinedCall, own string) string {
	if len(inlined) == 0 {
		return own
	}
	return inlined[len(inlined)-1].Function
}

// covered returns how many bytes the entries take, of spills and of the other kinds.
func covered(entries []Entry) (declared, spilled model.Bytes) {
	entries = slices.SortedFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Compare(a.Occupant.Offset, b.Occupant.Offset)
	})
	var edge model.Offset
	for i, e := range entries {
		start, end := e.Occupant.Offset, e.Occupant.Offset.Add(e.Bytes)
		if i > 0 {
			start, end = max(start, edge), max(end, edge)
		}
		if e.Occupant.Kind == model.KindSpill {
			spilled += model.Bytes(end - start)
		} else {
			declared += model.Bytes(end - start)
		}
		edge = end
	}
	return declared, spilled
}

func coveredInAll(entries []Entry) model.Bytes {
	declared, spilled := covered(entries)
	return declared + spilled
}

func totals(own string, entries, atPeak []Entry) []Total {
	direct, within, live := map[string][]Entry{}, map[string][]Entry{own: nil}, map[string][]Entry{}
	for _, e := range entries {
		direct[e.Function], within[own] = append(direct[e.Function], e), append(within[own], e)
		for _, call := range e.inlined {
			within[call.Function] = append(within[call.Function], e)
		}
	}
	for _, e := range atPeak {
		live[e.Function] = append(live[e.Function], e)
	}
	var inlined []Total
	total := func(name string) Total {
		t := Total{Function: name, AtPeak: coveredInAll(live[name]), WithInlined: coveredInAll(within[name])}
		t.Declared, t.Spilled = covered(direct[name])
		return t
	}
	for name := range within {
		if name != own {
			inlined = append(inlined, total(name))
		}
	}
	slices.SortFunc(inlined, func(a, b Total) int {
		return cmp.Or(cmp.Compare(b.AtPeak, a.AtPeak), cmp.Compare(b.WithInlined, a.WithInlined),
			cmp.Compare(a.Function, b.Function))
	})
	return slices.Insert(inlined, 0, total(own))
}

// ownLines returns a trace in which the code of libraries has the user's line that leads to it.
// Without inlined calls to go by, that is the last line before it.
func ownLines(trace []model.Instruction) []model.Instruction {
	code := slices.Clone(trace)
	for at := range code {
		insn := &code[at]
		insn.Position, insn.Inlined = model.OwnLine(insn.Position, insn.Inlined)
		insn.Inlined = ownCalls(insn.Inlined)
		if at > 0 && len(insn.Inlined) == 0 && insn.InLibrary() && !code[at-1].InLibrary() {
			insn.Position = code[at-1].Position
		}
	}
	return code
}
