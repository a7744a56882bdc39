package dwarf

import (
	"debug/dwarf"
	"fmt"
	"slices"
	"sync"
)

// Unit is a compilation unit.
type Unit struct {
	version int
	// Split says that the unit is a skeleton, whose entries are in another file.
	Split  bool
	IsRust bool
	// Producer is the compiler's own name and version.
	Producer string

	data          *Data
	start         Offset
	first, end    Offset
	sizes         sizes
	abbreviations *abbreviations

	base                                          Address
	strBase, addrBase, rangeListBase, locListBase uint64
	directory                                     string
	lineOffset                                    uint64
	hasLines                                      bool
	lineProgram                                   func() (*lineProgram, error)
}

// sizes are the widths that a unit chooses.
type sizes struct{ address, offset int }

// Unit types of DWARF 5 that have more in their header.
const (
	unitType         = 2
	unitSkeleton     = 4
	unitSplitCompile = 5
	unitSplitType    = 6
)

const attrGNUDwoName dwarf.Attr = 0x2130

const languageRust = 0x1c

// DescribesTypes reports whether the unit's abbreviations allow for more than line tables.
func (u *Unit) DescribesTypes() bool {
	return slices.ContainsFunc(u.abbreviations.dense, func(a abbreviation) bool {
		return a.tag == dwarf.TagBaseType || a.tag == dwarf.TagPointerType || a.tag == dwarf.TagVariable
	})
}

// AddressSize returns the size of a pointer in bytes.
func (u *Unit) AddressSize() int { return u.sizes.address }

func (d *Data) readUnits() error {
	tables := abbreviationTables{data: d, tables: map[tableKey]*abbreviations{}}
	for next := uint64(0); ; {
		c := d.cursor(sectionInfo, next)
		if c.done() && !c.failed {
			return nil
		}
		u := &Unit{data: d, start: Offset(next)}
		abbrevOffset := u.readHeader(&c)
		if c.failed {
			return d.damaged(sectionInfo, errTruncated)
		}
		if u.version < 2 || u.version > 5 || (u.sizes.address != 4 && u.sizes.address != 8) {
			return fmt.Errorf(".debug_info: the unit at %#x has version %d and %d-byte addresses",
				next, u.version, u.sizes.address)
		}
		var err error
		u.abbreviations, err = tables.at(abbrevOffset, u.sizes)
		if err != nil {
			return err
		}
		if err := u.readRoot(); err != nil {
			return err
		}
		u.lineProgram = sync.OnceValues(u.readLineProgram)
		d.Units = append(d.Units, u)
		next = uint64(u.end)
	}
}

func (u *Unit) readHeader(c *cursor) (abbrevOffset uint64) {
	u.sizes.offset = c.enter()
	u.version = int(c.uint(2))
	if u.version < 5 {
		abbrevOffset = c.uint(u.sizes.offset)
		u.sizes.address = int(c.byte())
	} else {
		kind := c.byte()
		u.sizes.address = int(c.byte())
		abbrevOffset = c.uint(u.sizes.offset)
		switch kind {
		case unitSkeleton, unitSplitCompile:
			c.bytes(8)
		case unitType, unitSplitType:
			c.bytes(8 + uint64(u.sizes.offset))
		}
	}
	u.first, u.end = Offset(c.at), Offset(len(c.data))
	return abbrevOffset
}

func (u *Unit) readRoot() error {
	r := u.Reader()
	root := r.Next()
	if root == nil {
		return r.Err()
	}
	// The bases come first, since the other attributes are relative to them.
	u.strBase = root.Number(dwarf.AttrStrOffsetsBase)
	u.addrBase = root.Number(dwarf.AttrAddrBase)
	u.rangeListBase = root.Number(dwarf.AttrRnglistsBase)
	u.locListBase = root.Number(dwarf.AttrLoclistsBase)
	u.base, _ = root.Address(dwarf.AttrLowpc)
	u.Producer = root.String(dwarf.AttrProducer)
	u.directory = root.String(dwarf.AttrCompDir)
	u.lineOffset, u.hasLines = root.Uint(dwarf.AttrStmtList)
	u.IsRust = root.Number(dwarf.AttrLanguage) == languageRust
	u.Split = root.Has(dwarf.AttrDwoName) || root.Has(attrGNUDwoName)
	return nil
}

// Reader returns a reader whose next entry is the unit's root.
func (u *Unit) Reader() *Reader { return u.readerAt(u.first) }

func (u *Unit) readerAt(offset Offset) *Reader {
	c := u.data.cursor(sectionInfo, uint64(offset))
	c.data = c.data[:u.end]
	return &Reader{cursor: c, entry: Entry{Unit: u}}
}

// indexed reads entry number index of a table that starts at base.
func (u *Unit) indexed(s section, base, index uint64, size int) (uint64, bool) {
	c := u.data.cursor(s, base+index*uint64(size))
	value := c.uint(size)
	return value, !c.failed
}

func (u *Unit) addressAt(index uint64) (Address, bool) {
	address, ok := u.indexed(sectionAddr, u.addrBase, index, u.sizes.address)
	return Address(address), ok
}
