package dwarf

import (
	"bytes"
	"debug/dwarf"
)

// form is how an attribute's value is encoded.
type form uint16

const (
	formAddr          form = 0x01
	formBlock2        form = 0x03
	formBlock4        form = 0x04
	formData2         form = 0x05
	formData4         form = 0x06
	formData8         form = 0x07
	formString        form = 0x08
	formBlock         form = 0x09
	formBlock1        form = 0x0a
	formData1         form = 0x0b
	formFlag          form = 0x0c
	formSdata         form = 0x0d
	formStrp          form = 0x0e
	formUdata         form = 0x0f
	formRefAddr       form = 0x10
	formRef1          form = 0x11
	formRef2          form = 0x12
	formRef4          form = 0x13
	formRef8          form = 0x14
	formRefUdata      form = 0x15
	formSecOffset     form = 0x17
	formExprloc       form = 0x18
	formFlagPresent   form = 0x19
	formStrx          form = 0x1a
	formAddrx         form = 0x1b
	formRefSup4       form = 0x1c
	formStrpSup       form = 0x1d
	formData16        form = 0x1e
	formLineStrp      form = 0x1f
	formRefSig8       form = 0x20
	formImplicitConst form = 0x21
	formLoclistx      form = 0x22
	formRnglistx      form = 0x23
	formRefSup8       form = 0x24
	formStrx1         form = 0x25
	formStrx2         form = 0x26
	formStrx3         form = 0x27
	formStrx4         form = 0x28
	formAddrx1        form = 0x29
	formAddrx2        form = 0x2a
	formAddrx3        form = 0x2b
	formAddrx4        form = 0x2c
	formGNUAddrIndex  form = 0x1f01
	formGNUStrIndex   form = 0x1f02
	formGNURefAlt     form = 0x1f20
	formGNUStrpAlt    form = 0x1f21
)

const variableSize = -1

func (f form) size(s sizes) int {
	switch f {
	case formFlagPresent, formImplicitConst:
		return 0
	case formData1, formFlag, formRef1, formStrx1, formAddrx1:
		return 1
	case formData2, formRef2, formStrx2, formAddrx2:
		return 2
	case formStrx3, formAddrx3:
		return 3
	case formData4, formRef4, formRefSup4, formStrx4, formAddrx4:
		return 4
	case formData8, formRef8, formRefSig8, formRefSup8:
		return 8
	case formData16:
		return 16
	case formAddr:
		return s.address
	case formStrp, formLineStrp, formStrpSup, formRefAddr, formSecOffset, formGNURefAlt, formGNUStrpAlt:
		return s.offset
	}
	return variableSize
}

// field is an attribute of an entry. A block is the length bytes at value, and an inline string starts there.
type field struct {
	attr   dwarf.Attr
	form   form
	size   int8
	length uint32
	value  uint64
}

// read takes the field's value from c. It reports false for a form that it does not know.
func (f *field) read(c *cursor) bool {
	if f.size > 0 {
		f.value = c.uint(int(f.size))
		return true
	}
	switch f.form {
	case formImplicitConst: // The abbreviation has the value.
	case formFlagPresent:
		f.value = 1
	case formUdata, formRefUdata, formStrx, formAddrx, formLoclistx, formRnglistx, formGNUAddrIndex, formGNUStrIndex:
		f.value = c.uleb()
	case formSdata:
		f.value = uint64(c.sleb())
	case formString:
		f.value = uint64(c.at)
		c.cString()
	case formExprloc, formBlock:
		f.readBlock(c, c.uleb())
	case formBlock1:
		f.readBlock(c, c.uint(1))
	case formBlock2:
		f.readBlock(c, c.uint(2))
	case formBlock4:
		f.readBlock(c, c.uint(4))
	default:
		return false
	}
	return true
}

func (f *field) readBlock(c *cursor, length uint64) {
	f.value = uint64(c.at)
	f.length = uint32(len(c.bytes(length)))
}

// maxStringLength cuts strings short, since any number of entries can share one.
const maxStringLength = 4096

// text returns the string that a field read from home holds or refers to.
func (u *Unit) text(f field, home section) string {
	var c cursor
	switch f.form {
	case formString:
		c = u.data.cursor(home, f.value)
	case formStrp:
		c = u.data.cursor(sectionStr, f.value)
	case formLineStrp:
		c = u.data.cursor(sectionLineStr, f.value)
	case formStrx, formStrx1, formStrx2, formStrx3, formStrx4:
		offset, ok := u.indexed(sectionStrOffsets, u.strBase, f.value, u.sizes.offset)
		if !ok {
			return ""
		}
		c = u.data.cursor(sectionStr, offset)
	}
	rest := c.data[c.at:]
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxStringLength)], []byte{0})
	return string(text)
}
