package dwarf

import (
	"debug/dwarf"
	"fmt"
)

// Entry is a debugging information entry. One with Tag 0 ends a list of children.
type Entry struct {
	Unit     *Unit
	Offset   Offset
	Tag      dwarf.Tag
	Children bool

	fields []field
}

// Reader walks the entries of one unit in order.
type Reader struct {
	cursor cursor
	entry  Entry
	err    error
}

// Err returns what stopped the reader, or nil at the end of the unit.
func (r *Reader) Err() error { return r.err }

// Next returns the next entry, which is valid until the next call, or nil at the end or on an error.
func (r *Reader) Next() *Entry { return r.Find(0) }

// Find is like Next, but unless the tag is 0, it passes over entries of other tags at any depth. To leave their
// fields unread saves a fifth of the time of a JSON report on the kernel's selftests.
func (r *Reader) Find(tag dwarf.Tag) *Entry {
	for r.err == nil && !r.cursor.done() {
		r.err = r.entry.read(&r.cursor, tag)
		if r.err == nil && (tag == 0 || r.entry.Tag == tag) {
			return &r.entry
		}
	}
	return nil
}

// SkipChildren passes over the children of the entry that was returned last.
func (r *Reader) SkipChildren() {
	if !r.entry.Children {
		return
	}
	for depth := 1; depth > 0 && r.Next() != nil; {
		if r.entry.Tag == 0 {
			depth--
		} else if r.entry.Children {
			depth++
		}
	}
}

func (e *Entry) read(c *cursor, wanted dwarf.Tag) error {
	e.Offset, e.Tag, e.Children, e.fields = Offset(c.at), 0, false, e.fields[:0]
	code := c.uleb()
	if code == 0 {
		return nil
	}
	a := e.Unit.abbreviations.find(code)
	if a == nil {
		return fmt.Errorf(".debug_info: the entry at %#x has the undefined code %d", e.Offset, code)
	}
	e.Tag, e.Children = a.tag, a.children
	if wanted != 0 && a.tag != wanted && a.size != variableSize {
		c.bytes(uint64(a.size))
	} else {
		e.fields = append(e.fields, a.fields...)
	}
	for i := range e.fields {
		if f := &e.fields[i]; !f.read(c) {
			return fmt.Errorf(".debug_info: the entry at %#x has the unknown form %#x", e.Offset, f.form)
		}
	}
	if c.failed {
		return fmt.Errorf(".debug_info: the entry at %#x: %w", e.Offset, errTruncated)
	}
	return nil
}

// field returns one of no form if the entry lacks the attribute.
func (e *Entry) field(attr dwarf.Attr) field {
	for _, f := range e.fields {
		if f.attr == attr {
			return f
		}
	}
	return field{}
}

// Has reports whether the entry has the attribute.
func (e *Entry) Has(attr dwarf.Attr) bool { return e.field(attr).form != 0 }

// Uint returns a constant, a flag or a section offset. A signed constant is in two's complement.
func (e *Entry) Uint(attr dwarf.Attr) (uint64, bool) {
	switch f := e.field(attr); f.form {
	case formData1, formData2, formData4, formData8, formUdata, formSdata, formImplicitConst,
		formFlag, formFlagPresent, formSecOffset:
		return f.value, true
	}
	return 0, false
}

// Number is [Entry.Uint] for an attribute whose default is 0.
func (e *Entry) Number(attr dwarf.Attr) uint64 {
	value, _ := e.Uint(attr)
	return value
}

// String returns a string attribute, or "".
func (e *Entry) String(attr dwarf.Attr) string { return e.Unit.text(e.field(attr), sectionInfo) }

// Reference returns the entry that an attribute refers to, which may be in another unit.
func (e *Entry) Reference(attr dwarf.Attr) (Offset, bool) {
	switch f := e.field(attr); f.form {
	case formRef1, formRef2, formRef4, formRef8, formRefUdata:
		return e.Unit.start + Offset(f.value), true
	case formRefAddr:
		return Offset(f.value), true
	}
	return 0, false
}

// Address returns an attribute that is an address.
func (e *Entry) Address(attr dwarf.Attr) (Address, bool) {
	switch f := e.field(attr); f.form {
	case formAddr:
		return Address(f.value), true
	case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4:
		return e.Unit.addressAt(f.value)
	}
	return 0, false
}

// Block returns an attribute that is a block or an expression.
func (e *Entry) Block(attr dwarf.Attr) ([]byte, bool) {
	switch f := e.field(attr); f.form {
	case formExprloc, formBlock, formBlock1, formBlock2, formBlock4:
		c := e.Unit.data.cursor(sectionInfo, f.value)
		return c.bytes(uint64(f.length)), true
	}
	return nil, false
}

// Signed reports whether the attribute is stored as a signed constant.
func (e *Entry) Signed(attr dwarf.Attr) bool {
	stored := e.field(attr).form
	return stored == formSdata || stored == formImplicitConst
}
