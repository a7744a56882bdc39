package btfinfo

import (
	"cmp"
	"debug/elf"
	"maps"
	"slices"
	"strings"

	"github.com/cilium/ebpf/btf"
)

// Sharing is where a type is seen from outside the program. The lists are sorted.
type Sharing struct {
	Maps, Globals []string
	TrieKey       bool
}

// SharingByType covers each struct, union or typedef within a map's key or value or a global variable, by its name.
func (i *Info) SharingByType() map[string]Sharing {
	byType := map[string]Sharing{}
	for _, name := range slices.Sorted(maps.Keys(i.maps)) {
		m := i.maps[name]
		note := func(t btf.Type, isTrieKey bool) {
			visitHeld(t, func(held string) {
				s := byType[held]
				s.Maps, s.TrieKey = appendOnce(s.Maps, name), s.TrieKey || isTrieKey
				byType[held] = s
			})
		}
		note(m.Key, m.Type == lpmTrie)
		note(m.Value, false)
	}
	for _, global := range i.globals() {
		note := func(held string) {
			s := byType[held]
			s.Globals = appendOnce(s.Globals, global.Name)
			byType[held] = s
		}
		visitHeld(global.Type, note)
		// An unused pointer is how programs get the type of their events into generated bindings.
		visitHeld(pointee(global.Type), note)
	}
	return byType
}

// lpmTrie is BPF_MAP_TYPE_LPM_TRIE.
const lpmTrie = 11

// appendOnce adds to a sorted list a name that is not less than any in it.
func appendOnce(names []string, name string) []string {
	if len(names) > 0 && names[len(names)-1] == name {
		return names
	}
	return append(names, name)
}

// globals returns the variables of the data sections, by name.
func (i *Info) globals() []*btf.Var {
	if !i.Present() {
		return nil
	}
	var globals []*btf.Var
	for _, section := range i.dataSections() {
		for _, variable := range i.Variables(section) {
			if isShared(section, variable.Name) {
				globals = append(globals, variable)
			}
		}
	}
	slices.SortFunc(globals, func(a, b *btf.Var) int { return cmp.Compare(a.Name, b.Name) })
	return globals
}

// isShared is false for a function's own constants, such as format strings, which nothing outside the program sees.
func isShared(section, variable string) bool {
	return strings.HasPrefix(section, ".bss") || strings.HasPrefix(section, ".data") ||
		strings.HasPrefix(section, ".rodata") && !strings.Contains(variable, ".")
}

// dataSections returns those with a shared variable. That spares the decoding of hundreds of strings in the others.
func (i *Info) dataSections() []string {
	names := map[string]bool{}
	for n := range i.file.Symbols {
		symbol := &i.file.Symbols[n]
		if home := i.file.SectionOf(symbol); home != nil && elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT &&
			isShared(home.Name, symbol.Name) {
			names[home.Name] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// visitHeld names the types whose bytes are part of t.
func visitHeld(t btf.Type, visit func(name string)) {
	seen := map[btf.Type]bool{}
	for pending := []btf.Type{t}; len(pending) > 0; {
		t, pending = btf.QualifiedType(pending[len(pending)-1]), pending[:len(pending)-1]
		if _, isNumber := t.(*btf.Int); isNumber || seen[t] {
			continue
		}
		seen[t] = true
		var members []btf.Member
		switch t := t.(type) {
		case *btf.Typedef:
			visit(t.Name)
			pending = append(pending, t.Type)
		case *btf.Array:
			pending = append(pending, t.Type)
		case *btf.Struct:
			visit("struct " + t.Name)
			members = t.Members
		case *btf.Union:
			visit("union " + t.Name)
			members = t.Members
		}
		for _, member := range members {
			pending = append(pending, member.Type)
		}
	}
}
