package debuginfo

import (
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/dwarf"
	"github.com/bpfstack/bpfstack/collect/internal/typeinfo"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// Type is the type of something on the stack.
type Type struct {
	// Name is the type as C spells it.
	Name        string
	Size, Align model.Bytes
	Volatile    bool
	// HoldsPointer says that the type is a pointer or has one at any depth.
	HoldsPointer bool
	// Layout is set for a struct or union, or an array of them.
	Layout *Layout
}

// TypeID is the entry of a type, or 0 for void.
type TypeID = typeinfo.Key

// typeTable sums up the types of a graph, each once. It is safe for concurrent use.
type typeTable struct {
	lock  sync.Mutex
	graph *typeinfo.Graph
	home  homeFinder
	types map[*ctype.Type]*Type
}

// homeFinder returns where a struct or union is declared, and whether it is the kernel's.
type homeFinder func(*ctype.Type) (position model.Position, isKernel bool)

func newTypeTable(graph *typeinfo.Graph, home homeFinder) *typeTable {
	return &typeTable{graph: graph, home: home, types: map[*ctype.Type]*Type{}}
}

func newDWARFTable(data *dwarf.Data) *typeTable {
	graph := typeinfo.OfVariables(data)
	return newTypeTable(graph, func(t *ctype.Type) (model.Position, bool) {
		entry, err := data.EntryAt(dwarf.Offset(graph.KeyOf(t)))
		if err != nil {
			return model.Position{}, false // The graph has made this type up.
		}
		position := declaredAt(entry)
		return position, isKernelHeader(position.File)
	})
}

// maxTypeName cuts the spelling of a type short.
const maxTypeName = 512

func (t *typeTable) of(id TypeID) (*Type, error) {
	t.lock.Lock()
	defer t.lock.Unlock()
	source, err := t.graph.Read(id)
	if err != nil {
		return nil, err
	}
	return t.convert(source)
}

// convert recurses freely, since the graph has bounded how deeply types hold each other.
func (t *typeTable) convert(source *ctype.Type) (*Type, error) {
	if known := t.types[source]; known != nil {
		return known, nil
	}
	name, err := t.graph.Spell(source)
	if err != nil {
		return nil, err
	}
	result := &Type{
		Name: name[:min(len(name), maxTypeName)], Size: min(source.Size, MaxOffset),
		Align:        min(source.Align, MaxOffset),
		HoldsPointer: source.Kind == ctype.Pointer,
	}
	switch source.Kind {
	case ctype.Struct, ctype.Union:
		err = t.addLayout(source, result)
	case ctype.Typedef, ctype.Qualifier, ctype.Array:
		err = t.addTarget(source, result)
	default:
	}
	if err != nil {
		return nil, err
	}
	t.types[source] = result
	return result, nil
}

// addTarget completes a typedef, a qualifier or an array.
func (t *typeTable) addTarget(source *ctype.Type, result *Type) error {
	inner, err := t.convert(source.Target)
	if err != nil {
		return err
	}
	result.Layout, result.HoldsPointer = inner.Layout, inner.HoldsPointer
	result.Volatile = inner.Volatile || source.Kind == ctype.Qualifier && source.Name == "volatile"
	if source.Kind == ctype.Typedef && inner.Layout != nil && inner.Layout.unnamed && inner.Size == inner.Layout.Size {
		named := *inner.Layout
		named.Name, named.unnamed = result.Name, false
		result.Layout = &named
	}
	return nil
}
