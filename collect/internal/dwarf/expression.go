package dwarf

import "bytes"

// FramePiece is a variable, or a part of one, that an expression places in the R10 frame.
type FramePiece struct {
	// Object is where the stack object starts, and Offset where the piece does. They are as the
	// compiler wrote them, which for LLVM is from the bottom of the frame.
	Object, Offset int64
	// Size is 0 where the piece is the whole variable.
	Size uint64
	// Start is the piece's place within the variable.
	Start uint64
	// Loaded says that the expression reads the bytes, and Derived that it goes on to compute with them.
	Loaded, Derived bool
}

const (
	opAddr          = 0x03
	opDeref         = 0x06
	opConst1u       = 0x08
	opConst8s       = 0x0f
	opConstu        = 0x10
	opConsts        = 0x11
	opPick          = 0x15
	opPlusUconst    = 0x23
	opBra           = 0x28
	opSkip          = 0x2f
	opBreg0         = 0x70
	opBreg10        = 0x7a
	opBreg31        = 0x8f
	opRegx          = 0x90
	opFbreg         = 0x91
	opBregx         = 0x92
	opPiece         = 0x93
	opDerefSize     = 0x94
	opXderefSize    = 0x95
	opNop           = 0x96
	opBitPiece      = 0x9d
	opImplicitValue = 0x9e
	opStackValue    = 0x9f
	opAddrx         = 0xa1
	opConstx        = 0xa2
	opEntryValue    = 0xa3
	opConvert       = 0xa8
	opGNUEntryValue = 0xf3
)

// pieceState is how far the operations of one piece match "frame address, then perhaps a load".
type pieceState int

const (
	pieceEmpty pieceState = iota
	pieceAddress
	pieceLoaded
	pieceElsewhere
)

// AppendFramePieces appends the parts of a location that occupy the frame. A variable that merely
// points into the frame has none.
func AppendFramePieces(pieces []FramePiece, expression []byte) []FramePiece {
	if len(expression) < 2 || (bytes.IndexByte(expression, opBreg10) < 0 && bytes.IndexByte(expression, opFbreg) < 0) {
		return pieces
	}
	c := cursor{data: expression}
	state, piece, start := pieceEmpty, FramePiece{}, uint64(0)
	finish := func(size uint64) {
		if state == pieceAddress {
			piece.Size = size
		}
		if !c.failed && (state == pieceAddress || state == pieceLoaded) {
			piece.Start = start
			pieces = append(pieces, piece)
		}
		state, start = pieceEmpty, start+size
	}
	for !c.done() {
		switch op := c.byte(); {
		case op == opPiece:
			finish(c.uleb())
		case op == opBitPiece:
			bits, _ := c.uleb(), c.uleb()
			finish((bits + 7) / 8)
		case state == pieceEmpty && (op == opFbreg || op == opBreg10):
			offset := c.sleb()
			state, piece = pieceAddress, FramePiece{Object: offset, Offset: offset}
		case state == pieceAddress && op == opPlusUconst:
			piece.Offset += int64(c.uleb())
		case state == pieceAddress && op == opDeref:
			state, piece.Size, piece.Loaded = pieceLoaded, 8, true
		case state == pieceAddress && op == opDerefSize:
			state, piece.Size, piece.Loaded = pieceLoaded, uint64(c.byte()), true
		default:
			skipOperands(&c, op)
			if state != pieceLoaded {
				state = pieceElsewhere
			} else if op != opStackValue && op != opConvert {
				piece.Derived = true
			}
		}
	}
	finish(0)
	return pieces
}

func skipOperands(c *cursor, op byte) {
	switch {
	case op == opAddr:
		c.bytes(8)
	case op >= opConst1u && op <= opConst8s:
		c.bytes(1 << ((op - opConst1u) / 2))
	case op == opPick, op == opDerefSize, op == opXderefSize:
		c.byte()
	case op == opBra, op == opSkip:
		c.bytes(2)
	case op == opConstu, op == opConsts, op == opPlusUconst, op == opRegx, op == opFbreg, op == opAddrx, op == opConstx,
		op == opConvert, op >= opBreg0 && op <= opBreg31:
		c.uleb()
	case op == opBregx:
		c.uleb()
		c.uleb()
	case op == opImplicitValue, op == opEntryValue, op == opGNUEntryValue:
		c.bytes(c.uleb())
	case op > opNop && op != opStackValue:
		c.fail() // its operands are not known, so nothing after it can be trusted
	}
}
