package near

import (
	"path/filepath"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// Distinct sorts the names, and keeps each once.
func Distinct(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// Objects returns the names of their files.
func Objects(objects []model.Object) []string {
	return lists.Map(objects, func(o model.Object) string { return filepath.Base(o.Path) })
}

// Programs returns the distinct IDs of the objects' programs.
func Programs(objects []model.Object) (names []string) {
	for _, object := range objects {
		names = append(names, lists.Map(object.Programs, func(p model.Program) string { return string(p.ID) })...)
	}
	return Distinct(names)
}

// Functions returns the distinct labels of the objects' functions.
func Functions(objects []model.Object) (names []string) {
	for _, object := range objects {
		names = append(names, lists.Map(object.Functions, func(f model.Function) string { return f.Label() })...)
	}
	return Distinct(names)
}

// Constants returns the distinct names of the objects' load-time constants.
func Constants(objects []model.Object) (names []string) {
	for _, object := range objects {
		names = append(names, lists.Map(object.Constants, func(c model.Constant) string { return c.Name })...)
	}
	return Distinct(names)
}
