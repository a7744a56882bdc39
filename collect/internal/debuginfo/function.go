package debuginfo

import (
	"debug/elf"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// MaxOffset bounds the offsets and sizes that debug info can give to anything on the stack.
const MaxOffset = 1 << 30

// ScopeID is a place in [Function.Scopes].
type ScopeID int32

// Function is what debug info says about one function. Without any, it has one scope and no lines.
type Function struct {
	Position model.Position
	// Described says that the object's DWARF would list any variables that the function has.
	Described bool
	// Optimized says that some variable moves about. Otherwise each has its own place in memory.
	Optimized bool
	// Scopes are in preorder, starting with the function's own.
	Scopes []Scope
	// Pieces are the places of variables in the frame. Those of one variable follow each other.
	Pieces []Piece
	// FrameSize is the compiler's own figure.
	FrameSize    model.Bytes
	HasFrameSize bool

	// listsCalls is a mark that clang gives to the functions of a unit that it optimises.
	listsCalls bool
	// scopeAt holds the innermost scope of each instruction.
	scopeAt []ScopeID
	rows    []btfinfo.Line
	// inLibrary is by row.
	inLibrary []bool
	// marks are in order. Code that the compiler gave no line, such as most spills, gets none of its own.
	marks []mark
	// stays holds those of each register, in the order of the variables' entries.
	stays  [insn.FramePointer][]stay
	graph  *code.Graph
	source *Source
	// start is the offset of the function within its section.
	start   uint64
	section elf.SectionIndex
}

// CountsFromBottom reports whether the pieces' offsets are from the bottom of the frame, not from R10.
// The sign tells: gcc and newer LLVM write true, negative offsets.
func (f *Function) CountsFromBottom() bool {
	return len(f.Pieces) > 0 && !slices.ContainsFunc(f.Pieces, func(p Piece) bool { return p.Object < 0 })
}

// IsUnoptimized reports whether the function was compiled as with -O0. That no variable moves
// is not proof enough, since an optimised function may have nothing but buffers.
func (f *Function) IsUnoptimized() bool {
	storesParameter := func(p Piece) bool { return p.Parameter && p.Scope == 0 && !p.Loaded }
	return !f.Optimized && len(f.Pieces) > 0 && (!f.listsCalls || slices.ContainsFunc(f.Pieces, storesParameter))
}

// Scope is the function, a block, or an inlined call.
type Scope struct {
	Parent ScopeID
	// End is the first scope after this one that is not inside it.
	End ScopeID
	// Span reaches from the scope's first instruction to its last.
	Span model.Interval

	// call is the entry of an inlined call, or 0 for a block. It is read when [Function.Inlined] first asks.
	call    dwarf.Offset
	inlined []model.InlinedCall
	// variables holds the entries that name them.
	variables []dwarf.Offset
}

// Inlined returns the inlined calls that lead into a scope, outermost first. A damaged one has no name.
func (f *Function) Inlined(id ScopeID) []model.InlinedCall {
	scope := &f.Scopes[id]
	if id == 0 || scope.inlined != nil {
		return scope.inlined
	}
	scope.inlined = f.Inlined(scope.Parent)
	if scope.call != 0 {
		scope.inlined = slices.Concat(scope.inlined, []model.InlinedCall{f.source.inlinedCall(scope.call)})
	}
	return scope.inlined
}

// ScopeAt returns the innermost scope of an instruction.
func (f *Function) ScopeAt(at code.Index) ScopeID {
	if at < 0 || int(at) >= len(f.scopeAt) {
		return 0
	}
	return f.scopeAt[at]
}

// Declaration is a variable or a function as the source has it.
type Declaration struct {
	Name     string
	Position model.Position
	// Type is nil for a function.
	Type   *Type
	TypeID TypeID
	// Align is an alignment that the declaration asks for, or 0.
	Align model.Bytes
}

// Piece is a place that a variable, or a part of it, has in the frame during some instructions.
type Piece struct {
	dwarf.FramePiece
	// Variable tells apart the copies of a declaration that inlining makes.
	Variable    dwarf.Offset
	Declaration *Declaration
	Scope       ScopeID
	During      model.Interval
	// Fixed says that the variable has this one location throughout its scope.
	Fixed     bool
	Parameter bool
}
