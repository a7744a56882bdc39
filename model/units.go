package model

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Bytes is a size, or a difference between sizes.
type Bytes int64

// RoundUp returns the least multiple of step that is not below b.
func (b Bytes) RoundUp(step Bytes) Bytes { return (b + step - 1) / step * step }

// Offset is a signed distance in bytes from a frame's base register.
type Offset int64

// Add returns the offset that lies size bytes higher.
func (o Offset) Add(size Bytes) Offset { return o + Offset(size) }

// InstructionIndex counts 8-byte instruction slots from the start of a function,
// so a 16-byte load takes two, as in the verifier's log.
type InstructionIndex int32

// Interval is a half-open range of instructions: [start, end).
type Interval [2]InstructionIndex

// Start returns the first instruction of the interval.
func (i Interval) Start() InstructionIndex { return i[0] }

// End returns the first instruction after the interval.
func (i Interval) End() InstructionIndex { return i[1] }

// FrameSize is the size of a frame in bytes, or [UnknownFrame].
type FrameSize int64

// UnknownFrame is the size of a frame that is only decided at run time. It is null in JSON.
const UnknownFrame FrameSize = -1

// Bytes returns the size, or 0 for [UnknownFrame].
func (f FrameSize) Bytes() Bytes { return Bytes(max(f, 0)) }

// MarshalJSON implements [json.Marshaler].
func (f FrameSize) MarshalJSON() ([]byte, error) {
	if f == UnknownFrame {
		return []byte("null"), nil
	}
	return strconv.AppendInt(nil, int64(f), 10), nil
}

// UnmarshalJSON implements [json.Unmarshaler].
func (f *FrameSize) UnmarshalJSON(data []byte) error {
	*f = UnknownFrame
	return json.Unmarshal(data, (*int64)(f))
}

// Position is a place in the source. The zero value means that the object gives none.
type Position struct {
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	Column int    `json:"column,omitempty"`
}

// WithoutColumn returns what all positions on the same line have in common.
func (p Position) WithoutColumn() Position { return Position{File: p.File, Line: p.Line} }

// InRust reports whether the file is one of Rust.
func (p Position) InRust() bool { return strings.HasSuffix(p.File, ".rs") }
