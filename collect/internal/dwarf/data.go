// Package dwarf reads DWARF 2 to 5, in either byte order, without allocating for each entry.
//
// The standard library supplies the constants but not the reader: it cannot relocate BPF objects,
// fails on big-endian and 64-bit DWARF 5, has no location lists, and takes longer to walk a large
// object than a whole report may.
package dwarf

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"sort"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// ErrAbsent is returned for a file that has no DWARF.
var ErrAbsent = errors.New("no DWARF")

// Offset identifies an entry by its place in .debug_info.
type Offset uint64

// Address is a place in the code. Every code section of a BPF object starts at 0,
// so there the section's index is in the upper half.
type Address uint64

// CodeAddress returns the address of a byte in a code section of a BPF object.
func CodeAddress(section elf.SectionIndex, offset uint64) Address {
	return Address(uint64(section)<<32 + offset)
}

type section int

const (
	sectionInfo section = iota
	sectionAbbrev
	sectionStr
	sectionStrOffsets
	sectionLineStr
	sectionAddr
	sectionLine
	sectionRanges
	sectionRangeLists
	sectionLoc
	sectionLocLists
	sectionCount
)

var sectionNames = [sectionCount]string{
	".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_line_str", ".debug_addr",
	".debug_line", ".debug_ranges", ".debug_rnglists", ".debug_loc", ".debug_loclists",
}

// Data is the DWARF of one file. It is safe for concurrent use.
type Data struct {
	Units []*Unit

	file      *elffile.File
	bigEndian bool
	sections  [sectionCount]contents
}

// contents is a section, which is read on first use. [sync.OnceValues] costs too much for every cursor.
type contents struct {
	once sync.Once
	data []byte
	err  error
}

func (d *Data) section(s section) *contents {
	c := &d.sections[s]
	c.once.Do(func() { c.data, c.err = readRelocated(d.file, sectionNames[s]) })
	return c
}

// Load reads the headers of all units. It returns [ErrAbsent] if the file has none.
func Load(file *elffile.File) (*Data, error) {
	if file.Section(sectionNames[sectionInfo]) == nil {
		return nil, ErrAbsent
	}
	d := &Data{file: file, bigEndian: file.ByteOrder == binary.BigEndian}
	return d, d.readUnits()
}

// BigEndian reports the byte order of the file.
func (d *Data) BigEndian() bool { return d.bigEndian }

// cursor starts at an offset in a section. It has already failed if there is no such place.
func (d *Data) cursor(s section, offset uint64) cursor {
	whole := d.section(s)
	if whole.err != nil || offset > uint64(len(whole.data)) {
		return cursor{data: whole.data, at: len(whole.data), bigEndian: d.bigEndian, failed: true}
	}
	return cursor{data: whole.data, at: int(offset), bigEndian: d.bigEndian}
}

// damaged explains why a cursor on the section failed.
func (d *Data) damaged(s section, cause error) error {
	if err := d.section(s).err; err != nil {
		return err
	}
	return fmt.Errorf("%s: %w", sectionNames[s], cause)
}

// ReaderAt returns a reader whose next entry is the one at offset.
func (d *Data) ReaderAt(offset Offset) *Reader {
	r := new(Reader)
	i := sort.Search(len(d.Units), func(i int) bool { return d.Units[i].end > offset })
	if i == len(d.Units) || offset < d.Units[i].first {
		r.err = fmt.Errorf(".debug_info: no entry at %#x", offset)
		return r
	}
	return d.Units[i].seek(r, offset)
}

// EntryAt reads the one entry at offset.
func (d *Data) EntryAt(offset Offset) (*Entry, error) {
	r := d.ReaderAt(offset)
	entry := r.Next()
	return entry, r.Err()
}
