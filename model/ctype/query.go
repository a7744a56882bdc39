package ctype

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Question is what a [Query] asks.
type Question string

// The questions. All but the first are answered with structs and unions that have a name.
const (
	// Layouts asks for definitions.
	Layouts Question = "layouts"
	// Sizes asks for each one's size and number of holes.
	Sizes Question = "sizes"
	// MemberCounts asks for each one's number of members.
	MemberCounts Question = "nr_members"
	// MethodCounts asks how many parameters of functions point to each struct.
	MethodCounts Question = "nr_methods"
	// Containers asks which have a member of the subject's type.
	Containers Question = "contains"
	// PointersTo asks which members point to the subject.
	PointersTo Question = "find_pointers_to"
)

// Query is a question and the types that it is asked of.
type Query struct {
	Question Question
	// Subject is the name that [Containers] and [PointersTo] look for.
	Subject string
	// Names are the types to ask about. Without any, they are all the structs and unions that have
	// a name. A name may start with its keyword, as in "struct flow".
	Names []string
	// Prefix keeps the types whose name starts with it, and Unions keeps the unions.
	Prefix string
	Unions bool
	// OnStack, unless nil, keeps the types that occupy stack in that object.
	OnStack *model.Object
	// Expand spells out nested types in layouts, and Reorder puts members in a packed order.
	Expand, Reorder bool
}

// Answer is the result of a [Query].
type Answer struct {
	Query
	Source  Source
	Entries []Entry
}

// Entry is one type of an [Answer], or one member for [PointersTo].
type Entry struct {
	// Type is reordered already, if that was asked, and Saved says how much smaller that made it.
	Type  *Type
	Saved model.Bytes
	// Count is the number of holes, members or parameters that the question asks for.
	Count int
	// Member is the name of the pointer, for [PointersTo].
	Member string
}

// Defined returns the type whose body a layout of the entry shows: the entry's own, or that of the
// unnamed struct, union or enum to which a typedef gives its name. With expand, it may have a name.
func (e *Entry) Defined(expand bool) *Type {
	if underlying := e.Type.Underlying(); expand && underlying.hasBody() {
		return underlying
	}
	return defined(e.Type)
}

func defined(t *Type) *Type {
	if t.Kind == Typedef && t.Target.Name == "" && t.Target.hasBody() {
		return t.Target
	}
	return t
}

func notFound(names ...string) error {
	return errors.New("no type is defined with the name " + strings.Trim(fmt.Sprintf("%q", names), "[]"))
}

// Ask answers the query. A name that no type has is an error.
func (s *Set) Ask(query Query) (*Answer, error) {
	types, err := s.choose(query)
	if err != nil {
		return nil, err
	}
	answer := &Answer{Query: query, Source: s.source}
	switch query.Question {
	case Layouts:
		answer.Entries, err = layouts(types, query)
	case Sizes:
		answer.Entries = counted(types, func(t *Type) int { return t.Summary().Holes })
	case MemberCounts:
		answer.Entries = counted(types, func(t *Type) int { return len(t.Members) })
	case MethodCounts:
		answer.Entries = s.methodCounts(types)
	case Containers, PointersTo:
		answer.Entries, err = s.users(types, query)
	default:
		err = fmt.Errorf("unknown question %q", query.Question)
	}
	if err != nil {
		return nil, err
	}
	return answer, nil
}

func layouts(types []*Type, query Query) ([]Entry, error) {
	var entries []Entry
	var total int64
	weights := scale{}
	for _, t := range types {
		w, err := weights.weigh(t, query.Expand, true, 1)
		total += w.bytes
		if err == nil && total > maxText {
			err = errTooLong
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", describe(t), err)
		}
		entry := Entry{Type: t}
		if query.Reorder {
			shown := entry.Defined(query.Expand)
			entry.Type = shown.reordered()
			if entry.Type == shown {
				entry.Type = t
			} else if shown != t {
				entry.Type = &Type{
					Kind: Typedef, Name: t.Name, Target: entry.Type, Size: entry.Type.Size, Align: t.Align,
				}
			}
			entry.Saved = t.Size - entry.Type.Size
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func counted(types []*Type, count func(*Type) int) []Entry {
	var entries []Entry
	for _, t := range types {
		entries = append(entries, Entry{Type: t, Count: count(t.Underlying())})
	}
	return entries
}

// methodCounts lists the types in the order in which functions first take a pointer to them.
func (s *Set) methodCounts(types []*Type) []Entry {
	chosen := map[uint64]*Type{}
	// A unit that only declares a struct means the first one of that name.
	byName := map[string]*Type{}
	for _, t := range slices.Backward(types) {
		chosen[fingerprint(t)], byName[t.Title()] = t, t
	}
	var entries []Entry
	position := map[*Type]int{}
	meaning := map[*Type]*Type{}
	for _, function := range s.functions {
		for _, parameter := range function.Parameters {
			target := parameter.Target
			if parameter.Kind != Pointer || target.Kind != Struct {
				continue
			}
			if _, known := meaning[target]; !known {
				meaning[target] = chosen[fingerprint(target)]
				if target.Incomplete {
					meaning[target] = byName[target.Title()]
				}
			}
			t := meaning[target]
			if t == nil {
				continue
			}
			if _, listed := position[t]; !listed {
				position[t], entries = len(entries), append(entries, Entry{Type: t})
			}
			entries[position[t]].Count++
		}
	}
	return entries
}

func (s *Set) users(types []*Type, query Query) ([]Entry, error) {
	subject := parseName(query.Subject)
	if query.Subject != "void" && !slices.ContainsFunc(s.types, subject.matches) {
		return nil, notFound(query.Subject)
	}
	var entries []Entry
	for _, t := range types {
		for _, m := range t.Underlying().Members {
			if query.Question == Containers && subject.matches(m.Type) {
				entries = append(entries, Entry{Type: t})
				break
			}
			if query.Question == PointersTo && m.Type.Kind == Pointer && subject.matches(m.Type.Target) {
				entries = append(entries, Entry{Type: t, Member: m.Name})
			}
		}
	}
	return entries, nil
}

var fingerprintSeed = maphash.MakeSeed()

// fingerprint is the same for the copies of one definition that several compilation units hold.
func fingerprint(t *Type) uint64 {
	type shape struct {
		kind        Kind
		name        string
		first, next int64
	}
	var hash maphash.Hash
	hash.SetSeed(fingerprintSeed)
	for _, part := range []*Type{t, t.Underlying()} {
		maphash.WriteComparable(&hash, shape{part.Kind, part.Name, int64(part.Size), part.Count})
	}
	for _, m := range defined(t).Members {
		maphash.WriteComparable(&hash, shape{m.Type.Kind, m.Name, int64(m.Start), int64(m.end())})
		maphash.WriteComparable(&hash, m.Type.Name)
	}
	for _, e := range defined(t).Enumerators {
		maphash.WriteComparable(&hash, e)
	}
	return hash.Sum64()
}
