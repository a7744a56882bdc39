// Package insn decodes BPF instructions, and says which registers each reads and writes.
//
// An opcode or a register that it does not know is an answer too: the kind [Unknown].
//
// This package serves the bpfstack command, and may change in any release.
package insn

// Size is that of an instruction slot in bytes.
const Size = 8

// Instruction is one slot of code, as a little-endian machine loads it: from the lowest bit, 8 bits of opcode,
// 4 of destination, 4 of source, 16 of offset and 32 of immediate.
type Instruction uint64

// Kind is what sort of thing an instruction does.
type Kind uint8

// The kinds.
const (
	Unknown Kind = iota
	// Arithmetic applies an [Operation] to its destination. Moves are among them.
	Arithmetic
	// Load and Store include their acquire and release forms. Atomic is every other atomic instruction.
	Load
	Store
	Atomic
	// LoadWide takes 64 bits from two slots.
	LoadWide
	// LoadPacket is one of the old loads from a socket buffer, which are calls in disguise.
	LoadPacket
	Jump
	// JumpRegister goes through a jump table.
	JumpRegister
	// Branch jumps on a [Condition]. MayGoto jumps once a loop has run for long enough.
	Branch
	MayGoto
	// Call names a helper, a kfunc or a function. CallRegister takes the callee from [Instruction.Callee].
	Call
	CallRegister
	Exit
)

// The parts of an opcode.
const (
	classMask, widthMask, modeMask, operationMask, fromRegister = 0x07, 0x18, 0xe0, 0xf0, 0x08

	classImmediate, classLoad, classStoreNumber, classStore    = 0, 1, 2, 3
	classArithmetic32, classJump, classJump32, classArithmetic = 4, 5, 6, 7

	modeImmediate, modeAbsolute, modeIndexed, modeMemory, modeSigned, modeAtomic = 0, 0x20, 0x40, 0x60, 0x80, 0xc0
	jumpAlways, jumpCall, jumpExit, jumpMay                                      = 0, 0x80, 0x90, 0xe0
)

// The immediates of atomic instructions.
const (
	atomicFetch, atomicExchange, atomicCompareExchange = 0x01, 0xe1, 0xf1
	atomicAcquire, atomicRelease                       = 0x100, 0x110
)

// kinds is by opcode, since to decide for each instruction costs more in mispredicted branches than all else here.
var kinds = func() (all [256]Kind) {
	for opcode := range all {
		all[opcode] = kindOf(Instruction(opcode))
	}
	return all
}()

func kindOf(i Instruction) Kind {
	switch class, mode := i&classMask, i&modeMask; {
	case class == classArithmetic || class == classArithmetic32:
		if i&operationMask <= Instruction(Swap) {
			return Arithmetic
		}
	case class == classJump || class == classJump32:
		return kindOfJump(i)
	case class == classImmediate && mode == modeImmediate && i.Width() == 8:
		return LoadWide
	case class == classImmediate:
		if (mode == modeAbsolute || mode == modeIndexed) && i.Width() < 8 {
			return LoadPacket
		}
	case class == classLoad:
		if mode == modeMemory || mode == modeSigned && i.Width() < 8 {
			return Load
		}
	case mode == modeMemory:
		return Store
	case mode == modeAtomic && class == classStore:
		return Atomic
	}
	return Unknown
}

func kindOfJump(i Instruction) Kind {
	wide, plain := i&classMask == classJump, i&fromRegister == 0
	switch operation := i & operationMask; {
	case operation == jumpAlways && plain:
		return Jump
	case operation == jumpAlways && wide:
		return JumpRegister
	case operation == jumpCall && wide && plain:
		return Call
	case operation == jumpCall && wide:
		return CallRegister
	case operation == jumpExit && wide && plain:
		return Exit
	case operation == jumpMay && wide && plain:
		return MayGoto
	case operation == jumpAlways || operation == jumpCall || operation == jumpExit || operation >= jumpMay:
		return Unknown
	}
	return Branch
}

// Kind returns what sort of instruction it is.
func (i Instruction) Kind() Kind {
	kind := kinds[uint8(i)]
	switch {
	case i.Dst() > StackArguments || i.Src() > StackArguments:
		return Unknown
	case kind == Atomic && i.Immediate() == atomicAcquire:
		return Load
	case kind == Atomic && i.Immediate() == atomicRelease:
		return Store
	}
	return kind
}

