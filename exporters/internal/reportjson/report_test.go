package reportjson

import (
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/testdata/sample"
)

// populate sets every field that lies within the given number of lists, so that the tests
// also cover fields that the model gains later. A value depends on its field's name.
func populate(value reflect.Value, lists int, name string) {
	switch value.Kind() {
	case reflect.Struct:
		for description, field := range value.Fields() {
			populate(field, lists, description.Name)
		}
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		populate(value.Elem(), lists, name)
	case reflect.Slice:
		if lists > 0 {
			value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		}
		fallthrough
	case reflect.Array:
		for i := range value.Len() {
			populate(value.Index(i), lists-1, name+strings.Repeat("+", i))
		}
	case reflect.String:
		value.SetString(name + "\"\\<\n\x01é\u2028\xff")
	case reflect.Bool:
		value.SetBool(true)
	default:
		value.Set(reflect.ValueOf(len(name)).Convert(value.Type()))
	}
}

const deepestList = 6

func written(t *testing.T, report *model.Report) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, report, render.Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestJSONMeansWhatTheModelDoes(t *testing.T) {
	var report model.Report
	populate(reflect.ValueOf(&report).Elem(), deepestList, "")
	plain, err := json.Marshal(&report)
	if err != nil {
		t.Fatal(err)
	}
	var got, want any
	streamed := written(t, &report)
	if err := errors.Join(json.Unmarshal([]byte(streamed), &got), json.Unmarshal(plain, &want)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got\n%s\nwant\n%s", streamed, plain)
	}
}

func TestOccupantIsEncodedAsByReflection(t *testing.T) {
	var full model.Occupant
	populate(reflect.ValueOf(&full).Elem(), deepestList, "")
	sparse := model.Occupant{
		Inlined: make([]model.InlinedCall, 1),
		Feeds:   make([]model.Feed, 1),
		Live:    []model.Interval{},
	}
	for _, occupant := range []model.Occupant{full, sparse, {Live: []model.Interval{}}} {
		var got, want jsonBuffer
		got.occupant(&occupant)
		want.line(&occupant)
		if string(got.data) != string(want.data) {
			t.Errorf("occupant.go writes\n%s\nbut the model has\n%s", got.data, want.data)
		}
	}
}

func TestJSONListsAreNeverNull(t *testing.T) {
	for lists := range deepestList {
		var report, untouched model.Report
		populate(reflect.ValueOf(&report).Elem(), lists, "")
		populate(reflect.ValueOf(&untouched).Elem(), lists, "")
		if text := written(t, &report); strings.Contains(text, "null") ||
			!json.Valid([]byte(text)) {
			t.Errorf("with %d levels of lists:\n%s", lists, text)
		}
		if !reflect.DeepEqual(report, untouched) {
			t.Error("the export changed the report")
		}
	}
}

func TestJSONKeepsTheOrderOfFunctions(t *testing.T) {
	report := &model.Report{}
	for seed := range uint64(100) {
		report.Objects = append(report.Objects, sample.Report(seed, sample.Kernel(seed)).Objects...)
	}
	var decoded model.Report
	if err := json.Unmarshal([]byte(written(t, report)), &decoded); err != nil {
		t.Fatal(err)
	}
	for i, object := range report.Objects {
		for j, function := range object.Functions {
			if got := decoded.Objects[i].Functions[j]; got.ID != function.ID || got.Frame != function.Frame {
				t.Fatalf("object %d has %s in place of %s", i, got.ID, function.ID)
			}
		}
	}
}

func BenchmarkReportJSON(b *testing.B) {
	occupant := model.Occupant{
		Name: "tuple", Kind: model.KindVariable, Offset: -40, Size: 40, Type: "struct ipv6_ct_tuple", Layout: 3,
		Position: model.Position{File: "/build/bpf/lib/conntrack.h", Line: 412, Column: 9},
		Feeds:    []model.Feed{{Callee: "bpf_map_lookup_elem", Argument: 2, Map: "conntrack"}},
		Live:     []model.Interval{{1200, 1260}},
	}
	occupant.Inlined = []model.InlinedCall{
		{Function: "handle_ipv6", Position: occupant.Position},
		{Function: "ct_lookup", Position: occupant.Position},
	}
	function := model.Function{
		Slots: slices.Repeat([]model.Slot{{Occupants: slices.Repeat([]model.Occupant{occupant}, 40)}}, 10),
	}
	report := &model.Report{Objects: []model.Object{{Functions: slices.Repeat([]model.Function{function}, 250)}}}
	b.ReportAllocs()
	for b.Loop() {
		if err := Write(io.Discard, report, render.Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
