// Package typeinfo reads the types in BTF and DWARF into the neutral type model.
package typeinfo

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model/ctype"
)

// Selection says which types to read. Those that their layouts need are read with them.
type Selection struct {
	// Names, unless empty, leaves out the types that have none of them.
	Names map[string]bool
	// Functions also reads the type of every function.
	Functions bool
}

func (s Selection) wants(name string) bool {
	return name != "" && (len(s.Names) == 0 || s.Names[name])
}

// Key is the offset of a type's entry in DWARF, or its ID in BTF. That of void is 0.
type Key uint64

// need says how much of a type is wanted.
type need int

const (
	// spelling ends at each type that has a name.
	spelling need = iota + 1
	// layout is all that the type holds by value.
	layout
)

// Graph reads the types of one file as they are asked for. It goes through a pointer only to spell the target,
// because one pointer to a kernel struct leads to thousands of types. It is not safe for concurrent use.
type Graph struct {
	source ctype.Source
	// fill reads one entry. The types that it refers to are nodes, which stay blank until they are needed.
	fill  func(Key, *ctype.Type) error
	nodes map[Key]*ctype.Type
	keys  map[*ctype.Type]Key
	met   map[*ctype.Type]need
	// unfilled holds what [Graph.fill] found wrong with a type.
	unfilled map[*ctype.Type]error
	// failures holds the types that made the graph start again, and firstFailure what was wrong with the first.
	failures     map[Key]error
	firstFailure error
}

func newGraph(source ctype.Source, fill func(Key, *ctype.Type) error) *Graph {
	g := &Graph{source: source, fill: fill, failures: map[Key]error{}}
	g.start()
	return g
}

func (g *Graph) start() {
	g.nodes = map[Key]*ctype.Type{0: {Kind: ctype.Base, Name: "void"}}
	g.keys, g.met, g.unfilled = map[*ctype.Type]Key{}, map[*ctype.Type]need{}, map[*ctype.Type]error{}
}

func (g *Graph) node(key Key) *ctype.Type {
	t := g.nodes[key]
	if t == nil {
		t = &ctype.Type{}
		g.nodes[key], g.keys[t] = t, key
	}
	return t
}

// KeyOf returns 0 for what has no entry: void, the inner dimensions of an array, and the variants of a Rust enum.
func (g *Graph) KeyOf(t *ctype.Type) Key { return g.keys[t] }

// Read returns a type with the sizes and members of all that it holds by value.
func (g *Graph) Read(key Key) (*ctype.Type, error) {
	// maxFailures bounds how often damaged types are read again.
	const maxFailures = 16
	if err := g.failures[key]; err != nil {
		return nil, err
	} else if len(g.failures) >= maxFailures {
		return nil, g.firstFailure
	}
	t := g.node(key)
	if _, err := g.read([]*ctype.Type{t}, nil); err != nil {
		g.failures[key], g.firstFailure = err, cmp.Or(g.firstFailure, err)
		g.start() // Some types are only half read.
		return nil, err
	}
	return t, nil
}

// read fills in the roots, the types of functions and what those need. It returns all that it has laid out, the
// roots first. It has a queue, so neither a cycle nor a long chain needs recursion.
func (g *Graph) read(roots, functions []*ctype.Type) (*ctype.Set, error) {
	type step struct {
		t      *ctype.Type
		wanted need
	}
	var queue []step
	ask := func(t *ctype.Type, wanted need) {
		if t != nil && g.met[t] < wanted {
			queue = append(queue, step{t, wanted})
		}
	}
	for _, t := range slices.Concat(roots, functions) {
		ask(t, layout)
	}
	var laidOut []*ctype.Type
	for ; len(queue) > 0; queue = queue[1:] {
		t, wanted := queue[0].t, queue[0].wanted
		if g.met[t] >= wanted {
			continue
		}
		if isBlank := t.Kind == ""; isBlank {
			if err := g.fill(g.keys[t], t); err != nil {
				g.unfilled[t] = err
			}
		}
		// Damage among the members of a struct does not change its spelling.
		if err := g.unfilled[t]; err != nil && (wanted == layout || !t.HasMembers() || t.Name == "") {
			return nil, err
		}
		if t.HasMembers() && t.Name == "" {
			wanted = layout // A declaration shows its members in place.
		}
		g.met[t] = wanted
		if wanted == layout {
			laidOut = append(laidOut, t)
		} else if t.IsNamed() {
			continue
		}
		if t.Kind == ctype.Pointer || t.Kind == ctype.Function {
			wanted = spelling
		}
		ask(t.Target, wanted)
		for _, parameter := range t.Parameters {
			ask(parameter, wanted)
		}
		for _, member := range t.Members {
			ask(member.Type, wanted)
		}
	}
	return ctype.NewSet(g.source, laidOut, functions)
}

// maxSpelledTypes bounds the pointers, arrays, qualifiers and parameters in one spelling.
const maxSpelledTypes = 256

// Spell returns a type from [Graph.Read], or a part of it, as a cast would write it.
func (g *Graph) Spell(t *ctype.Type) (string, error) {
	if budget := maxSpelledTypes; !fits(t, &budget) {
		section := map[ctype.Source]string{ctype.BTF: ".BTF", ctype.DWARF: ".debug_info"}[g.source]
		return "", fmt.Errorf("%s: a type nests more than %d deep, or in a cycle", section, maxSpelledTypes)
	}
	return t.Spelling(), nil
}

// fits takes the parts of a spelling off a budget, and reports whether that was enough.
func fits(t *ctype.Type, budget *int) bool {
	*budget--
	if *budget < 0 || t.Target != nil && !t.IsNamed() && !fits(t.Target, budget) {
		return false
	}
	for _, parameter := range t.Parameters {
		if !fits(parameter, budget) {
			return false
		}
	}
	return true
}

func structOrUnion(isUnion bool) ctype.Kind {
	if isUnion {
		return ctype.Union
	}
	return ctype.Struct
}
