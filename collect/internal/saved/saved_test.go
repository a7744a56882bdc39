package saved

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// small has something of each kind that refers to another.
const small = `{"schema": 1, "kernel": "6.12",
"objects": [{"path": "old/café.o", "relative_path": "café.o",
"programs": [{"name": "entry", "id": "entry", "depth": 48, "limit": 512, "verdict": "accepted",
  "chain": ["entry", "leaf"],
		"steps": [{"function": "entry", "frame": 16, "counted": 16}, {"function": "leaf", "frame": 24, "counted": 32}],
  "tail_call_run": ["entry"], "advice": [{"function":"entry", "bytes": 8}], "plan": {}}],
"functions": [
  {"name": "entry", "id": "entry", "instructions": 9, "frame": 16, "full_frame": 16,
   "calls": [{"callee": "leaf", "kind": "direct", "instruction": 3}],
   "tail_calls": [{"targets": [{"index": 1, "program": "entry"}]}],
   "slots": [{"base": "R10", "offset": -4, "size": 4, "kind": "padding"},
     {"base": "R10", "offset": -16, "size": 12, "kind": "variable", "occupants": [
       {"name": "key", "kind": "variable", "offset": -16, "size": 12, "layout": 1, "live": [[1, 4], [6, 9]]}]}]},
  {"name": "leaf", "id": "leaf", "frame": 24, "full_frame": 24}],
"layouts": [{"name": "struct key", "size": 12, "align": 4, "members": [{"name": "a", "size": 12, "align": 4}]}]}]}`

func read(text string) (*model.Report, error) {
	return Read(io.NewSectionReader(strings.NewReader(text), 0, int64(len(text))))
}

func TestWindowsShellsChangeNothing(t *testing.T) {
	want, err := read(small)
	if err != nil || want.Objects[0].Path != "old/café.o" {
		t.Fatal(want, err)
	}
	for _, e := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		text, err := e.NewEncoder().String(strings.ReplaceAll("\n"+small+"\n", "\n", "\r\n"))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := read(text); !Begins([]byte(text[:21])) || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v, %v", e, got, err)
		}
	}
}

func TestEditsAreRefusedByName(t *testing.T) {
	for _, c := range []struct{ old, edit, cause string }{
		{`"schema": 1`, `"schema": 2`, "has schema 2, but this bpfstack reads schema 1"},
		{`"schema": 1`, `"objects": [{"functions": [{"frame": {}}]}], "schema": 3`, "has schema 3"},
		{`"schema": 1`, `"name": "package"`, "schema is 0, not 1"},
		{`"schema": 1`, `"schema": "1"`, "schema cannot be a JSON string"},
		{`"objects"`, `"changes"`, "not a saved report"},
		{`"functions"`, `"failures"`, "not a saved report"},
		{`café.o",`, "caf\xe9.o\",", "line 2 is not UTF-8"},
		{`"depth": 48,`, `"depth": 48`, "damaged JSON at line 3"},
		{`4}]}]}]}`, ``, "damaged JSON at line 15"},
		{`4}]}]}]}`, `4}]}]}]} {}`, "damaged JSON at line 15"},
		{`"depth": 48`, `"depth": ` + strings.Repeat("[", 20000), "exceeded max depth"},
		{`"depth": 48`, `"depth": "48"`, "depth cannot be a JSON string"},
		{`"depth": 48`, `"depth": -1`, `program "entry": depth is -1`},
		{`"limit": 512`, `"limit": 0`, "limit is 0"},
		{`"accepted"`, `"fine"`, `verdict "fine" does not exist`},
		{`"path": "old/café.o", `, ``, "object 1 has no path"},
		{`"id": "leaf"`, `"id": "entry"`, `id "entry" is used twice`},
		{`"id": "entry", "depth"`, `"id": "gone", "depth"`, `id "gone" is not a function`},
		{`"callee": "leaf"`, `"callee": "gone"`, `function "entry": callee "gone" is not a function`},
		{`"program": "entry"`, `"program": "gone"`, `target "gone" is not a function`},
		{`"function": "leaf"`, `"function": "gone"`, `step "gone" is not a function`},
		{`"function":"entry"`, `"function": "gone"`, `advice function "gone"`},
		{`"tail_call_run": ["entry"]`, `"tail_call_run": ["gone"]`, `"gone" is not a function`},
		{`["entry", "leaf"]`, `["entry"]`, "1 names and 2 steps"},
		{`"direct"`, `"sideways"`, `call kind "sideways"`},
		{`, "full_frame": 24`, ``, "frame is 24, above its full_frame of 0"},
		{`"full_frame": 24`, `"full_frame": 9223372036854775807`, "full_frame is 9223372036854775807"},
		{`"full_frame": 24`, `"full_frame": 24, "fastcall_bytes": 32`, "fastcall_bytes is 32"},
		{`"instructions": 9`, `"instructions": 2000000000`, "instructions is 2000000000"},
		{`"offset": -4, "size": 4`, `"offset": -8, "size": 8`, "slot at -16 is not below"},
		{`"offset": -4, "size": 4`, `"offset": -4, "size": -4`, "size is -4"},
		{`"layout": 1`, `"layout": 2`, "layout is 2"},
		{`[6, 9]`, `[6, 10]`, "end of a live interval is 10"},
		{`[6, 9]`, `[3, 9]`, "start of a live interval is 3"},
		{`"align": 4}`, `"align": -4}`, `layout "struct key": align is -4`},
		{`"schema": 1`, `"schema": 1, "omitted": {"programs": -1}`, "negative count"},
	} {
		if !strings.Contains(small, c.old) {
			t.Fatalf("the report has no %s", c.old)
		}
		if _, err := read(strings.Replace(small, c.old, c.edit, 1)); err == nil ||
			!strings.Contains(err.Error(), c.cause) {
			t.Errorf("%.60s: error %v, want %q", c.edit, err, c.cause)
		}
	}
}

func TestOnlyEachPartOfAReportIsLimited(t *testing.T) {
	// The window is opened anew for each part, so a report that is larger than the first window is read.
	s := newStream(iotest.OneByteReader(strings.NewReader(small)))
	s.window.N = int64(len(small)) / 4
	var report model.Report
	if err := s.report(&report); err != nil || len(report.Objects[0].Functions) != 2 {
		t.Errorf("%+v, %v", report, err)
	}
}

func TestSitesShareTheirTargets(t *testing.T) {
	site := `{"targets": [{"index": 1, "program": "entry"}, {"index": 2}]}`
	report, err := read(strings.Replace(small, `{"targets": [{"index": 1, "program": "entry"}]}`, site+","+site, 1))
	if err != nil {
		t.Fatal(err)
	}
	if calls := report.Objects[0].Functions[0].TailCalls; &calls[0].Targets[0] != &calls[1].Targets[0] {
		t.Error("each site has its own copy")
	}
}

// What is read can be judged again, and saved and read once more to the same bytes.
func FuzzRead(f *testing.F) {
	f.Add(small)
	f.Fuzz(func(t *testing.T, text string) {
		report, err := read(text)
		if err != nil {
			return
		}
		first, err := json.Marshal(report)
		if err != nil {
			t.Fatal(err)
		}
		again, err := read(string(first))
		if err != nil {
			t.Fatal(err)
		}
		if second, err := json.Marshal(again); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("saved as %s, then as %s (%v)", first, second, err)
		}
		for _, kernel := range verifier.Kernels() {
			verifier.Judge(report, kernel)
		}
	})
}
