package debuginfo

import (
	std "debug/dwarf"
	"errors"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/collect/internal/typeinfo"
	"github.com/bpfstack/bpfstack/model"
)

// maxNesting bounds scopes within scopes, and types within types.
const maxNesting = 256

// attrGNUAllCallSites is what DWARF 4 has for [std.AttrCallAllCalls].
const attrGNUAllCallSites std.Attr = 0x2117

var (
	errTooDeep  = errors.New(".debug_info: scopes or types nest more than 256 deep, or in a cycle")
	errTooLarge = errors.New(".debug_info: scopes and locations cover a function many times over")
)

// scopeReader reads the tree of one subprogram into a function.
type scopeReader struct {
	Function
	address  dwarf.Address
	location dwarf.Location
	length   code.Index
	// budget stops entries that share one long list, or all cover the whole function, from taking quadratic time.
	budget int
}

func (r *scopeReader) read(offset dwarf.Offset) error {
	reader := r.source.dwarf.ReaderAt(offset)
	entry := reader.Next()
	if entry == nil {
		return reader.Err()
	}
	declaration, err := r.source.declaration(entry, 0)
	if err != nil {
		return err
	}
	r.Position, r.Described = declaration.Position, entry.Unit.DescribesTypes()
	r.listsCalls = entry.Has(std.AttrCallAllCalls) || entry.Has(attrGNUAllCallSites)
	r.budget = 1<<20 + 4*maxNesting*int(r.length)
	r.Scopes, r.scopeAt = slices.Clone(r.Scopes), make([]ScopeID, r.length)
	if entry.Children {
		err = r.readChildren(reader, 0, 1)
	}
	r.Scopes[0].End = ScopeID(len(r.Scopes))
	return err
}

func (r *scopeReader) readChildren(reader *dwarf.Reader, parent ScopeID, depth int) error {
	if depth > maxNesting {
		return errTooDeep
	}
	for entry := reader.Next(); entry != nil && entry.Tag != 0; entry = reader.Next() {
		var err error
		switch entry.Tag {
		case std.TagVariable, std.TagFormalParameter:
			err = r.readVariable(entry, parent)
			reader.SkipChildren()
		case std.TagLexDwarfBlock, std.TagInlinedSubroutine:
			id := ScopeID(len(r.Scopes))
			err = r.readScope(entry, parent)
			if err == nil && entry.Children {
				err = r.readChildren(reader, id, depth+1)
			}
			r.Scopes[id].End = ScopeID(len(r.Scopes))
		default:
			reader.SkipChildren()
		}
		if err != nil {
			return err
		} else if r.budget < 0 {
			return errTooLarge
		}
	}
	return reader.Err()
}

// instructions returns the part of a range that lies in the function.
func (r *scopeReader) instructions(addresses dwarf.Range) model.Interval {
	index := func(address dwarf.Address) code.Index {
		return code.Index(min(uint64(max(address, r.address)-r.address)/code.InstructionSize, uint64(r.length)))
	}
	return model.Interval{index(addresses.Start), index(max(addresses.Start, addresses.End))}
}

func (r *scopeReader) readScope(entry *dwarf.Entry, parent ScopeID) error {
	id := ScopeID(len(r.Scopes))
	r.Scopes = append(r.Scopes, Scope{Parent: parent, Span: model.Interval{r.length, 0}})
	scope := &r.Scopes[id]
	if entry.Tag == std.TagInlinedSubroutine {
		scope.call = entry.Offset
	}
	err := entry.Ranges(func(addresses dwarf.Range) {
		during := r.instructions(addresses)
		r.budget -= 1 + int(during.End()-during.Start())
		if r.budget < 0 || during.Start() == during.End() {
			return
		}
		scope.Span = model.Interval{min(scope.Span.Start(), during.Start()), max(scope.Span.End(), during.End())}
		covered := r.scopeAt[during.Start():during.End()]
		for i := range covered {
			covered[i] = id
		}
	})
	if scope.Span.Start() >= scope.Span.End() {
		scope.Span = r.Scopes[parent].Span
	}
	return err
}

