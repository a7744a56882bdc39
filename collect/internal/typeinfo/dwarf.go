package typeinfo

import (
	"cmp"
	std "debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"

	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// FromDWARF reads the DWARF of a file. It returns [dwarf.ErrAbsent] where that describes no types,
// as with line tables alone or a skeleton for a .dwo file.
func FromDWARF(file *elffile.File, selection Selection) (*ctype.Set, error) {
	set, err := readDWARF(file, selection)
	if err != nil && !errors.Is(err, dwarf.ErrAbsent) {
		err = fmt.Errorf("cannot read its DWARF: %w", err)
	}
	return set, err
}

// OfVariables returns a graph of the types in DWARF that has read none yet.
func OfVariables(data *dwarf.Data) *Graph {
	r := newDWARFReader(data)
	// The budget bounds the members and parameters that are read for the variables of one object.
	r.forVariables, r.budget = true, 1<<24
	return r.Graph
}

type dwarfReader struct {
	*Graph
	data *dwarf.Data
	// forVariables takes a type that is in another file for void, and spells Rust's types as Rust does.
	forVariables bool
	// roots and functions are what the survey has selected.
	roots, functions []*ctype.Type
	// scalarAlign is the most that the machine aligns an integer or a double to.
	scalarAlign model.Bytes
	// firstCopy maps a definition that units repeat to its first copy, which stands for all.
	firstCopy map[dwarf.Offset]dwarf.Offset
	// budget is how many more entries may be read as children. Nested definitions are read again
	// for each level around them, so without it a deep nest would take quadratic time.
	budget int
}

func newDWARFReader(data *dwarf.Data) *dwarfReader {
	r := &dwarfReader{data: data, scalarAlign: 16, firstCopy: map[dwarf.Offset]dwarf.Offset{}}
	r.Graph = newGraph(ctype.DWARF, r.fill)
	return r
}

func readDWARF(file *elffile.File, selection Selection) (*ctype.Set, error) {
	if file.Type == elf.ET_REL && file.Class == elf.ELFCLASS32 && file.Section(".rela.debug_info") != nil {
		return nil, errors.New("the relocations of this 32-bit object are not supported: link it first")
	}
	data, err := dwarf.Load(file)
	if err != nil {
		return nil, err
	}
	r := newDWARFReader(data)
	if file.Machine == elf.EM_386 {
		r.scalarAlign = 4
	}
	found := false
	definitions := map[definition]dwarf.Offset{}
	for _, unit := range data.Units {
		hasTypes, err := r.survey(unit, selection, definitions)
		if err != nil {
			return nil, err
		}
		found = found || hasTypes
	}
	if !found {
		return nil, dwarf.ErrAbsent
	}
	return r.read(r.roots, r.functions)
}

// definition tells apart the named structs and unions of a C program.
type definition struct {
	tag        std.Tag
	name       string
	size, line uint64
	members    string
}

// survey makes a node for each selected type of a unit. A large program repeats its headers' types
// in thousands of units, so only the first copy of each is kept.
func (r *dwarfReader) survey(unit *dwarf.Unit, selection Selection,
	definitions map[definition]dwarf.Offset) (hasTypes bool, err error) {
	const rereadsPerEntry = 32
	mayRepeat := false
	entries := unit.Reader()
	for e := entries.Next(); e != nil; e = entries.Next() {
		r.budget += rereadsPerEntry
		switch e.Tag {
		case std.TagCompileUnit:
			mayRepeat = len(r.data.Units) > 1 && isC(e)
		case std.TagSubprogram:
			if selection.Functions && !e.Has(std.AttrDeclaration) && !e.Has(std.AttrAbstractOrigin) {
				r.functions = append(r.functions, r.node(Key(e.Offset)))
			}
		case std.TagStructType, std.TagUnionType, std.TagClassType, std.TagEnumerationType, std.TagTypedef,
			std.TagBaseType:
			hasTypes = true
			name := e.String(std.AttrName)
			if mayRepeat && name != "" && (e.Tag == std.TagStructType || e.Tag == std.TagUnionType) {
				key, err := r.define(e, name)
				if err != nil {
					return false, err
				}
				if first, repeated := definitions[key]; repeated {
					r.firstCopy[e.Offset] = first
					continue
				}
				definitions[key] = e.Offset
			}
			if selection.wants(name) {
				r.roots = append(r.roots, r.node(Key(e.Offset)))
			}
		}
	}
	return hasTypes, entries.Err()
}

// isC rules out templates and generics, whose instances can differ in nothing but their members' types.
func isC(unit *dwarf.Entry) bool {
	const c89, c, c99, c11, c17 = 0x01, 0x02, 0x0c, 0x1d, 0x2c
	language := unit.Number(std.AttrLanguage)
	return language == c89 || language == c || language == c99 || language == c11 || language == c17
}

func (r *dwarfReader) define(e *dwarf.Entry, name string) (definition, error) {
	key := definition{tag: e.Tag, name: name, size: e.Number(std.AttrByteSize), line: e.Number(std.AttrDeclLine)}
	var members []byte
	err := r.children(e, func(child *dwarf.Entry) error {
		members = append(members, child.String(std.AttrName)...)
		members = append(members, 0, byte(child.Number(std.AttrDataMemberLoc)), byte(child.Number(std.AttrBitSize)),
			byte(child.Number(std.AttrDeclColumn)))
		return nil
	})
	key.members = string(members)
	return key, err
}

// children visits the entries directly below parent.
func (r *dwarfReader) children(parent *dwarf.Entry, visit func(*dwarf.Entry) error) error {
	if !parent.Children {
		return nil
	}
	entries := r.data.ReaderAt(parent.Offset)
	entries.Next()
	for depth := 1; depth > 0; {
		e := entries.Next()
		r.budget--
		if e == nil {
			break
		} else if r.budget < 0 {
			return fmt.Errorf("the entry at %#x is nested too deeply", e.Offset)
		}
		if depth == 1 && e.Tag != 0 {
			if err := visit(e); err != nil {
				return err
			}
		}
		if e.Tag == 0 {
			depth--
		} else if e.Children {
			depth++
		}
	}
	return entries.Err()
}

// typeOf returns the node for an entry's type attribute.
func (r *dwarfReader) typeOf(e *dwarf.Entry) (*ctype.Type, error) {
	offset, ok := e.Reference(std.AttrType)
	if !ok && e.Has(std.AttrType) && !r.forVariables {
		return nil, errElsewhere
	} else if ok && offset == 0 {
		return nil, ErrTypeAtZero
	}
	return r.node(Key(cmp.Or(r.firstCopy[offset], offset))), nil
}

// ErrTypeAtZero is for a reference to the start of .debug_info, which is no entry but would pass for void's [Key].
var ErrTypeAtZero = errors.New(".debug_info: no entry at 0x0")

var errElsewhere = errors.New(
	"types in type units or a supplementary file are not supported: build without -fdebug-types-section and dwz")

var (
	qualifiers = map[std.Tag]string{
		std.TagConstType: "const", std.TagVolatileType: "volatile", std.TagRestrictType: "restrict",
		std.TagAtomicType: "_Atomic",
	}
	pointers = map[std.Tag]string{std.TagPointerType: "*", std.TagReferenceType: "&", std.TagRvalueReferenceType: "&&"}
)

func pointerSize(e *dwarf.Entry) model.Bytes { return model.Bytes(e.Unit.AddressSize()) }

func (r *dwarfReader) fill(offset Key, t *ctype.Type) error {
	e, err := r.data.EntryAt(dwarf.Offset(offset))
	if err != nil {
		return err
	}
	if e.Has(std.AttrSignature) && !r.forVariables {
		return errElsewhere
	}
	t.Name, t.Size = e.String(std.AttrName), model.Bytes(e.Number(std.AttrByteSize))
	t.ForcedAlign = model.Bytes(e.Number(std.AttrAlignment))
	if r.forVariables && e.Unit.IsRust {
		t.Label = t.Name // Rust names its pointers too, and writes no keyword before a name.
	}
	switch e.Tag {
	case std.TagBaseType:
		r.fillBase(e, t)
		return nil
	case std.TagUnspecifiedType:
		t.Kind, t.Size = ctype.Base, pointerSize(e)
		return nil
	case std.TagPtrToMemberType:
		return r.fillMemberPointer(e, t)
	case std.TagStructType, std.TagClassType, std.TagUnionType:
		t.Kind, t.Incomplete = structOrUnion(e.Tag == std.TagUnionType), e.Has(std.AttrDeclaration)
		return r.fillMembers(e, t)
	case std.TagEnumerationType:
		return r.fillEnum(e, t)
	}
	t.Target, err = r.typeOf(e)
	if err != nil {
		return err
	}
	switch {
	case e.Tag == std.TagTypedef:
		t.Kind = ctype.Typedef
	case e.Tag == std.TagArrayType:
		return r.fillArray(e, t)
	case e.Tag == std.TagSubroutineType, e.Tag == std.TagSubprogram:
		return r.fillFunction(e, t)
	case qualifiers[e.Tag] != "":
		t.Kind, t.Name = ctype.Qualifier, qualifiers[e.Tag]
	case pointers[e.Tag] != "":
		t.Kind, t.Name, t.Size = ctype.Pointer, pointers[e.Tag], pointerSize(e)
	default:
		return fmt.Errorf("the entry at %#x is used as a type, but has the tag %#x", offset, uint32(e.Tag))
	}
	return nil
}
