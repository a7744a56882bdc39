package slots

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/model"
)

// wantedLine is a line that bears on the frame.
type wantedLine struct {
	model.SourceLine
	hasCode bool
}

// sourceLines returns the lines of the occupants, their givers and the peak, with their text and their live bytes.
func (f *frame) sourceLines(peak *model.Peak) []model.SourceFile {
	lines, numbers := map[model.Position]*wantedLine{}, map[int]bool{}
	want := func(p model.Position, at code.Index) {
		old, live := lines[p.WithoutColumn()], f.liveBytes[at]
		if p.Line != 0 && (old == nil || live > old.Live || live == old.Live && at < old.Instruction) {
			line := model.SourceLine{Line: p.Line, Live: live, Instruction: at}
			lines[p.WithoutColumn()], numbers[p.Line] = &wantedLine{SourceLine: line}, true
		}
	}
	for _, t := range f.tenants {
		want(t.occupant.Position, t.live[0].Start())
		for _, g := range t.givers {
			want(g.Position, g.at)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	if peak != nil {
		want(peak.Position, peak.Instruction)
	}
	for run := range f.Debug.Runs(f.Function.Len()) {
		// Most runs are of other lines, which their number alone shows.
		if !numbers[run.Line] {
			continue
		}
		if line := lines[run.WithoutColumn()]; line != nil {
			f.measure(line, run)
		}
	}
	// Each occupant that the names of the source do not explain gets the text of its line.
	for _, t := range f.tenants {
		o := t.occupant
		explained := o.Name != "" || o.Spill != nil && o.Spill.Value != "" && f.Debug.Described
		if line := lines[o.WithoutColumn()]; line != nil && !explained {
			o.Text = line.Text
		}
	}
	return groupByFile(lines, f.Debug.Position.File)
}

// measure takes in a stretch of a line's code.
func (f *frame) measure(line *wantedLine, run debuginfo.Run) {
	for at := run.During.Start(); at < run.During.End(); at++ {
		if !line.hasCode || f.liveBytes[at] > line.Live {
			line.Live, line.Instruction, line.hasCode = f.liveBytes[at], at, true
		}
	}
	if line.Text == "" {
		line.Text = f.Debug.TextOf(run)
	}
}

// groupByFile puts the function's own file first.
func groupByFile(lines map[model.Position]*wantedLine, own string) (files []model.SourceFile) {
	byFile := map[string][]model.SourceLine{}
	for p, line := range lines {
		byFile[p.File] = append(byFile[p.File], line.SourceLine)
	}
	for _, name := range slices.Sorted(maps.Keys(byFile)) {
		file := model.SourceFile{File: name, Lines: byFile[name]}
		slices.SortFunc(file.Lines, func(a, b model.SourceLine) int { return cmp.Compare(a.Line, b.Line) })
		if name == own {
			files = slices.Insert(files, 0, file)
		} else {
			files = append(files, file)
		}
	}
	return files
}
