package btfinfo

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

var errDamagedExt = errors.New(".BTF.ext is cut short or out of range")

// Where the headers of .BTF and .BTF.ext give their own length, and the offset and length of each part.
const (
	headerLengthAt = 4
	stringsAt      = 16
	functionInfoAt = 8
	lineInfoAt     = 16
	relocationsAt  = 24
	maxHeaderSize  = 32
)

const wordSize, maxNameLength = 4, 4096

// Site is a byte of a code section.
type Site struct {
	Section string
	Offset  uint64
}

// Compare orders sites by section, and then by offset.
func (s Site) Compare(other Site) int {
	return cmp.Or(cmp.Compare(s.Section, other.Section), cmp.Compare(s.Offset, other.Offset))
}

// extTable is a part of .BTF.ext: for each code section, records whose first word is an instruction's offset.
// cilium/ebpf reads all parts or none, so line info that it cannot parse, such as gcc 12's, would cost the verdict.
type extTable struct {
	order      binary.ByteOrder
	recordSize int
	records    map[string][]byte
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

// checkHeader fails unless the header of .BTF.ext accounts for the section, since a part whose length is lost
// would pass for an absent one.
func checkHeader(order binary.ByteOrder, header []byte, section *io.SectionReader) error {
	const magic, version, versionAt = 0xeb9f, 1, 2
	if len(header) < relocationsAt || order.Uint16(header) != magic || header[versionAt] != version {
		return errDamagedExt
	}
	used := int64(order.Uint32(header[headerLengthAt:]))
	if used != relocationsAt && used < maxHeaderSize || used > section.Size() {
		return errDamagedExt
	}
	// A later format may have more parts.
	isKnown := used <= maxHeaderSize
	for _, at := range []int{functionInfoAt, lineInfoAt, relocationsAt} {
		start, end, err := locate(order, header, at, section.Size())
		switch {
		case err != nil && at != lineInfoAt:
			return err
		case err != nil:
			isKnown = false
		case end > start:
			used = max(used, end)
		}
	}
	// Only padding may follow, the record size that gcc 12 writes for no table, or what `ld -r` appends.
	var next [2 * wordSize]byte
	n, _ := section.ReadAt(next[:], used) // As a rule there is nothing.
	rest := bytes.TrimLeft(next[:n], "\x00")
	if isKnown && n > wordSize && len(rest) > 0 && !bytes.HasPrefix(rest, header[:2]) {
		return errDamagedExt
	}
	return nil
}

// loadTable reads one part of .BTF.ext, and none of the others. It returns [ErrAbsent] if that is empty.
func (i *Info) loadTable(at, minWords int) (*extTable, error) {
	if !i.Present() || i.file.Section(".BTF.ext") == nil {
		return nil, ErrAbsent
	}
	reader := i.file.Reader(i.file.Section(".BTF.ext"))
	header, err := io.ReadAll(io.NewSectionReader(reader, 0, maxHeaderSize))
	if err := cmp.Or(err, checkHeader(i.file.ByteOrder, header, reader)); err != nil {
		return nil, err
	}
	start, end, err := locate(i.file.ByteOrder, header, at, reader.Size())
	switch size := end - start; {
	case err != nil:
		return nil, err
	case size == 0 || size == wordSize:
		return nil, ErrAbsent
	case size < wordSize:
		return nil, errDamagedExt
	}
	data := make([]byte, end-start)
	if _, err := reader.ReadAt(data, start); err != nil {
		return nil, err
	}
	t := &extTable{order: i.file.ByteOrder, records: map[string][]byte{}}
	t.recordSize = int(t.word(data, 0))
	if t.recordSize < minWords*wordSize || t.recordSize > len(data) || t.recordSize%wordSize != 0 {
		return nil, errDamagedExt
	}
	// Each section has its name and its number of records in front of them.
	const headSize = 2 * wordSize
	data = data[wordSize:]
	for len(data) > 0 {
		if len(data) < headSize {
			return nil, errDamagedExt
		}
		end := headSize + uint64(t.word(data, 1))*uint64(t.recordSize)
		if end == headSize || end > uint64(len(data)) {
			return nil, errDamagedExt
		}
		name, records := string(i.text(t.word(data, 0))), data[headSize:end:end]
		if earlier := t.records[name]; earlier != nil {
			records = append(earlier, records...)
		}
		t.records[name], data = records, data[end:]
	}
	return t, nil
}

func (t *extTable) word(record []byte, n int) uint32 { return t.order.Uint32(record[n*wordSize:]) }

// all yields each record with its instruction. A nil table has none.
func (t *extTable) all(yield func(Site, []byte) bool) {
	if t == nil {
		return
	}
	for section, records := range t.records {
		for record := range slices.Chunk(records, t.recordSize) {
			if !yield(Site{section, uint64(t.word(record, 0))}, record) {
				return
			}
		}
	}
}

// text returns one of the strings of .BTF, which .BTF.ext shares.
func (i *Info) text(offset uint32) []byte {
	rest := i.strings[min(int(offset), len(i.strings)):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxNameLength)], []byte{0})
	return text
}
