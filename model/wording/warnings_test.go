package wording

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/model"
)

// undefining returns an object that lacks some functions.
func undefining(path string, names ...string) model.Object {
	object := model.Object{Path: path, Warnings: []model.Warning{Warning(model.WarnNoDebugInfo, "")}}
	for _, name := range names {
		object.Warnings = append(object.Warnings, Warning(model.WarnUndefined, "", name))
		object.Functions = append(object.Functions, model.Function{
			Name: name, ID: model.FunctionID(name), Unknowns: []model.Unknown{Unknown(model.UnknownUndefined, 0)},
		})
	}
	return object
}

func readBack(t *testing.T, object model.Object) (saved model.Object) {
	t.Helper()
	text, err := json.Marshal(object)
	if err == nil {
		err = json.Unmarshal(text, &saved)
	}
	if err != nil {
		t.Fatal(err)
	}
	Recognize(&saved)
	return saved
}

func TestLikeWarningsAreToldOnce(t *testing.T) {
	objects := []model.Object{undefining("a.o", "g", "f, so it reads"), undefining("b.o", "g"), undefining("c.o")}
	objects[1].Warnings = append(objects[1].Warnings, model.Warning{Message: "of another release"})
	want := []string{
		"a.o, b.o and 1 more: no debug info, so ",
		"a.o, b.o: each of f, so it reads and g is called but not defined, so ",
		"b.o: of another release",
	}
	if got := Warnings(objects, 2); !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("got %q, want %q", got, want)
	}
	saved := []model.Object{readBack(t, objects[0]), readBack(t, objects[1]), readBack(t, objects[2])}
	if got := Warnings(saved, 2); !slices.Equal(got, Warnings(objects, 2)) {
		t.Errorf("a saved report has %q", got)
	}
}

// Saved reports hold these very sentences, so none of them may be changed here.
func TestReleasedSentencesAreRecognized(t *testing.T) {
	const noNames, noFrame = ", so slots have no names: ", ", so its frame is unknown: "
	const undefined = "f is called but not defined" + noFrame + "link the object that defines it, "
	object := model.Object{Functions: []model.Function{
		{ID: "f", Name: "f", Unknowns: []model.Unknown{{Reason: "not defined in this object"}}},
		{ID: "g", Name: "g", Unknowns: []model.Unknown{{Reason: "no symbol covers this code"}}},
	}}
	for _, c := range []struct {
		kind    model.WarningKind
		message string
	}{
		{model.WarnNoDebugInfo, "no debug info, so slots have no names or source lines: compile with -g"},
		{model.WarnStripped, "no DWARF (stripped or linked)" + noNames +
			"pass the unstripped or unlinked object with -D"},
		{model.WarnSplitDWARF, "the DWARF is split" + noNames +
			"compile without -gsplit-dwarf, or pass such a build with -D"},
		{model.WarnLinesOnly, "line tables only" + noNames + "compile with -g, or pass such a build with -D"},
		{model.WarnUndefined, undefined + "and report on the result"},
		{model.WarnUndefined, undefined + "or give its depth under externs in the project file"},
		{model.WarnUncovered, "no symbol covers the code at g, so no loader takes it as it was compiled: " +
			"strip with llvm-strip -g, which keeps the symbols"},
	} {
		object.Warnings = []model.Warning{{Message: c.message}}
		if got := readBack(t, object).Warnings[0]; got.Kind != c.kind || got.Message != c.message {
			t.Errorf("saved reports hold %q, so Recognize must know those words: got %#v", c.message, got)
		}
	}
}

func TestEveryKindHasWords(t *testing.T) {
	for kind := model.WarnNoDebugInfo; kind <= model.WarnNotRelocated; kind++ {
		if Warning(kind, "").Message == "" {
			t.Errorf("warning %d has no message", kind)
		}
	}
	for kind := model.UnknownOffset; kind <= model.UnknownProgram; kind++ {
		if reason := Unknown(kind, 0).Reason; kindOf(reason) != kind {
			t.Errorf("unknown %d has the reason %q, which is not its own", kind, reason)
		}
	}
}
