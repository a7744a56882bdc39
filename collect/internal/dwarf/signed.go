package dwarf

import "debug/dwarf"

// Signed reports whether the attribute is stored as a signed constant.
func (e *Entry) Signed(attr dwarf.Attr) bool {
	f := e.field(attr)
	return f != nil && (f.form == formSdata || f.form == formImplicitConst)
}
