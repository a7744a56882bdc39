package btfinfo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

var errDamagedExt = errors.New(".BTF.ext: a table is cut short or out of range")

// Where the headers of .BTF and .BTF.ext give their own length, and the offset and length of each part.
const (
	headerLengthAt = 4
	stringsAt      = 16
	functionInfoAt = 8
	lineInfoAt     = 16
	relocationsAt  = 24
	maxHeaderSize  = 32
)

// The least sizes of the records in each part.
const functionRecordSize, lineRecordSize, relocationRecordSize = 8, 16, 16

const maxNameLength = 4096

// extTable is a part of .BTF.ext: for each code section, records that start with an instruction's offset.
type extTable struct {
	bigEndian  bool
	recordSize int
	records    map[string][]byte
	strings    []byte
}

// locate returns the bounds of a part within a section of some size.
// They are equal if the header is too old to have it.
func locate(order binary.ByteOrder, header []byte, at int, size int64) (start, end int64, err error) {
	if len(header) < relocationsAt {
		return 0, 0, errDamagedExt
	}
	length := int64(order.Uint32(header[headerLengthAt:]))
	if min(length, int64(len(header))) < int64(at)+8 {
		return 0, 0, nil
	}
	start = length + int64(order.Uint32(header[at:]))
	end = start + int64(order.Uint32(header[at+4:]))
	if end > size {
		return 0, 0, errDamagedExt
	}
	return start, end, nil
}

// loadTable reads one part of .BTF.ext, and none of the others. It returns [ErrAbsent] if that is empty.
func (i *Info) loadTable(at, minRecordSize int) (*extTable, error) {
	if !i.Present() || i.file.Section(".BTF.ext") == nil {
		return nil, ErrAbsent
	}
	reader, header := i.file.Reader(i.file.Section(".BTF.ext")), make([]byte, maxHeaderSize)
	n, _ := io.ReadFull(reader, header)
	start, end, err := locate(i.file.ByteOrder, header[:n], at, reader.Size())
	if err != nil {
		return nil, err
	} else if end-start <= 4 {
		return nil, ErrAbsent
	}
	data := i.file.Slab.Take(int(end - start))
	if _, err := reader.ReadAt(data, start); err != nil {
		return nil, err
	}
	start, end, err = locate(i.file.ByteOrder, i.raw, stringsAt, int64(len(i.raw)))
	if err != nil {
		return nil, err
	}
	t := &extTable{
		bigEndian: i.file.ByteOrder == binary.BigEndian, records: map[string][]byte{}, strings: i.raw[start:end],
	}
	return t, t.index(data, minRecordSize)
}

// word reads a field of a record. Unlike a call through [binary.ByteOrder], it is inlined.
func (t *extTable) word(data []byte) uint32 {
	if t.bigEndian {
		return binary.BigEndian.Uint32(data)
	}
	return binary.LittleEndian.Uint32(data)
}

func (t *extTable) index(data []byte, minRecordSize int) error {
	t.recordSize = int(t.word(data))
	if t.recordSize < minRecordSize || t.recordSize > len(data) {
		return errDamagedExt
	}
	data = data[4:]
	for len(data) >= 8 {
		size := uint64(t.word(data[4:])) * uint64(t.recordSize)
		if size > uint64(len(data)-8) {
			return errDamagedExt
		}
		t.records[t.text(t.word(data))] = data[8 : 8+size]
		data = data[8+size:]
	}
	return nil
}

func (t *extTable) text(offset uint32) string {
	rest := t.strings[min(int(offset), len(t.strings)):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxNameLength)], []byte{0})
	return string(text)
}

// Site is a byte of a code section.
type Site struct {
	Section string
	Offset  uint64
}

// Patched returns the instructions that CO-RE has the loader rewrite. Of a damaged table it returns none.
func (i *Info) Patched() map[Site]bool {
	sites := map[Site]bool{}
	if table, err := i.loadTable(relocationsAt, relocationRecordSize); err == nil {
		for section, records := range table.records {
			for record := range slices.Chunk(records, table.recordSize) {
				sites[Site{section, uint64(table.word(record))}] = true
			}
		}
	}
	return sites
}
