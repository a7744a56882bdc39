// Package dwarf reads DWARF 2 to 5, in either byte order.
//
// The standard library supplies the constants but not the reader: it cannot relocate BPF objects,
// fails on big-endian and 64-bit DWARF 5, and has no location lists. Its one walk over the kernel's
// selftests also takes 1.5 times as long as their whole JSON report.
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
)

var sectionNames = [...]string{
	".debug_info", ".debug_abbrev", ".debug_str", ".debug_str_offsets", ".debug_line_str", ".debug_addr",
	".debug_line", ".debug_ranges", ".debug_rnglists", ".debug_loc", ".debug_loclists",
}

// Data is the DWARF of one file. It is safe for concurrent use.
type Data struct {
	Units []*Unit

	bigEndian bool
	// sections are read on first use.
	sections [len(sectionNames)]func() ([]byte, error)
}

// Load reads the headers of all units. It returns [ErrAbsent] if the file has none.
func Load(file *elffile.File) (*Data, error) {
	if file.Section(sectionNames[sectionInfo]) == nil {
		return nil, ErrAbsent
	}
	d := &Data{bigEndian: file.ByteOrder == binary.BigEndian}
	for s, name := range sectionNames {
		d.sections[s] = sync.OnceValues(func() ([]byte, error) { return readRelocated(file, name) })
	}
	return d, d.readUnits()
}

// BigEndian reports the byte order of the file.
func (d *Data) BigEndian() bool { return d.bigEndian }

// cursor starts at an offset in a section. It has already failed if there is no such place.
func (d *Data) cursor(s section, offset uint64) cursor {
	data, err := d.sections[s]()
	c := cursor{data: data, at: int(offset), bigEndian: d.bigEndian}
	if err != nil || offset > uint64(len(data)) {
		c.fail()
	}
	return c
}

// damaged explains why a cursor on the section failed.
func (d *Data) damaged(s section, cause error) error {
	if _, err := d.sections[s](); err != nil {
		return err
	}
	return fmt.Errorf("%s: %w", sectionNames[s], cause)
}

// ReaderAt returns a reader whose next entry is the one at offset.
func (d *Data) ReaderAt(offset Offset) *Reader {
	i := sort.Search(len(d.Units), func(i int) bool { return d.Units[i].end > offset })
	if i == len(d.Units) || offset < d.Units[i].first {
		return &Reader{err: fmt.Errorf(".debug_info: no entry at %#x", offset)}
	}
	return d.Units[i].readerAt(offset)
}

// EntryAt reads the one entry at offset.
func (d *Data) EntryAt(offset Offset) (*Entry, error) {
	r := d.ReaderAt(offset)
	entry := r.Next()
	return entry, r.Err()
}
