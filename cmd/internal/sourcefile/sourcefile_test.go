package sourcefile

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestFind(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"root/bpf/main.c": "\ufeffint a;\r\n  int b;\r\n", "root/main.c": "int a;\nint other;\n",
		"near/util.h": "int c;\n", "root/token": "int a;\n", "above.c": "int a;\n",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	finder := Finder{Roots: []string{"root"}, Nearby: []string{"near"}}
	both := map[int]string{1: "int a;", 2: "\tint b;"}
	for name, test := range map[string]struct {
		recorded  string
		quotes    map[int]string
		path      string
		differsAt int
	}{
		"the longest ending":          {"/build/bpf/main.c", both, "root/bpf/main.c", 0},
		"built on Windows":            {`C:\build\bpf\main.c`, both, "root/bpf/main.c", 0},
		"a shorter one that agrees":   {"/build/bpf/main.c", map[int]string{2: "int other;"}, "root/main.c", 0},
		"changed since":               {"/build/main.c", both, "root/main.c", 2},
		"shortened since":             {"/build/main.c", map[int]string{9: "}"}, "root/main.c", 9},
		"nearby, and vouched for":     {"/build/util.h", map[int]string{1: "int c;"}, "near/util.h", 0},
		"nearby, but with no quote":   {"/build/util.h", nil, "", 0},
		"no source file":              {"root/token", map[int]string{1: "int a;"}, "", 0},
		"no way up from a given root": {"/build/../above.c", nil, "", 0},
	} {
		got := finder.Find(test.recorded, test.quotes)
		usable := test.path != "" && test.differsAt == 0
		if filepath.ToSlash(got.Path) != test.path || got.DiffersAt != test.differsAt || (got.Lines != nil) != usable {
			t.Errorf("%s: found %+v, want %q differing at %d", name, got, test.path, test.differsAt)
		}
	}
}

func TestOnlyQuotesVouchForAFileOutside(t *testing.T) {
	top := t.TempDir()
	const text = "int key;\n}\n"
	if err := os.CopyFS(top, fstest.MapFS{
		"repo/own.c": {Data: []byte(text)}, "repo/.env": {Data: []byte(text)}, "root/other.c": {Data: []byte(text)},
		"private/key.c": {Data: []byte(text)},
	}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(top, "repo"))
	for link, target := range map[string]string{
		"link.c": "../private/key.c", "dir": "../private", "env.c": ".env", "alias.c": "own.c",
		"../root/out.c": "../private/key.c", "../given": "root",
	} {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	finder := Finder{Roots: []string{"../given"}, Checkout: ".", Nearby: []string{"."}}
	for recorded, want := range map[string]struct{ unquoted, quoted bool }{
		"own.c": {true, true}, "alias.c": {true, true}, "/build/other.c": {true, true},
		filepath.Join(top, "private/key.c"): {false, true}, "../private/key.c": {false, true},
		"link.c": {false, true}, "dir/key.c": {false, true}, "/build/out.c": {false, true}, "env.c": {false, false},
	} {
		isRead := func(quotes map[int]string) bool { return finder.Find(recorded, quotes).Lines != nil }
		if isRead(nil) != want.unquoted || isRead(map[int]string{2: "}"}) != want.unquoted ||
			isRead(map[int]string{1: "int key;"}) != want.quoted || isRead(map[int]string{1: "int other;"}) {
			t.Errorf("%s: want it read only as in %+v", recorded, want)
		}
	}
	repository, err := NewRepository(".")
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]bool{"alias.c": true, "link.c": false, "../root/other.c": false, "": false} {
		if got := repository.Read(file) != nil; got != want {
			t.Errorf("%q is read below the checkout: %t", file, got)
		}
	}
}
