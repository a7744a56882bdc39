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
	cursor  cursor
	entry   Entry
	storage [10]field
	err     error
}

// Err returns what stopped the reader, or nil at the end of the unit.
func (r *Reader) Err() error { return r.err }

// Next returns the next entry, which is valid until the next call, or nil at the end or on an error.
func (r *Reader) Next() *Entry {
	if r.err != nil || r.cursor.done() {
		return nil
	}
	if a := r.start(); a != nil {
		r.readFields(a)
	}
	if r.err != nil {
		return nil
	}
	return &r.entry
}

// Find is like Next, but passes over entries of other tags at any depth, which is much faster.
func (r *Reader) Find(tag dwarf.Tag) *Entry {
	for r.err == nil && !r.cursor.done() {
		switch a := r.start(); {
		case a == nil:
		case a.tag != tag:
			r.skipFields(a)
		default:
			r.readFields(a)
			if r.err == nil {
				return &r.entry
			}
		}
	}
	return nil
}

// SkipChildren passes over the children of the entry that was returned last.
func (r *Reader) SkipChildren() {
	if !r.entry.Children {
		return
	}
	for depth := 1; depth > 0 && r.err == nil && !r.cursor.done(); {
		a := r.start()
		if a == nil {
			depth--
			continue
		}
		r.skipFields(a)
		if a.children {
			depth++
		}
	}
	r.entry.Children = false
}

// start reads an entry's code. It returns nil at the end of a list of children, or on an error.
func (r *Reader) start() *abbreviation {
	e := &r.entry
	e.Offset, e.Tag, e.Children, e.fields = Offset(r.cursor.at), 0, false, e.fields[:0]
	code := r.cursor.uleb()
	if code == 0 {
		return nil
	}
	a := e.Unit.abbreviations.find(code)
	if a == nil {
		r.err = fmt.Errorf(".debug_info: the entry at %#x has the undefined code %d", e.Offset, code)
		return nil
	}
	e.Tag, e.Children = a.tag, a.children
	return a
}

func (r *Reader) readFields(a *abbreviation) {
	r.entry.fields = append(r.entry.fields, a.fields...)
	fields := r.entry.fields
	for i := range fields {
		if !fields[i].read(&r.cursor) {
			r.refuse(fields[i].form)
			return
		}
	}
	r.checkCursor()
}

func (r *Reader) skipFields(a *abbreviation) {
	if a.size != variableSize {
		r.cursor.bytes(uint64(a.size))
		r.checkCursor()
		return
	}
	for i := range a.fields {
		if size := a.fields[i].size; size != variableSize {
			r.cursor.bytes(uint64(size))
		} else if f := (field{form: a.fields[i].form}); !f.readVariable(&r.cursor) {
			r.refuse(f.form)
			return
		}
	}
	r.checkCursor()
}

func (r *Reader) refuse(unknown form) {
	r.err = fmt.Errorf(".debug_info: the entry at %#x has the unknown form %#x", r.entry.Offset, unknown)
}

func (r *Reader) checkCursor() {
	if r.cursor.failed {
		r.err = fmt.Errorf(".debug_info: the entry at %#x: %w", r.entry.Offset, errTruncated)
	}
}

func (e *Entry) field(attr dwarf.Attr) *field {
	for i := range e.fields {
		if e.fields[i].attr == attr {
			return &e.fields[i]
		}
	}
	return nil
}

// Has reports whether the entry has the attribute.
func (e *Entry) Has(attr dwarf.Attr) bool { return e.field(attr) != nil }

// Uint returns a constant, a flag or a section offset. A signed constant is in two's complement.
func (e *Entry) Uint(attr dwarf.Attr) (uint64, bool) {
	if f := e.field(attr); f != nil {
		switch f.form {
		case formData1, formData2, formData4, formData8, formUdata, formSdata, formImplicitConst,
			formFlag, formFlagPresent, formSecOffset:
			return f.value, true
		}
	}
	return 0, false
}

// String returns a string attribute, or "".
func (e *Entry) String(attr dwarf.Attr) string {
	if f := e.field(attr); f != nil {
		return e.Unit.text(f, sectionInfo)
	}
	return ""
}

// Reference returns the entry that an attribute refers to, which may be in another unit.
func (e *Entry) Reference(attr dwarf.Attr) (Offset, bool) {
	if f := e.field(attr); f != nil {
		switch f.form {
		case formRef1, formRef2, formRef4, formRef8, formRefUdata:
			return e.Unit.start + Offset(f.value), true
		case formRefAddr:
			return Offset(f.value), true
		}
	}
	return 0, false
}

// Address returns an attribute that is an address.
func (e *Entry) Address(attr dwarf.Attr) (Address, bool) {
	if f := e.field(attr); f != nil {
		switch f.form {
		case formAddr:
			return Address(f.value), true
		case formAddrx, formAddrx1, formAddrx2, formAddrx3, formAddrx4:
			return e.Unit.addressAt(f.value)
		}
	}
	return 0, false
}

// Block returns an attribute that is a block or an expression.
func (e *Entry) Block(attr dwarf.Attr) ([]byte, bool) {
	f := e.field(attr)
	if f == nil || !f.form.isBlock() {
		return nil, false
	}
	c := e.Unit.data.cursor(sectionInfo, f.value)
	return c.bytes(uint64(f.length)), true
}

// Signed reports whether the attribute is stored as a signed constant.
func (e *Entry) Signed(attr dwarf.Attr) bool {
	f := e.field(attr)
	return f != nil && (f.form == formSdata || f.form == formImplicitConst)
}
