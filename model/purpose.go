package model

import (
	"fmt"
	"strings"
)

// Purpose is what a temporary is for, where the call that is given all of it tells. The zero value is none.
type Purpose struct {
	Role PurposeRole `json:"role"`
	// Of is the map, or for an argument the function.
	Of string `json:"of"`
	// Parameter is the function's own name for an argument, or else its number.
	Parameter string `json:"parameter,omitempty"`
}

// PurposeRole is how a call takes a temporary.
type PurposeRole string

// The roles.
const (
	PurposeKey   PurposeRole = "key"
	PurposeValue PurposeRole = "value"
	// PurposeRecord is sent through a ring buffer or a perf buffer.
	PurposeRecord   PurposeRole = "record"
	PurposeArgument PurposeRole = "argument"
)

// String words the purpose as a name, such as "the value for map flows". It is empty for none.
func (p Purpose) String() string {
	if p.Role == "" {
		return ""
	}
	return "the " + p.Noun()
}

// Noun is that name without its article.
func (p Purpose) Noun() string {
	if p.Role == PurposeArgument {
		return fmt.Sprintf("argument %s for %s", p.Parameter, p.Of)
	}
	return fmt.Sprintf("%s for map %s", p.Role, p.Of)
}

// Title returns what a sentence calls the occupant: its name, or else its purpose, or "".
func (o *Occupant) Title() string {
	if o.Name != "" {
		return o.Name
	}
	return o.Purpose.String()
}

// TypedPurpose returns the purpose with any type, as in "the value for map flows, a struct flow_metrics".
func (o *Occupant) TypedPurpose() string {
	switch {
	case o.Type == "" || o.Purpose.Role == "":
		return o.Purpose.String()
	case strings.ContainsAny(o.Type[:1], "aeio"), strings.HasPrefix(o.Type, "unsigned"):
		return o.Purpose.String() + ", an " + o.Type
	}
	return o.Purpose.String() + ", a " + o.Type
}
