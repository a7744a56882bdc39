package project

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/declare"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/narrow"
)

// inventory holds what the globs of a file can match.
type inventory struct {
	programs, externs []*model.Function
	// sizes holds, for the maps that tail calls use, the most entries that one of each name has or may be given.
	sizes map[string]uint64
}

func takeInventory(objects []model.Object) inventory {
	in := inventory{sizes: map[string]uint64{}}
	for i := range objects {
		object := &objects[i]
		functions := object.FunctionsByID()
		for _, program := range object.Programs {
			in.programs = append(in.programs, functions[program.ID])
		}
		for j := range object.Functions {
			function := &object.Functions[j]
			if declare.IsExtern(function) {
				in.externs = append(in.externs, function)
			}
			for _, call := range function.TailCalls {
				if call.Map != "" {
					in.sizes[call.Map] = max(in.sizes[call.Map], declare.Capacity(&call))
				}
			}
		}
	}
	return in
}

func labels(functions []*model.Function) []string {
	return near.Distinct(lists.Map(functions, (*model.Function).Label))
}

// Verify returns an error for each glob that matches nothing among the objects. Their paths start at the folder.
func (f *File) Verify(objects []model.Object, folder string) error {
	all := takeInventory(objects)
	var failures []error
	for _, s := range f.scopes {
		failures = append(failures, f.verifyScope(s, objects, folder))
	}
	for _, array := range f.Arrays {
		failures = append(failures, f.verifyArray(array, all)...)
	}
	for _, e := range f.Externs {
		failures = append(failures, f.verifyFunction(e.Glob, "undefined function", all.externs))
	}
	return errors.Join(failures...)
}

// verifyArray also refuses an index before which all the maps end that the glob matches.
func (f *File) verifyArray(array declare.ProgArray, all inventory) (failures []error) {
	names, largest := slices.Sorted(maps.Keys(all.sizes)), ""
	for _, name := range names {
		if narrow.MatchesName(array.Glob.Text, name) && all.sizes[name] > all.sizes[largest] {
			largest = name
		}
	}
	if largest == "" {
		failures = append(failures, f.unmatched(array.Glob, "prog array of a tail call", names))
	}
	targets := slices.Clone(array.Anywhere)
	for _, index := range slices.Sorted(maps.Keys(array.At)) {
		targets = append(targets, array.At[index]...)
		if size := all.sizes[largest]; largest != "" && uint64(index) >= size {
			failures = append(failures, f.At(array.Lines[index],
				fmt.Errorf("index %d is beyond the prog array %s, whose last is %d", index, largest, size-1)))
		}
	}
	for _, target := range targets {
		failures = append(failures, f.verifyFunction(target, "program", all.programs))
	}
	return failures
}

func (f *File) verifyScope(s scope, objects []model.Object, folder string) error {
	kind := "program"
	if s.object.Text != "" {
		matching := lists.Filter(objects, func(object model.Object) bool {
			return narrow.MatchesObject(s.object.Text, folder, &object)
		})
		if len(matching) == 0 {
			return f.unmatched(s.object, "object", near.Distinct(near.Objects(objects)))
		}
		objects, kind = matching, fmt.Sprintf("program in %q", s.object.Text)
	}
	if s.program.Text == "" {
		return nil
	}
	return f.verifyFunction(s.program, kind, takeInventory(objects).programs)
}

func (f *File) verifyFunction(glob word, kind string, functions []*model.Function) error {
	if slices.ContainsFunc(functions, func(g *model.Function) bool { return narrow.Matches(glob.Text, g) }) {
		return nil
	}
	return f.unmatched(glob, kind, labels(functions))
}

func (f *File) unmatched(glob word, kind string, names []string) error {
	return f.At(glob.Line, near.Suggest(fmt.Errorf("no %s matches %q", kind, glob.Text), glob.Text, names))
}
