package dwarf

import "bytes"

const (
	opReg0  = 0x50
	opReg9  = 0x59
	opBreg9 = 0x79
)

// RegisterPiece is a variable, or a part of one, whose value is in one of R0 to R9.
type RegisterPiece struct {
	Register uint8
	// Size is 0 where the piece is the whole variable. Start is its place within the variable.
	Size  uint8
	Start uint16
}

// AppendRegisterPieces appends the parts of a location that a register holds as they are, or in another width.
func AppendRegisterPieces(pieces []RegisterPiece, expression []byte) []RegisterPiece {
	const registerSize, maxStart = 8, 1<<16 - 1
	if len(expression) == 1 && expression[0] >= opReg0 && expression[0] <= opReg9 {
		return append(pieces, RegisterPiece{Register: expression[0] - opReg0})
	}
	if len(expression) == 0 || !namesRegister(expression[0]) && bytes.IndexByte(expression, opPiece) < 0 {
		return pieces
	}
	c := cursor{data: expression}
	state, piece, start := pieceEmpty, RegisterPiece{}, uint64(0)
	finish := func(size uint64) {
		if state == pieceLoaded && !c.failed && size <= registerSize && start <= maxStart {
			piece.Size, piece.Start = uint8(size), uint16(start)
			pieces = append(pieces, piece)
		}
		state, start = pieceEmpty, start+size
	}
	for !c.done() {
		switch op := c.byte(); {
		case op == opPiece:
			finish(c.uleb())
		case op == opBitPiece:
			return pieces
		case state == pieceEmpty && op >= opReg0 && op <= opReg9:
			state, piece.Register = pieceLoaded, op-opReg0
		case state == pieceEmpty && op >= opBreg0 && op <= opBreg9:
			state, piece.Register = pieceAddress, op-opBreg0
			if c.sleb() != 0 {
				state = pieceElsewhere
			}
		case state == pieceAddress && op == opStackValue:
			state = pieceLoaded
		case state == pieceAddress && op == opConvert:
			c.uleb()
		default:
			skipOperands(&c, op)
			state = pieceElsewhere
		}
	}
	finish(0)
	return pieces
}

func namesRegister(op byte) bool {
	return op >= opReg0 && op <= opReg9 || op >= opBreg0 && op <= opBreg9
}
