package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/testdata/tools"
)

const (
	modulePath = "github.com/bpfstack/bpfstack/"
	moduleRoot = "../.."
)

// layers says which top-level folders each may import besides itself, and whether it may use other modules.
var layers = map[string]struct {
	folders   []string
	libraries bool
}{
	"model":     {},
	"templates": {},
	"collect":   {folders: []string{"model"}, libraries: true},
	"exporters": {folders: []string{"model", "templates"}, libraries: true},
	"cmd":       {folders: []string{"model", "collect", "exporters", "templates"}, libraries: true},
}

// TestImportDirections reads the sources of every system and build tag, but not tests.
func TestImportDirections(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(moduleRoot), ".", func(name string, entry fs.DirEntry, err error) error {
		layer, _, _ := strings.Cut(name, "/")
		_, isLayer := layers[layer]
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && (!isLayer || entry.Name() == "testdata"):
			return fs.SkipDir
		case !isLayer || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), path.Join(moduleRoot, name), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		for _, spec := range file.Imports {
			checked++
			imported, _ := strconv.Unquote(spec.Path.Value)
			if !mayImport(layer, imported) || steers(name, imported) {
				t.Errorf("%s imports %s", name, imported)
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Errorf("checked %d imports, with error %v", checked, err)
	}
}

// steers reports whether the driver, or what it uses, imports an exporter, which could then decide what is read.
func steers(file, imported string) bool {
	return strings.HasPrefix(file, "cmd/internal/") && strings.HasPrefix(imported, modulePath+"exporters")
}

func mayImport(layer, imported string) bool {
	below, ours := strings.CutPrefix(imported, modulePath)
	first, _, _ := strings.Cut(below, "/")
	switch {
	case ours:
		return first == layer || slices.Contains(layers[layer].folders, first)
	case strings.Contains(first, "."):
		return layers[layer].libraries
	default:
		return imported != "C" && imported != "unsafe"
	}
}

// TestTopLevel asks git, so that what a user builds or saves in the checkout does not count.
func TestTopLevel(t *testing.T) {
	if _, err := os.Stat(path.Join(moduleRoot, ".git")); err != nil {
		t.Skip("not a git checkout")
	}
	others := []string{"testdata", "docs", "go.mod", "go.sum", "README.md"}
	for name := range strings.SplitSeq(string(tools.Run(t, "git", "-C", moduleRoot, "ls-files", "-z")), "\x00") {
		top, _, _ := strings.Cut(name, "/")
		if _, isLayer := layers[top]; !isLayer && top != "" && top[0] != '.' && !slices.Contains(others, top) {
			t.Errorf("%s belongs below one of the top-level folders", name)
		}
	}
}
