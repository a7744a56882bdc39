package sourcefile

import (
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"
)

func TestLocateFindsSourcesInTheCheckout(t *testing.T) {
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{
		".git": {}, "main.c": {}, "bpf/main.c": {}, "bpf/out/main.o": {}, "bpf/lib/maps.h": {}, "tools/keep": {},
	}); err != nil {
		t.Fatal(err)
	}
	outside := t.TempDir()
	others := fstest.MapFS{"system/main.c": {Data: []byte("other")}, "copy/main.c": {}}
	if err := os.CopyFS(outside, others); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "tools"))
	repository, err := NewRepository(Checkout())
	if err != nil {
		t.Fatal(err)
	}
	for file, want := range map[string]string{
		filepath.Join(root, "main.c"):              "main.c",
		"main.c":                                   "bpf/main.c",
		"./lib/maps.h":                             "bpf/lib/maps.h",
		"../lib/maps.h":                            "bpf/lib/maps.h",
		"/container/bpf/lib/maps.h":                "bpf/lib/maps.h",
		`C:\src\bpf\main.c`:                        "bpf/main.c",
		"/nowhere/bpf_helpers.h":                   "",
		filepath.Join(outside, "system", "main.c"): "",
		filepath.Join(outside, "copy", "main.c"):   "bpf/main.c",
		"lib":                                      "",
		"":                                         "",
	} {
		if got := repository.Locate("../bpf/out/main.o", file); got != want {
			t.Errorf("%q is at %q, want %q", file, got, want)
		}
	}
}
