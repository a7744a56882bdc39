// Package listing writes the listings that people know from stackwhere.
package listing

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/render"
	"github.com/bpfstack/bpfstack/exporters/internal/table"
	"github.com/bpfstack/bpfstack/exporters/internal/words"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// Listing writes the listings that people know from stackwhere, in its shapes but with true offsets.
type Listing struct {
	JSON bool
	// CallStack adds the chain of inlined calls to text. JSON always has it.
	CallStack bool
}

type listedFunction struct {
	Name       string      `json:"name"`
	StackUsage model.Bytes `json:"stack_usage"`
	LowerBound bool        `json:"lower_bound,omitempty"`
}

type listedOccupant struct {
	// Offset is the distance below R10.
	Offset    model.Offset `json:"offset"`
	Name      string       `json:"name"`
	ByteSize  model.Bytes  `json:"byte_size"`
	Position  string       `json:"file_line_col"`
	CallStack []listedCall `json:"callstack"`
}

type listedCall struct {
	Name     string `json:"name"`
	Position string `json:"file_line_col"`
}

// Collection writes the frame of every function, largest first.
func (l Listing) Collection(w io.Writer, object *model.Object) error {
	functions := []listedFunction{}
	for _, f := range object.Functions {
		functions = append(functions, listedFunction{f.Label(), f.LeastFrame(), f.Unbounded()})
	}
	slices.SortStableFunc(functions, func(a, b listedFunction) int {
		return cmp.Or(cmp.Compare(b.StackUsage, a.StackUsage), cmp.Compare(a.Name, b.Name))
	})
	if l.JSON {
		return render.JSON(w, functions)
	}
	var text strings.Builder
	for _, function := range functions {
		fmt.Fprintf(&text, "%3d bytes - %s", function.StackUsage, table.Printable(function.Name))
		if function.LowerBound {
			text.WriteString(" (lower bound)")
		}
		text.WriteByte('\n')
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// Function writes what a function's frame holds, in groups by rising distance from R10.
func (l Listing) Function(w io.Writer, function *model.Function) error {
	groups := listOccupants(function)
	if l.JSON {
		return render.JSON(w, groups)
	}
	var text strings.Builder
	for _, group := range groups {
		fmt.Fprintf(&text, "%s:\n", words.SlotAddress(model.BaseR10, -group[0].Offset))
		seen := map[string]bool{}
		for _, occupant := range group {
			if entry := l.entry(occupant); !seen[entry] {
				seen[entry] = true
				text.WriteString(entry)
			}
		}
	}
	if len(groups) == 0 {
		fmt.Fprintf(&text, "%s has nothing on its stack.\n", table.Printable(function.Label()))
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (l Listing) entry(occupant listedOccupant) string {
	located := func(name, position string) string { return table.Printable(name+" @ "+cmp.Or(position, "?")) + "\n" }
	entry := fmt.Sprintf("  %d - %s", occupant.ByteSize, located(occupant.Name, occupant.Position))
	if l.CallStack {
		for _, call := range occupant.CallStack {
			entry += "    " + located(call.Name, call.Position)
		}
	}
	return entry
}

func listOccupants(function *model.Function) [][]listedOccupant {
	var all []listedOccupant
	for _, slot := range function.Slots {
		occupants := slot.Occupants
		if len(occupants) == 0 && slot.Kind != model.KindPadding {
			occupants = []model.Occupant{{Kind: slot.Kind, Offset: slot.Offset, Size: slot.Size}}
		}
		for _, o := range occupants {
			var calls []listedCall
			for _, call := range slices.Backward(o.Inlined) {
				calls = append(calls, listedCall{call.Function, words.FileLine(call.Position)})
			}
			calls = append(calls, listedCall{function.Label(), words.FileLine(function.Position)})
			all = append(all, listedOccupant{-o.Offset, o.Label(), o.Size, words.FileLine(o.Position), calls})
		}
	}
	slices.SortStableFunc(all, func(a, b listedOccupant) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(b.ByteSize, a.ByteSize), cmp.Compare(a.Name, b.Name))
	})
	byOffset := lists.Group(all, func(o listedOccupant) model.Offset { return o.Offset })
	return append([][]listedOccupant{}, byOffset...)
}
