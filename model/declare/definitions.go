package declare

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

// NoteDefinitions finds the functions that one object calls and another defines, as the units of a linked object do.
// The frame stays unknown: only the linker decides which definition is called.
func NoteDefinitions(objects []model.Object) {
	definers := map[string]string{}
	for i := range slices.Backward(objects) {
		for j := range objects[i].Functions {
			if f := &objects[i].Functions[j]; f.Exported {
				definers[f.Name] = objects[i].Path
			}
		}
	}
	isUndefined := func(u model.Unknown) bool { return u.Kind == model.UnknownUndefined }
	for i := range objects {
		object := &objects[i]
		for j := range object.Functions {
			f := &object.Functions[j]
			if definers[f.Name] == "" || !slices.ContainsFunc(f.Unknowns, isUndefined) {
				continue
			}
			f.DefinedIn, object.Warnings = definers[f.Name], slices.Clone(object.Warnings)
			for n, w := range object.Warnings {
				if w.Kind == model.WarnUndefined && w.Names[0] == f.Label() {
					object.Warnings[n] = wording.Warning(w.Kind, f.DefinedIn, w.Names...)
				}
			}
		}
	}
}
