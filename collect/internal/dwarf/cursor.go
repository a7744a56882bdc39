package dwarf

import (
	"bytes"
	"encoding/binary"
	"errors"
)

var errTruncated = errors.New("data ends early")

// cursor reads from a section. Once it has run out it returns zeros, so callers check once at the end.
type cursor struct {
	data      []byte
	at        int
	bigEndian bool
	failed    bool
}

func (c *cursor) fail() {
	c.at, c.failed = len(c.data), true
}

func (c *cursor) err() error {
	if c.failed {
		return errTruncated
	}
	return nil
}

func (c *cursor) done() bool { return c.at >= len(c.data) }

func (c *cursor) bytes(n uint64) []byte {
	if n > uint64(len(c.data)-c.at) {
		c.fail()
		return nil
	}
	start := c.at
	c.at += int(n)
	return c.data[start:c.at]
}

func (c *cursor) byte() byte {
	if c.at >= len(c.data) {
		c.failed = true
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// uint reads an unsigned number of size bytes.
func (c *cursor) uint(size int) uint64 {
	raw := c.bytes(uint64(size))
	if len(raw) == 4 && !c.bigEndian {
		return uint64(binary.LittleEndian.Uint32(raw))
	}
	var value uint64
	for i, b := range raw {
		if c.bigEndian {
			value = value<<8 | uint64(b)
		} else {
			value |= uint64(b) << (8 * i)
		}
	}
	return value
}

func (c *cursor) uleb() uint64 {
	var value uint64
	for shift := uint(0); ; shift += 7 {
		b := c.byte()
		value |= uint64(b&0x7f) << shift
		if b < 0x80 {
			return value
		}
	}
}

func (c *cursor) sleb() int64 {
	start := c.at
	value := int64(c.uleb())
	if unused := 64 - 7*(c.at-start); unused > 0 {
		return value << unused >> unused
	}
	return value
}

func (c *cursor) cString() []byte {
	length := bytes.IndexByte(c.data[c.at:], 0)
	if length < 0 {
		c.fail()
		return nil
	}
	return c.bytes(uint64(length) + 1)[:length]
}

// enter reads the length that starts a unit or a table, and ends the cursor's data with it.
// It returns the size of a section offset there: 4, or 8 in 64-bit DWARF.
func (c *cursor) enter() (offsetSize int) {
	offsetSize = 4
	length := c.uint(4)
	if length == 0xffffffff {
		offsetSize, length = 8, c.uint(8)
	}
	if length > uint64(len(c.data)-c.at) {
		c.fail()
		return offsetSize
	}
	c.data = c.data[:c.at+int(length)]
	return offsetSize
}
