package collect_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/testdata/tools"
)

func TestLayoutsAreSpelledAndPlacedAsInC(t *testing.T) {
	const source = `
		struct hooks { char tag; char (*rows)[4]; int (*visit)(struct hooks *, ...); const char *const names[2][3]; };
		long use(void *);
		__attribute__((section("tc"))) int program(void *context) { struct hooks hooks; return use(&hooks); }`
	want := []string{"0 char", "8 char (*)[4]", "16 int (*)(struct hooks *, ...)", "24 const char * const[2][3]"}
	folder := t.TempDir()
	path, object := filepath.Join(folder, "hooks.c"), filepath.Join(folder, "hooks.o")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"-gdwarf-2", "-gdwarf-5"} {
		tools.Run(t, "clang-19", "-target", "bpf", "-O2", version, "-c", path, "-o", object)
		report := collect.Paths([]string{object}, collect.Options{})
		if len(report.Objects) != 1 || len(report.Objects[0].Layouts) != 1 {
			t.Fatalf("%s: want one object with one layout, got %+v", version, report)
		}
		var got []string
		for _, member := range report.Objects[0].Layouts[0].Members {
			got = append(got, fmt.Sprint(member.Offset, " ", member.Type))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: members %q, want %q", version, got, want)
		}
	}
}

func TestSpilledMembersAreNamedFromEveryVersionOfDWARF(t *testing.T) {
	const source = `
		struct many { long a, b, c, d, e, f; };
		long use(long, long, long);
		__attribute__((section("tc"))) int program(struct many *m) {
			return use(m->a, m->b, use(m->c, m->d, use(m->e, m->f, use(0, 0, 0))));
		}`
	folder := t.TempDir()
	path, object := filepath.Join(folder, "many.c"), filepath.Join(folder, "many.o")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, version := range []string{"-gdwarf-2", "-gdwarf-5"} {
		tools.Run(t, "clang-19", "-target", "bpf", "-O2", version, "-c", path, "-o", object)
		var values []string
		for _, slot := range collect.Paths([]string{object}, collect.Options{}).Objects[0].Functions[0].Slots {
			for _, occupant := range slot.Occupants {
				if occupant.Spill != nil {
					values = append(values, occupant.Spill.Value)
				}
			}
		}
		if !slices.Contains(values, "m->a") {
			t.Errorf("%s: the spills hold %q, want m->a among them", version, values)
		}
	}
}

func TestAReferenceToNoTypeIsNotTakenForVoid(t *testing.T) {
	const source = `
		struct pair { long a, b; };
		long use(void *);
		__attribute__((section("tc"))) int program(void) { struct pair pair; return use(&pair); }`
	folder := t.TempDir()
	path, assembly, object := filepath.Join(folder, "a.c"), filepath.Join(folder, "a.s"), filepath.Join(folder, "a.o")
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	tools.Run(t, "clang-19", "-target", "bpf", "-O2", "-g", "-S", path, "-o", assembly)
	text, err := os.ReadFile(assembly)
	if err != nil {
		t.Fatal(err)
	}
	for _, tag := range []string{"DW_TAG_variable", "DW_TAG_member"} {
		reference := regexp.MustCompile(`(?s)(Abbrev [^\n]*` + tag + `.*?\.long\s+)\d+(\s+# DW_AT_type)`)
		if err := os.WriteFile(assembly, reference.ReplaceAll(text, []byte("${1}0$2")), 0o600); err != nil {
			t.Fatal(err)
		}
		tools.Run(t, "clang-19", "-target", "bpf", "-c", assembly, "-o", object)
		warnings := fmt.Sprint(collect.Paths([]string{object}, collect.Options{}).Objects[0].Warnings)
		if !strings.Contains(warnings, "no entry at 0x0") {
			t.Errorf("%s: the warnings are %s", tag, warnings)
		}
	}
}
