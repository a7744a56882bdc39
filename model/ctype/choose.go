package ctype

import (
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// typeName is a name as a user gives it. Its kind is empty where any will do.
type typeName struct {
	kind Kind
	name string
}

func parseName(text string) typeName {
	keyword, rest, _ := strings.Cut(text, " ")
	if kind := Kind(keyword); rest != "" && (kind == Struct || kind == Union || kind == Enum) {
		return typeName{kind, rest}
	}
	return typeName{name: text}
}

// BareName returns a name of a [Query] without its keyword.
func BareName(name string) string { return parseName(name).name }

func (n typeName) matches(t *Type) bool {
	return t.Name == n.name && t.Name != "" && t.Kind != Pointer && t.Kind != Qualifier &&
		(n.kind == "" || n.kind == t.Kind)
}

// choose returns the types that a query is about, each definition once.
func (s *Set) choose(query Query) ([]*Type, error) {
	var candidates []*Type
	if len(query.Names) > 0 {
		var err error
		candidates, err = s.named(query.Names)
		if err != nil {
			return nil, err
		}
	} else {
		for _, t := range s.types {
			// A variable's struct often has no name but its typedef's.
			if t.Name != "" && t.hasBody() && t.HasMembers() ||
				query.OnStack != nil && t.Kind == Typedef && defined(t).HasMembers() {
				candidates = append(candidates, t)
			}
		}
	}
	var onStack map[*Type]bool
	if query.OnStack != nil {
		onStack = s.onStack(query.OnStack)
	}
	seen := map[uint64]bool{}
	return slices.DeleteFunc(candidates, func(t *Type) bool {
		if !strings.HasPrefix(t.Name, query.Prefix) || query.Unions && t.Underlying().Kind != Union ||
			onStack != nil && !onStack[t] {
			return true
		}
		key := fingerprint(t)
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), nil
}

func (s *Set) named(names []string) ([]*Type, error) {
	byName := map[string][]*Type{}
	for _, name := range names {
		byName[BareName(name)] = nil
	}
	for _, t := range s.types {
		// "typedef struct flow flow" says nothing that its struct does not.
		isAlias := t.Kind == Typedef && t.Target.hasBody() && t.Target.Name == t.Name
		if found, wanted := byName[t.Name]; wanted && (t.hasBody() || t.Kind == Typedef && !isAlias) {
			byName[t.Name] = append(found, t)
		}
	}
	var types []*Type
	var missing []string
	for _, text := range names {
		name, before := parseName(text), len(types)
		for _, t := range byName[name.name] {
			if name.matches(t) {
				types = append(types, t)
			}
		}
		if len(types) == before {
			missing = append(missing, text)
		}
	}
	if missing != nil {
		return nil, notFound(missing...)
	}
	return types, nil
}

// heldByValue finds the name in an occupant's type, and does not match a pointer.
var heldByValue = regexp.MustCompile(`^(?:(?:const|volatile|_Atomic) )*(.*?) ?(?:\[\d*\])*$`)

// onStack returns the types of the object's occupants, and all that those hold by value.
func (s *Set) onStack(object *model.Object) map[*Type]bool {
	// The size tells apart the types that different scopes give one name. Zero stands for any.
	type key struct {
		title string
		size  model.Bytes
	}
	wanted := map[key]bool{}
	for i := range object.Functions {
		for _, slot := range object.Functions[i].Slots {
			for _, occupant := range slot.Occupants {
				var size model.Bytes
				if layout := object.Layout(occupant.Layout); layout != nil {
					size = layout.Size
					wanted[key{layout.Name, size}] = true
				}
				if match := heldByValue.FindStringSubmatch(occupant.Type); match != nil {
					wanted[key{match[1], size}] = true
				}
			}
		}
	}
	held := map[*Type]bool{}
	var hold func(*Type)
	hold = func(t *Type) {
		if held[t] || t.Kind == Pointer || t.Kind == Function {
			return
		}
		held[t] = true
		if t.Target != nil {
			hold(t.Target)
		}
		for i := range t.Members {
			hold(t.Members[i].Type)
		}
	}
	for _, t := range s.types {
		if t.Name == "" {
			continue
		}
		element := t.Underlying()
		for element.Kind == Array {
			element = element.Target.Underlying()
		}
		// C++ and Rust spell a struct without its keyword.
		for _, title := range []string{t.Title(), t.Name} {
			if wanted[key{title, element.Size}] || title == t.Title() && wanted[key{title, 0}] {
				hold(t)
			}
		}
	}
	return held
}
