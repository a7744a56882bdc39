package btfinfo

import (
	"maps"
	"path"
	"slices"
	"sort"

	"github.com/bpfstack/bpfstack/model"
)

// Lines is the line info of .BTF.ext.
type Lines struct {
	info  *Info
	table *extTable
}

// Line says which source the code from a byte of a section on was made from.
type Line struct {
	Offset uint64
	// Position has line 0 for code that the compiler could not place.
	model.Position
	// text is a place among the strings.
	text uint32
}

// The words of a line record.
const offsetWord, fileWord, textWord, lineAndColumnWord, lineWords = 0, 1, 2, 3, 4

// LoadLines reads the file's line info. It returns [ErrAbsent] if there is none.
func (i *Info) LoadLines() (*Lines, error) {
	table, err := i.loadTable(lineInfoAt, lineWords)
	if err != nil {
		return nil, err
	}
	return &Lines{i, table}, nil
}

// fileOf returns the file that a record names. Known holds the files so far, by their place among the strings.
func (l *Lines) fileOf(record []byte, known map[uint32]string) string {
	offset := l.table.word(record, fileWord)
	file, ok := known[offset]
	if !ok {
		file = path.Join(string(l.info.text(offset)))
		known[offset] = file
	}
	return file
}

// Files returns the files that the records name, in no order.
func (l *Lines) Files() []string {
	files := map[uint32]string{}
	for _, record := range l.table.all {
		l.fileOf(record, files)
	}
	return slices.Collect(maps.Values(files))
}

// Between returns the lines of the code from byte start up to end of a section.
func (l *Lines) Between(section string, start, end uint64) []Line {
	const columnBits = 10
	t, files := l.table, map[uint32]string{}
	records := t.records[section]
	search := func(offset uint64) int {
		return sort.Search(len(records)/t.recordSize, func(n int) bool {
			return uint64(t.word(records[n*t.recordSize:], offsetWord)) >= offset
		})
	}
	first := search(start)
	lines := make([]Line, max(0, search(end)-first))
	for n := range lines {
		record := records[(first+n)*t.recordSize:]
		place := t.word(record, lineAndColumnWord)
		line, column := int(place>>columnBits), int(place%(1<<columnBits))
		lines[n] = Line{
			Offset: uint64(t.word(record, offsetWord)), text: t.word(record, textWord),
			Position: model.Position{File: l.fileOf(record, files), Line: line, Column: column},
		}
	}
	return lines
}

// Text returns the source that a line quotes, which may be empty. Lines may be nil if it quotes none.
func (l *Lines) Text(line Line) string {
	if line.text == 0 {
		return ""
	}
	return string(l.info.text(line.text))
}
