package btfinfo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"path"
	"sort"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/model"
)

var errDamagedLines = errors.New(".BTF.ext: damaged line info")

// Lines is the line info of .BTF.ext. It searches the records where they lie, because a report
// asks for few of them and decoding them all would take longer than the rest of the work.
type Lines struct {
	order      binary.ByteOrder
	recordSize int
	records    map[string][]byte
	strings    []byte
	// files caches a path by its offset among the strings.
	files sync.Map
}

// The layout of the headers and of a line record.
const (
	headerLengthAt = 4
	// secondPartAt holds the offset and length of the strings in .BTF, and of the line info in .BTF.ext.
	secondPartAt  = 16
	headerSize    = 24
	minRecordSize = 16
	columnBits    = 10
	maxNameLength = 4096
)

// LoadLines reads the file's line info. It returns [ErrAbsent] if there is none.
func (i *Info) LoadLines(file *elffile.File) (*Lines, error) {
	section := file.Section(".BTF.ext")
	if section == nil || !i.Present() {
		return nil, ErrAbsent
	}
	ext, err := file.Data(section)
	if err != nil {
		return nil, err
	}
	l := &Lines{order: file.ByteOrder, records: map[string][]byte{}}
	var data []byte
	var hasStrings, hasLines bool
	l.strings, hasStrings = l.secondPart(i.raw)
	if data, hasLines = l.secondPart(ext); !hasStrings || !hasLines {
		return nil, errDamagedLines
	}
	if len(data) <= 4 {
		return nil, ErrAbsent
	}
	if l.recordSize = int(l.order.Uint32(data)); l.recordSize < minRecordSize || l.recordSize > len(data) {
		return nil, errDamagedLines
	}
	for data = data[4:]; len(data) >= 8; {
		size := uint64(l.order.Uint32(data[4:])) * uint64(l.recordSize)
		if size > uint64(len(data)-8) {
			return nil, errDamagedLines
		}
		l.records[l.text(l.order.Uint32(data))] = data[8 : 8+size]
		data = data[8+size:]
	}
	return l, nil
}

func (l *Lines) secondPart(section []byte) ([]byte, bool) {
	if len(section) < headerSize {
		return nil, false
	}
	start := uint64(l.order.Uint32(section[headerLengthAt:])) + uint64(l.order.Uint32(section[secondPartAt:]))
	end := start + uint64(l.order.Uint32(section[secondPartAt+4:]))
	if end > uint64(len(section)) {
		return nil, false
	}
	return section[start:end], true
}

func (l *Lines) text(offset uint32) string {
	rest := l.strings[min(int(offset), len(l.strings)):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxNameLength)], []byte{0})
	return string(text)
}

func (l *Lines) fileName(offset uint32) string {
	name, ok := l.files.Load(offset)
	if !ok {
		name, _ = l.files.LoadOrStore(offset, path.Join(l.text(offset)))
	}
	text, _ := name.(string)
	return text
}

// Rows is a run of line records.
type Rows struct {
	lines   *Lines
	records []byte
}

// Between returns the records of the code from byte start up to end of a section.
func (l *Lines) Between(section string, start, end uint64) Rows {
	all := Rows{l, l.records[section]}
	first := sort.Search(all.Len(), func(i int) bool { return all.Offset(i) >= start })
	last := sort.Search(all.Len(), func(i int) bool { return all.Offset(i) >= end })
	return Rows{l, all.records[first*l.recordSize : max(first, last)*l.recordSize]}
}

// Len returns the number of records.
func (r Rows) Len() int { return len(r.records) / r.lines.recordSize }

// Offset returns the byte of the section at which record i starts to hold.
func (r Rows) Offset(i int) uint64 {
	return uint64(r.lines.order.Uint32(r.records[i*r.lines.recordSize:]))
}

// Position returns what record i says. Its line is 0 for code that the compiler could not place.
func (r Rows) Position(i int) model.Position {
	record := r.records[i*r.lines.recordSize:]
	packed := r.lines.order.Uint32(record[12:])
	return model.Position{
		File:   r.lines.fileName(r.lines.order.Uint32(record[4:])),
		Line:   int(packed >> columnBits),
		Column: int(packed & (1<<columnBits - 1)),
	}
}
