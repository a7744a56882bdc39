package page

import (
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// sourceFile is one file of the source pane.
type sourceFile struct {
	Name  string
	Lines []*sourceLine
}

type sourceLine struct {
	model.SourceLine
	Fragment string
	// Rows holds the occupants that the line declares or spills, and Holds their bytes.
	Rows  []*bandRow
	Holds model.Bytes
	// Gives holds the others that it writes, or whose value it makes.
	Gives []*bandRow
	Peak  bool
	// Folded says that lines are left out before this one.
	Folded bool
}

// sourcePane has the lines that bear on a row or have the peak.
type sourcePane struct {
	files     []sourceFile
	fragments map[model.Position]string
	home      string
}

func newSourcePane(function *model.Function, rows []*bandRow, prefix string) sourcePane {
	held, given := map[model.Position][]*bandRow{}, map[model.Position][]*bandRow{}
	for _, row := range rows {
		for _, at := range row.places {
			held[at] = append(held[at], row)
		}
		for _, at := range row.otherGivers() {
			given[at] = append(given[at], row)
		}
	}
	var peak model.Position
	if function.Peak != nil && function.Peak.Bytes > 0 {
		peak = function.Peak.WithoutColumn()
	}

	pane := sourcePane{fragments: map[model.Position]string{}, home: function.File}
	for _, file := range function.Source {
		shown := sourceFile{Name: file.File}
		for _, line := range file.Lines {
			at := model.Position{File: file.File, Line: line.Line}
			if len(held[at])+len(given[at]) == 0 && at != peak || pane.fragments[at] != "" {
				continue
			}
			pane.fragments[at] = fmt.Sprint(prefix, "l", len(pane.fragments))
			shown.Lines = append(shown.Lines, &sourceLine{
				SourceLine: line, Fragment: pane.fragments[at], Peak: at == peak,
				Rows: held[at], Holds: covered(held[at], noFloor), Gives: given[at],
				Folded: len(shown.Lines) > 0 && shown.Lines[len(shown.Lines)-1].Line < line.Line-1,
			})
		}
		if len(shown.Lines) > 0 {
			pane.files = append(pane.files, shown)
		}
	}
	return pane
}

// links leads to the first few of some lines, and counts the others.
func (p sourcePane) links(positions []model.Position, most int) excerpt[link] {
	linkTo := func(at model.Position) link { return link{lineText(at, p.home), p.fragments[at]} }
	return excerptOf(lists.Map(positions, linkTo), most)
}
