package dwarf

// Location is where an expression places a variable or its parts.
type Location struct {
	// InFrame has nothing of a variable that merely points into the frame.
	InFrame []FramePiece
	// InRegisters has the parts that a register holds as they are, or in another width.
	InRegisters []RegisterPiece
}

// RegisterPiece is a variable, or a part of one, whose value is in one of R0 to R9.
type RegisterPiece struct {
	Register uint8
	// Size is 0 where the piece is the whole variable. Start is its place within the variable.
	Size  uint8
	Start uint16
}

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
	opReg0          = 0x50
	opReg9          = 0x59
	opBreg0         = 0x70
	opBreg9         = 0x79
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

// pieceState is what the operations of one piece amount to so far.
type pieceState int

const (
	pieceEmpty pieceState = iota
	frameAddress
	frameLoaded
	// registerAddress is a register's number, which is not yet said to be the value itself.
	registerAddress
	registerValue
	pieceElsewhere
)

// pieceReader follows the operations of one piece.
type pieceReader struct {
	state    pieceState
	inFrame  FramePiece
	register uint8
}

// Read replaces the location with that of an expression, in the same memory.
func (l *Location) Read(expression []byte) {
	l.InFrame, l.InRegisters = l.InFrame[:0], l.InRegisters[:0]
	c := cursor{data: expression}
	hasBitPieces := false
	for start := uint64(0); !c.done(); {
		var p pieceReader
		size, inBits := p.read(&c)
		hasBitPieces = hasBitPieces || inBits
		const registerSize, maxStart = 8, 1<<16 - 1
		switch {
		case c.failed:
		case p.state == frameAddress:
			p.inFrame.Size = size
			fallthrough
		case p.state == frameLoaded:
			p.inFrame.Start = start
			l.InFrame = append(l.InFrame, p.inFrame)
		case p.state == registerValue && !hasBitPieces && size <= registerSize && start <= maxStart:
			l.InRegisters = append(l.InRegisters, RegisterPiece{p.register, uint8(size), uint16(start)})
		}
		start += size
	}
}

// read goes up to the end of the piece and returns its size in bytes, which is 0 for the whole variable.
func (p *pieceReader) read(c *cursor) (size uint64, inBits bool) {
	for !c.done() {
		switch op := c.byte(); {
		case op == opPiece:
			return c.uleb(), false
		case op == opBitPiece:
			bits, _ := c.uleb(), c.uleb()
			return (bits + 7) / 8, true
		case p.state == pieceEmpty && op >= opReg0 && op <= opReg9:
			p.state, p.register = registerValue, op-opReg0
		case p.state == pieceEmpty && (op == opFbreg || op == opBreg10):
			p.state, p.inFrame.Object = frameAddress, c.sleb()
			p.inFrame.Offset = p.inFrame.Object
		case p.state == pieceEmpty && op >= opBreg0 && op <= opBreg9:
			p.state, p.register = registerAddress, op-opBreg0
			if c.sleb() != 0 {
				p.state = pieceElsewhere
			}
		default:
			p.apply(c, op)
		}
	}
	return 0, false
}

// apply takes in an operation that neither starts a place nor ends the piece.
func (p *pieceReader) apply(c *cursor, op byte) {
	switch {
	case p.state == frameAddress && op == opPlusUconst:
		p.inFrame.Offset += int64(c.uleb())
	case p.state == frameAddress && op == opDeref:
		p.state, p.inFrame.Size, p.inFrame.Loaded = frameLoaded, 8, true
	case p.state == frameAddress && op == opDerefSize:
		p.state, p.inFrame.Size, p.inFrame.Loaded = frameLoaded, uint64(c.byte()), true
	case p.state == registerAddress && op == opStackValue:
		p.state = registerValue
	case p.state == registerAddress && op == opConvert:
		c.uleb()
	case p.state == frameLoaded:
		skipOperands(c, op)
		p.inFrame.Derived = p.inFrame.Derived || op != opStackValue && op != opConvert
	default:
		skipOperands(c, op)
		p.state = pieceElsewhere
	}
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
