// Package builds renders a comparison of several ways to compile one source.
package builds

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/cells"
	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/reportjson"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/diff"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// WriteJSON writes each build with its whole report.
func WriteJSON(w io.Writer, result *diff.Builds, options render.Options) error {
	type build struct {
		Try    string          `json:"try"`
		Report json.RawMessage `json:"report,omitempty"`
		Error  string          `json:"error,omitempty"`
		Diff   *diff.Result    `json:"diff,omitempty"`
	}
	var builds []build
	for _, b := range result.Builds {
		var report bytes.Buffer
		if b.Report != nil {
			if err := reportjson.Write(&report, b.Report, options); err != nil {
				return err
			}
		}
		builds = append(builds, build{b.Try, report.Bytes(), b.Error, b.Diff})
	}
	return render.JSON(w, struct {
		Schema int     `json:"schema"`
		Builds []build `json:"builds"`
	}{diff.Schema, builds})
}

// mostCauses is how many a build of a program shows without --all.
const mostCauses = 3

// Document has one table, in which each program has its depth in each build, and the causes of the difference.
func Document(result *diff.Builds, options render.Options) *table.Document {
	document := &table.Document{Bounded: !options.All}
	built := slices.DeleteFunc(slices.Clone(result.Builds), func(b diff.Build) bool { return b.Report == nil })
	document.Heading(fmt.Sprintf("%s, for Linux %s", phrase.Quantity(len(result.Builds), "build"),
		words.TargetName(built[0].Report)))
	for _, b := range result.Builds {
		if b.Report == nil {
			first, _, _ := strings.Cut(b.Error, "\n")
			document.Note(table.Bad, fmt.Sprintf("%s gave no report: %s", label(b), first))
		}
	}
	programs := programsOf(built)
	document.Fit(table.Lines, len(programs), func(shown int) {
		rows := table.New(table.Left("Program"), table.Left("Build"), table.Right("Depth"), table.Left("Verdict"),
			table.Right("Change").Optional(), table.Left("Causes").Optional())
		for _, p := range programs[:shown] {
			addProgram(rows, p, len(built), options.All)
		}
		document.Table(rows)
		if left := len(programs) - shown; left > 0 {
			document.Note(table.Faint, "--all adds "+phrase.Quantity(left, "more program")+".")
		}
	})
	return document
}

func label(b diff.Build) string { return cmp.Or(b.Try, "as given") }

// version is a program as one build has it.
type version struct {
	*model.Program
	label, build string
	// change is against the first build, or nil.
	change *diff.Change
}

func differs(versions []version) bool {
	return slices.ContainsFunc(versions, func(v version) bool { return v.change != nil })
}

// programsOf returns the versions of each program: those that differ first, and among them the deepest.
func programsOf(builds []diff.Build) [][]version {
	var all []version
	for _, b := range builds {
		for _, object := range b.Report.Objects {
			functions := object.FunctionsByID()
			for _, p := range object.Programs {
				all = append(all, version{&p, functions[p.ID].Label(), label(b), changeOf(b, p.ID)})
			}
		}
	}
	programs := lists.Group(all, func(v version) model.FunctionID { return v.ID })
	rank := map[bool]int{false: 1}
	deepest := func(versions []version) model.Bytes {
		return slices.MaxFunc(versions, func(a, b version) int { return cmp.Compare(a.Depth, b.Depth) }).Depth
	}
	slices.SortStableFunc(programs, func(a, b []version) int {
		return cmp.Or(cmp.Compare(rank[differs(a)], rank[differs(b)]), cmp.Compare(deepest(b), deepest(a)))
	})
	return programs
}

func changeOf(b diff.Build, id model.FunctionID) *diff.Change {
	if b.Diff == nil {
		return nil
	}
	if at := slices.IndexFunc(b.Diff.Programs, func(c diff.Change) bool { return c.Name == id }); at >= 0 {
		return &b.Diff.Programs[at]
	}
	return nil
}

func addProgram(rows *table.Table, versions []version, builds int, all bool) {
	var none table.Cell
	name := table.Text(versions[0].label)
	for _, v := range versions {
		row := []table.Cell{
			name, table.Text(v.build), table.Text(words.Figure(v.Depth, len(v.Unknowns) > 0)),
			table.Text(v.Verdict).With(cells.VerdictTones[v.Verdict]),
		}
		if !differs(versions) && len(versions) == builds && builds > 1 {
			row[1] = table.Text("the same in each")
			rows.Add(append(row, none, none)...)
			return
		}
		for _, cause := range causesOf(v.change, all) {
			rows.Add(append(row, cause[:]...)...)
			row = make([]table.Cell, len(row))
		}
		name = none
	}
}

// causesOf returns the last two cells of at least one row. Their bytes add up to the change.
func causesOf(change *diff.Change, all bool) [][2]table.Cell {
	var causes []diff.Cause
	if change != nil {
		causes = slices.DeleteFunc(slices.Clone(change.Causes), func(c diff.Cause) bool { return c.Bytes == 0 && !all })
	}
	if len(causes) == 0 {
		return make([][2]table.Cell, 1)
	}
	var rows [][2]table.Cell
	rest := change.Bytes
	for i, cause := range causes {
		if left := len(causes) - i; !all && i >= mostCauses && left > 1 {
			return append(rows, [2]table.Cell{cells.SignedBytes(rest), table.Textf("%d smaller causes", left)})
		}
		rows = append(rows, [2]table.Cell{cells.SignedBytes(cause.Bytes), table.Text(cause.Message)})
		rest -= cause.Bytes
	}
	return rows
}
