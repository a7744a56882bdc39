package driver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
)

// The kernel accepts every program of the first, and rejects one of the second.
var fixtures = []string{"../../../testdata/diff/old.o", "../../../testdata/waste.o"}

// described says of each object whether its debug info was read.
func described(objects []model.Object) []bool {
	var all []bool
	for _, object := range objects {
		all = append(all, slices.ContainsFunc(object.Functions, func(f model.Function) bool { return f.Line > 0 }))
	}
	return all
}

func TestCheckDescribesOnlyWhatItExplains(t *testing.T) {
	var got []bool
	d := Driver{Warn: func(objects []model.Object) { got = described(objects) }}
	result, err := d.Check(fixtures, Gate{})
	if err != nil || result.Passed || !slices.Equal(got, []bool{false, true}) {
		t.Errorf("described %v; error %v", got, err)
	}
}

func TestAShortReportHasWhatAFullOneHasOfItsPrograms(t *testing.T) {
	choice := narrow.Choice{Globs: []string{"route", "staged_*"}}
	full, err := new(Driver).Report(fixtures, View{})
	if err == nil {
		err = narrow.Apply(full, choice)
	}
	if err != nil {
		t.Fatal(err)
	}
	short, err := new(Driver).Report(fixtures, View{Choice: choice, Short: true})
	if err != nil || !reflect.DeepEqual(short, full) {
		t.Errorf("got error %v and\n%+v", err, short)
	}
}

func TestAShortReportDescribesOnlyWhatIsInFocus(t *testing.T) {
	data, err := os.ReadFile(fixtures[0])
	folder := t.TempDir()
	for i := range 101 {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, fmt.Sprintf("%03d.o", i)), data, 0o600))
	}
	report, reportErr := new(Driver).Report([]string{folder}, View{Short: true})
	if err := errors.Join(err, reportErr); err != nil {
		t.Fatal(err)
	}
	// The first of equal variants stands for all.
	if got := described(report.Objects); !got[0] || slices.Contains(got[1:], true) {
		t.Errorf("described %v", got)
	}
}