func (r *scopeReader) readVariable(entry *dwarf.Entry, scope ScopeID) error {
	// The copies that inlining makes say nothing of their own, so all share the declaration that they refer to.
	named := entry.Offset
	if origin, ok := entry.Reference(std.AttrAbstractOrigin); ok && !entry.Has(std.AttrName) {
		named = origin
	}
	r.Scopes[scope].variables = append(r.Scopes[scope].variables, named)
	first := len(r.Pieces)
	err := entry.Locations(func(addresses dwarf.Range, expression []byte) {
		r.budget -= 1 + len(expression)/8
		if r.budget < 0 {
			return
		}
		during, fixed := r.instructions(addresses), addresses == dwarf.Everywhere
		r.Optimized = r.Optimized || !fixed
		r.location.Read(expression)
		for _, piece := range r.location.InRegisters {
			s := stay{piece, during, named}
			if fixed {
				s.during = r.Scopes[scope].Span
			}
			r.stays[piece.Register] = append(r.stays[piece.Register], s)
		}
		for _, piece := range r.location.InFrame {
			if piece.Offset < MaxOffset && piece.Object <= piece.Offset &&
				piece.Object > -MaxOffset && max(piece.Size, piece.Start) < MaxOffset {
				r.Pieces = append(r.Pieces, Piece{
					FramePiece: piece, Variable: entry.Offset, Scope: scope, During: during,
					Fixed: fixed, Parameter: entry.Tag == std.TagFormalParameter,
				})
			}
		}
	})
	if err != nil || len(r.Pieces) == first {
		return err
	}
	declaration, err := r.source.declaration(entry, 0)
	if err == nil && declaration.Type == nil {
		return errors.New(".debug_info: a variable is an instance of something else")
	}
	for i := first; i < len(r.Pieces); i++ {
		r.Pieces[i].Declaration = declaration
	}
	return err
}

func (s *Source) inlinedCall(offset dwarf.Offset) (call model.InlinedCall) {
	entry, err := s.dwarf.EntryAt(offset)
	if err != nil {
		return call
	}
	call.Position = positionOf(entry, std.AttrCallFile, std.AttrCallLine, std.AttrCallColumn)
	if callee, err := s.declaration(entry, 0); err == nil {
		call.Function = callee.Name
	}
	return call
}

func positionOf(entry *dwarf.Entry, fileAttr, lineAttr, columnAttr std.Attr) model.Position {
	file, hasFile := entry.Uint(fileAttr)
	line, column := entry.Number(lineAttr), entry.Number(columnAttr)
	if !hasFile || line == 0 || max(line, column) > MaxOffset {
		return model.Position{}
	}
	return model.Position{File: entry.Unit.FileName(file), Line: int(line), Column: int(column)}
}

func declaredAt(entry *dwarf.Entry) model.Position {
	return positionOf(entry, std.AttrDeclFile, std.AttrDeclLine, std.AttrDeclColumn)
}

var unnamed Declaration

// declaration reads an entry together with those that it is an instance or a definition of.
func (s *Source) declaration(entry *dwarf.Entry, depth int) (*Declaration, error) {
	inherited := &unnamed
	for _, attr := range [...]std.Attr{std.AttrAbstractOrigin, std.AttrSpecification} {
		if offset, ok := entry.Reference(attr); ok {
			var err error
			inherited, err = s.origin(offset, depth+1)
			if err != nil || !entry.Has(std.AttrName) {
				return inherited, err
			}
		}
	}
	d := Declaration{Name: entry.String(std.AttrName), Position: declaredAt(entry)}
	d.Align = model.Bytes(min(entry.Number(std.AttrAlignment), MaxOffset))
	if d.Position.Line == 0 {
		d.Position = inherited.Position
	}
	if entry.Tag != std.TagVariable && entry.Tag != std.TagFormalParameter {
		return &d, nil
	}
	var err error
	offset, hasType := entry.Reference(std.AttrType)
	if hasType && offset == 0 {
		return &d, typeinfo.ErrTypeAtZero
	}
	d.TypeID = TypeID(offset)
	d.Type, err = s.types.of(d.TypeID)
	return &d, err
}

func (s *Source) origin(offset dwarf.Offset, depth int) (*Declaration, error) {
	s.originsLock.RLock()
	d := s.origins[offset]
	s.originsLock.RUnlock()
	if d != nil {
		return d, nil
	}
	if depth > maxNesting {
		return nil, errTooDeep
	}
	entry, err := s.dwarf.EntryAt(offset)
	if err != nil {
		return nil, err
	}
	d, err = s.declaration(entry, depth)
	if err == nil {
		s.originsLock.Lock()
		defer s.originsLock.Unlock()
		s.origins[offset] = d
	}
	return d, err
}
