package ctype

import (
	"fmt"
	"strconv"
	"strings"
)

// Declaration is a type taken apart as C writes it: Qualifiers, Core, Pointers, Open, the name, Close.
type Declaration struct {
	// Typedefs are the typedefs that were looked through, outermost first.
	Typedefs []string
	// Qualifiers go before Core and end in a space.
	Qualifiers string
	// Core is the type that is left when pointers, arrays and functions are taken off.
	Core *Type
	// Pointers follows Core and starts with a space. Open and Close go directly around the name.
	Pointers, Open, Close string
	// Indirect says that the declared object holds no Core, only a way to reach one.
	Indirect bool
}

// Declare takes t apart. With expand, it looks through the typedefs that are held by value.
// It is meant for the types of an [Answer], which are known to have a spelling of bounded length.
func (t *Type) Declare(expand bool) Declaration {
	var d Declaration
	// pending holds qualifiers until it is known whether they are a pointer's or the core's.
	var pending string
	for ; ; t = t.Target {
		switch {
		case t.Kind == Typedef && expand && !d.Indirect:
			d.Typedefs = append(d.Typedefs, t.Name)
		case t.IsNamed() || t.Target == nil:
			d.Qualifiers, d.Core = pending, t
			return d
		case t.Kind == Qualifier:
			if !strings.Contains(pending, t.Name) {
				pending += t.Name + " "
			}
		case t.Kind == Pointer:
			d.Pointers = strings.TrimRight(" "+t.Name+" "+pending, " ") + d.Pointers
			d.Indirect, pending = true, ""
		case t.Kind == Array:
			d.bracket()
			d.Close += "[" + strconv.FormatInt(t.Count, 10) + "]"
		case t.Kind == Function:
			d.bracket()
			d.Close += "(" + t.parameterList() + ")"
			d.Indirect, pending = true, ""
		}
	}
}

// bracket binds the pointers so far to the name, since what follows binds more tightly than they do.
func (d *Declaration) bracket() {
	if d.Pointers == "" {
		return
	}
	pointers := strings.ReplaceAll(d.Pointers[1:], "* ", "*")
	if !strings.HasSuffix(pointers, "*") {
		pointers += " "
	}
	d.Pointers, d.Open, d.Close = "", "("+pointers+d.Open, d.Close+")"
}

func (t *Type) parameterList() string {
	var list []string
	for _, parameter := range t.Parameters {
		list = append(list, parameter.Spelling())
	}
	if t.Variadic {
		list = append(list, "...")
	}
	if len(list) == 0 {
		return "void"
	}
	return strings.Join(list, ", ")
}

// Specifier returns the core's name with its qualifiers and pointers.
func (d *Declaration) Specifier() string { return d.Qualifiers + d.Core.Title() + d.Pointers }

// Title returns the name of t with its keyword, such as "struct flow", "u32" or "union {...}".
func (t *Type) Title() string {
	switch {
	case t.Label != "":
		return t.Label
	case !t.HasMembers() && t.Kind != Enum:
		return t.Name
	case t.Name == "":
		return string(t.Kind) + " {...}"
	}
	return string(t.Kind) + " " + t.Name
}

// Spelling returns t as a cast would write it, with the limits of [Type.Declare].
func (t *Type) Spelling() string {
	d := t.Declare(false)
	if d.Open != "" {
		return d.Specifier() + " " + d.Open + d.Close
	}
	return d.Specifier() + d.Close
}

// ShowsBody reports whether a layout spells out the core's members or constants in place.
func (d *Declaration) ShowsBody(expand bool) bool {
	return d.Core.hasBody() && (d.Core.Name == "" || expand && !d.Indirect && d.Core.HasMembers())
}

// maxText bounds the estimated length of the layouts in one answer.
const maxText = 256 << 20

var errTooLong = fmt.Errorf("the layouts would take more than %d MiB to write out", maxText>>20)

// scale estimates the text of types without producing it, since a few can spell out to terabytes.
type scale map[scaleKey]weight

type scaleKey struct {
	t      *Type
	expand bool
}

type weight struct {
	bytes  int64
	height int
}

// weigh covers t where a declaration uses it. With open, it covers t's definition as well.
func (s scale) weigh(t *Type, expand, open bool, depth int) (weight, error) {
	const perNode, perLine = 8, 96
	total := weight{bytes: int64(len(t.Name)) + perNode}
	if t.IsNamed() && !expand && !open {
		return total, nil
	}
	known, ok := s[scaleKey{t, expand}]
	if depth+known.height > maxDepth {
		return total, errTooDeep
	} else if ok {
		return known, nil
	}
	var err error
	add := func(part *Type, extra int) {
		if err != nil {
			return
		}
		var w weight
		w, err = s.weigh(part, expand && t.Kind != Pointer && t.Kind != Function, false, depth+1)
		total = weight{total.bytes + w.bytes + int64(extra), max(total.height, w.height+1)}
		if total.bytes > maxText {
			err = errTooLong
		}
	}
	if t.Target != nil {
		add(t.Target, 0)
	}
	for _, parameter := range t.Parameters {
		add(parameter, 0)
	}
	for i := range t.Members {
		add(t.Members[i].Type, len(t.Members[i].Name)+perLine)
	}
	longest := 0
	for _, enumerator := range t.Enumerators {
		longest = max(longest, len(enumerator.Name))
	}
	total.bytes += int64(longest+perLine) * int64(len(t.Enumerators))
	s[scaleKey{t, expand}] = total
	return total, err
}
