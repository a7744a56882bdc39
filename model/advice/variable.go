package advice

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/lists"
)

// variable is an object in memory, with every copy that inlining and unrolling made of it,
// and every piece that the compiler broke it into.
type variable struct {
	// Occupant is the first of the largest copies.
	*model.Occupant
	declaration declaration
	// index is the place in [frame.variables].
	index  int
	copies []*model.Occupant
	places []place
	feeds  []model.Feed
	// format is set by [frame.formats], and static by [Adviser.makeStatic].
	format, static bool
}

// place is a slot that holds a variable in its first extent bytes.
type place struct {
	slot   slotIndex
	extent model.Bytes
}

// declaration tells the objects of the source apart.
type declaration struct {
	// owner is the function in whose source the object is.
	owner, name, typeName string
	position              model.Position
	// offset stands in for the name of an object that has none.
	offset model.Offset
}

func declarationOf(function *model.Function, o *model.Occupant) declaration {
	d := declaration{owner: string(function.ID), name: o.Name, typeName: o.Type, position: o.Position}
	if o.Name == "" {
		d.offset = o.Offset
	} else if len(o.Inlined) > 0 {
		d.owner = o.Inlined[len(o.Inlined)-1].Function
	}
	return d
}

// isStudied reports whether a change to an occupant's declaration could save anything. A library's is not the
// user's to change, unless it is returned. Two words whose address goes nowhere may be values that lost their
// registers, and less is worth a change only if it is printed.
func isStudied(o *model.Occupant) bool {
	switch {
	case o.Kind == model.KindSpill || o.Library != "":
		return isReturned(o)
	case o.Size < 2*word:
		return slices.ContainsFunc(o.Feeds, isPrinted) || isText(o)
	}
	return o.Size > 2*word || len(o.Feeds) > 0 || isText(o)
}

func (v *variable) addCopy(o *model.Occupant, at place) {
	v.copies = append(v.copies, o)
	if o.Size > v.Size {
		v.Occupant = o
	}
	if last := len(v.places) - 1; last >= 0 && v.places[last].slot == at.slot {
		v.places[last].extent = max(v.places[last].extent, at.extent)
	} else {
		v.places = append(v.places, at)
	}
	const mostFeeds = 64
	// A print in another function is not this one's to change.
	reached := lists.Filter(o.Reaches, func(feed model.Feed) bool { return !isPrinted(feed) })
	for _, feed := range slices.Concat(o.Feeds, reached) {
		if !slices.Contains(v.feeds, feed) && (len(v.feeds) < mostFeeds || !v.isUsedAs(roleOf(feed))) {
			v.feeds = append(v.feeds, feed)
		}
	}
}

// usedAs returns the first call that surely takes the variable in the given role.
func (v *variable) usedAs(roles ...helper.Role) (model.Feed, bool) {
	for _, feed := range v.feeds {
		if !feed.Uncertain && slices.Contains(roles, roleOf(feed)) {
			return feed, true
		}
	}
	return model.Feed{}, false
}

// isUsedAs reports whether some call may take the variable in one of the roles.
func (v *variable) isUsedAs(roles ...helper.Role) bool {
	return slices.ContainsFunc(v.feeds, func(feed model.Feed) bool { return slices.Contains(roles, roleOf(feed)) })
}

// isConstant reports whether nothing but constants is stored in the variable.
func (v *variable) isConstant() bool {
	return !slices.ContainsFunc(v.copies, func(o *model.Occupant) bool { return !o.Constant })
}

// isPrinted reports whether the variable is a print's array of values, or a format that no helper fills.
func (v *variable) isPrinted() bool {
	_, values := v.usedAs(helper.DebugValues, helper.OutputValues)
	return values || v.format
}

// isWhole reports whether the variable is in one piece, and so has the size of its type.
func (v *variable) isWhole() bool {
	return !slices.ContainsFunc(v.copies, func(o *model.Occupant) bool { return o.Size != v.Size })
}

// isVerifierObject reports whether a type is one that the verifier keeps track of by its place on the stack.
func isVerifierObject(typeName string) bool {
	return strings.HasPrefix(typeName, "struct bpf_dynptr") || strings.HasPrefix(typeName, "struct bpf_iter_")
}

// labelsOf names each variable, with its function where that tells it from the first.
func labelsOf(variables []*variable) []string {
	labels := make([]string, len(variables))
	for i, v := range variables {
		switch first := variables[0]; {
		case v.Name == "" && v.Title() != "" && slices.Contains(labels, v.Title()):
			labels[i] = fmt.Sprintf("%s of line %d", v.Title(), v.Line)
		case v.Name == "" && v.Title() != "":
			labels[i] = v.Title()
		case v.Name == "" && v.Line > 0:
			labels[i] = fmt.Sprintf("the unnamed object of line %d", v.Line)
		case v.Name == "":
			labels[i] = fmt.Sprintf("the unnamed object at R10%+d", v.Offset)
		case v.declaration.owner != first.declaration.owner:
			labels[i] = v.declaration.owner + "'s " + v.Name
		case i > 0 && slices.Contains(labels, v.Name):
			labels[i] = fmt.Sprintf("%s of line %d", v.Name, v.Line)
		default:
			labels[i] = v.Name
		}
	}
	return labels
}

func subjectOf(variables []*variable) string {
	labels := lists.Map(variables, (*variable).Label)
	return strings.Join(lists.FirstOfEach(labels, func(label string) string { return label }), ", ")
}
