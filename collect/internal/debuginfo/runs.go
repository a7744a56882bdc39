package debuginfo

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// mark says that the code from an instruction up to the next mark has the line of a row.
type mark struct {
	at        code.Index
	row, line uint32
}

// Follow tells the function its control flow, so that code without a line takes that of the code
// that runs before it, where that is not the code that lies before it.
func (f *Function) Follow(graph *code.Graph) {
	f.graph = graph
	if graph != nil && len(f.marks) > 0 {
		f.marks = withLandings(f.marks, graph)
	}
}

func (f *Function) instructionOf(row int) code.Index {
	return code.Index((f.rows[row].Offset - f.start) / code.InstructionSize)
}

// covers reports whether an instruction lies between a row and the next.
func (f *Function) covers(row int, at code.Index) bool {
	return f.instructionOf(row) <= at && (row+1 == len(f.rows) || at < f.instructionOf(row+1))
}

// markAt returns the last mark up to an instruction, or else the first.
func markAt(marks []mark, at code.Index) mark {
	return marks[max(sort.Search(len(marks), func(i int) bool { return marks[i].at > at })-1, 0)]
}

// withLandings adds a mark to each block that only jumps lead to and that starts without a line:
// that of the first such jump.
func withLandings(marks []mark, graph *code.Graph) []mark {
	var landings []mark
	seen := make([]bool, len(graph.Blocks))
	for i := range graph.Blocks {
		b := &graph.Blocks[i]
		if b.Taken <= 0 || graph.Blocks[b.Taken-1].Next != code.NoBlock || seen[b.Taken] {
			continue
		}
		seen[b.Taken] = true
		if start := graph.Blocks[b.Taken].Start; markAt(marks, start).at < start {
			landing := markAt(marks, b.End-1)
			landing.at = start
			landings = append(landings, landing)
		}
	}
	marks = append(marks, landings...)
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.at, b.at) })
	return marks
}

// rowAt returns the row that stands for an instruction.
func (f *Function) rowAt(at code.Index) (int, bool) {
	if len(f.marks) == 0 {
		return 0, false
	}
	return int(markAt(f.marks, at).row), true
}

// Run is a stretch of instructions that one row of the line info stands for.
type Run struct {
	model.Position
	During model.Interval

	row int
}

// Runs yields the runs of a function of some length, in order. Each has the line that [Function.Locate] gives.
func (f *Function) Runs(length code.Index) iter.Seq[Run] {
	return func(yield func(Run) bool) {
		marks, start := f.marks, code.Index(0)
		for i, m := range marks {
			end := length
			if i+1 < len(marks) {
				end = min(max(marks[i+1].at, start), length)
			}
			if !yield(Run{f.rows[m.row].Position, model.Interval{start, end}, int(m.row)}) {
				return
			}
			start = end
		}
	}
}

// TextOf returns a run's line without its indentation, or "" if the object does not hold it.
// A line of generated code is cut short.
func (f *Function) TextOf(r Run) string {
	const longest = 160
	text := strings.TrimSpace(f.textOf(r.row))
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.ToValidUTF8(text, "")
}
