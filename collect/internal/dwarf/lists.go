package dwarf

import (
	"debug/dwarf"
	"fmt"
	"math"
)

// Range is the addresses from Start up to End.
type Range struct{ Start, End Address }

// Everywhere is the range of a location that holds throughout its scope.
var Everywhere = Range{0, math.MaxUint64}

// Ranges calls visit with each range of code that the entry covers.
func (e *Entry) Ranges(visit func(Range)) error {
	if e.Has(dwarf.AttrRanges) {
		return e.Unit.walkList(e.field(dwarf.AttrRanges), false, func(r Range, _ []byte) { visit(r) })
	}
	start, ok := e.Address(dwarf.AttrLowpc)
	if !ok {
		return nil
	}
	if length, ok := e.Uint(dwarf.AttrHighpc); ok {
		visit(Range{start, start + Address(length)})
	} else if end, ok := e.Address(dwarf.AttrHighpc); ok {
		visit(Range{start, end})
	}
	return nil
}

// Locations calls visit with each expression that says where the entry's variable is.
func (e *Entry) Locations(visit func(Range, []byte)) error {
	if expression, ok := e.Block(dwarf.AttrLocation); ok {
		visit(Everywhere, expression)
	} else if e.Has(dwarf.AttrLocation) {
		return e.Unit.walkList(e.field(dwarf.AttrLocation), true, visit)
	}
	return nil
}

// walkList reads a range list or a location list. They differ only in the expression after each range.
func (u *Unit) walkList(f field, locations bool, visit func(Range, []byte)) error {
	old, current, base := sectionRanges, sectionRangeLists, u.rangeListBase
	if locations {
		old, current, base = sectionLoc, sectionLocLists, u.locListBase
	}
	if u.version < 5 {
		c := u.data.cursor(old, f.value)
		u.walkAddressPairs(&c, locations, visit)
		if c.failed {
			return u.data.damaged(old, errTruncated)
		}
		return nil
	}
	offset := f.value
	if f.form == formLoclistx || f.form == formRnglistx {
		relative, ok := u.indexed(current, base, f.value, u.sizes.offset)
		if !ok {
			return u.data.damaged(current, errTruncated)
		}
		offset = base + relative
	}
	c := u.data.cursor(current, offset)
	if err := u.walkEntries(&c, locations, visit); err != nil {
		return u.data.damaged(current, err)
	}
	return nil
}

func (u *Unit) walkAddressPairs(c *cursor, locations bool, visit func(Range, []byte)) {
	base := u.base
	newBase := Address(math.MaxUint64) >> (64 - 8*u.sizes.address)
	for {
		start, end := Address(c.uint(u.sizes.address)), Address(c.uint(u.sizes.address))
		switch {
		case start == 0 && end == 0:
			return
		case start == newBase:
			base = end
		case locations:
			visit(Range{base + start, base + end}, c.bytes(c.uint(2)))
		default:
			visit(Range{base + start, base + end}, nil)
		}
	}
}

// The kinds of entry in a DWARF 5 location list. Range lists lack listDefault, so their later kinds are one lower.
const (
	listEnd = iota
	listBaseIndex
	listStartEndIndexes
	listStartIndexLength
	listOffsetPair
	listDefault
	listBase
	listStartEnd
	listStartLength
)

func (u *Unit) walkEntries(c *cursor, locations bool, visit func(Range, []byte)) error {
	base := u.base
	indexed := func() Address {
		address, ok := u.addressAt(c.uleb())
		if !ok {
			c.fail()
		}
		return address
	}
	for {
		kind := int(c.byte())
		if !locations && kind >= listDefault {
			kind++
		}
		var r Range
		switch kind {
		case listEnd:
			return c.err()
		case listBaseIndex:
			base = indexed()
			continue
		case listBase:
			base = Address(c.uint(u.sizes.address))
			continue
		case listOffsetPair:
			r = Range{base + Address(c.uleb()), base + Address(c.uleb())}
		case listStartEndIndexes:
			r = Range{indexed(), indexed()}
		case listStartIndexLength:
			r.Start = indexed()
			r.End = r.Start + Address(c.uleb())
		case listDefault:
			r = Everywhere
		case listStartEnd:
			r = Range{Address(c.uint(u.sizes.address)), Address(c.uint(u.sizes.address))}
		case listStartLength:
			r.Start = Address(c.uint(u.sizes.address))
			r.End = r.Start + Address(c.uleb())
		default:
			return fmt.Errorf("unknown kind of list entry at %#x", c.at-1)
		}
		var expression []byte
		if locations {
			expression = c.bytes(c.uleb())
		}
		visit(r, expression)
	}
}
