package model

import (
	"fmt"
	"strconv"
)

// Record describes where values are at one instruction of a function.
type Record struct {
	// ID is chosen by the compiler's user and need not be unique. It is a string in JSON,
	// because many readers round numbers above 2^53.
	ID uint64 `json:"id,string"`
	// InstructionOffset counts from the start of the function.
	InstructionOffset Bytes      `json:"instruction_offset"`
	Locations         []Location `json:"locations"`
	LiveOuts          []LiveOut  `json:"live_outs"`
}

// LocationKind says how a [Location] gives its value.
type LocationKind string

// The kinds of location.
const (
	// LocationRegister is a value in Register.
	LocationRegister LocationKind = "register"
	// LocationDirect is the address Register + Offset, which is that of an object in the frame.
	LocationDirect LocationKind = "direct"
	// LocationIndirect is a value in memory at Register + Offset.
	LocationIndirect LocationKind = "indirect"
	// LocationConstant is the value Constant.
	LocationConstant LocationKind = "constant"
)

// Location is where one value of a [Record] is.
type Location struct {
	Kind LocationKind `json:"kind"`
	// Size is that of the value. For a direct location the value is an address.
	Size     Bytes  `json:"size"`
	Register string `json:"register,omitempty"`
	// Offset is in bytes, except in a register location, where it is the first bit of a part of Register.
	Offset Offset `json:"offset"`
	// Constant is set only for a constant. It is a string in JSON, as [Record.ID] is.
	Constant *int64 `json:"constant,omitempty,string"`
}

// String writes the location as an assembler would: RBX, RBP-8, [RBP-8] or 42.
func (l Location) String() string {
	switch {
	case l.Constant != nil:
		return strconv.FormatInt(*l.Constant, 10)
	case l.Kind == LocationDirect:
		return fmt.Sprintf("%s%+d", l.Register, l.Offset)
	case l.Kind == LocationIndirect:
		return fmt.Sprintf("[%s%+d]", l.Register, l.Offset)
	case l.Offset != 0:
		return fmt.Sprintf("%s>>%d", l.Register, l.Offset)
	default:
		return l.Register
	}
}

// LiveOut is a register that is live after a [Record]'s instruction.
type LiveOut struct {
	Register string `json:"register"`
	Size     Bytes  `json:"size"`
}