// Opcode returns the first byte.
func (i Instruction) Opcode() uint8 { return uint8(i) }

// OpcodeOfAnyWidth returns the first byte of a [Load], a [Store] or an [Atomic], less the bits that give its width.
func (i Instruction) OpcodeOfAnyWidth() uint8 { return uint8(i) &^ widthMask }

// Dst returns the destination register, which is the base of a store.
func (i Instruction) Dst() Register { return Register(i >> 8 & 0xf) }

// Src returns the source register, which is the base of a load.
func (i Instruction) Src() Register { return Register(i >> 12 & 0xf) }

// Offset returns the 16-bit field.
func (i Instruction) Offset() int64 { return int64(int16(i >> 16)) }

// Immediate returns the 32-bit field, sign-extended.
func (i Instruction) Immediate() int64 { return int64(i) >> 32 }

// IsWide reports whether the instruction goes on in the next slot.
func (i Instruction) IsWide() bool { return i.Kind() == LoadWide }

// IsFunctionAddress reports whether it is a [LoadWide] whose immediate is the distance to a function.
func (i Instruction) IsFunctionAddress() bool { return i.Src() == 4 && i.IsWide() }

// Wide returns the number of a [LoadWide], given the slot after it.
func (i Instruction) Wide(next Instruction) int64 { return next.Immediate()<<32 | int64(i>>32) }

// UsesSrc reports whether an [Arithmetic], a [Branch] or a [Store] takes a register rather than the immediate.
func (i Instruction) UsesSrc() bool {
	switch i & classMask {
	case classStore, classStoreNumber:
		return i&classMask == classStore
	case classArithmetic, classArithmetic32:
		return i&fromRegister != 0 && i.Operation() != Swap
	}
	return i&fromRegister != 0
}

// Bits returns how many bits an [Arithmetic] or a [Branch] works on: 32 or 64.
func (i Instruction) Bits() int {
	if class := i & classMask; class == classArithmetic32 || class == classJump32 {
		return 32
	}
	return 64
}

// Width returns how many bytes a [Load], a [Store] or an [Atomic] moves.
func (i Instruction) Width() int64 { return int64(0x08_01_02_04 >> (i & widthMask) & 0xff) }

// Base returns the register with the address that a [Load], a [Store] or an [Atomic] uses.
func (i Instruction) Base() (base Register, ok bool) {
	switch i.Kind() {
	case Load:
		return i.Src(), true
	case Store, Atomic:
		return i.Dst(), true
	default:
		return 0, false
	}
}

// IsIndexed reports whether a [LoadPacket] adds its source to the immediate.
func (i Instruction) IsIndexed() bool { return i&modeMask == modeIndexed }

// ExtendsSign reports whether a [Load] fills its register with the sign of what it reads.
func (i Instruction) ExtendsSign() bool { return i&modeMask == modeSigned }

// IsPlain reports whether a [Load] or a [Store] neither extends a sign nor orders memory.
func (i Instruction) IsPlain() bool { return i&modeMask == modeMemory }

// Distance returns how many slots a [Jump], a [Branch] or a [MayGoto] skips.
func (i Instruction) Distance() int64 {
	if i.IsLong() {
		return i.Immediate()
	}
	return i.Offset()
}

// EndsBlock reports whether control may do other than go on to the next instruction.
func (i Instruction) EndsBlock() bool {
	return (1<<Jump|1<<JumpRegister|1<<Branch|1<<MayGoto|1<<Exit)>>i.Kind()&1 != 0
}

// IsLong reports whether a [Jump] has its distance in the immediate.
func (i Instruction) IsLong() bool { return i.Opcode() == classJump32|jumpAlways }

// IsCall reports whether the instruction is any kind of call.
func (i Instruction) IsCall() bool { return i.Opcode()&^fromRegister == classJump|jumpCall }

// IsHelperCall reports whether the immediate is the number of a helper to call.
func (i Instruction) IsHelperCall() bool { return i.Opcode() == classJump|jumpCall && i.Src() == 0 }

// IsFunctionCall reports whether the immediate is the distance to a function to call.
func (i Instruction) IsFunctionCall() bool { return i.Opcode() == classJump|jumpCall && i.Src() == 1 }

// Callee returns the register that a [CallRegister] calls through. It was in the immediate before clang 19.
func (i Instruction) Callee() Register {
	if i.Dst() == R0 {
		return Register(i.Immediate() & 0xf)
	}
	return i.Dst()
}
