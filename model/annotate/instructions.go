package annotate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/assembly"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/place"
)

// Instruction is one instruction with what it does to the frame.
type Instruction struct {
	// Instruction counts from the start of the function.
	Instruction model.InstructionIndex `json:"instruction"`
	// Code is spelled as in the verifier's log.
	Code string `json:"code"`
	model.Position
	// Text is the line at Position.
	Text     string      `json:"text,omitempty"`
	Live     model.Bytes `json:"live"`
	Accesses []Access    `json:"accesses,omitempty"`
}

// Access is a use of the frame.
type Access struct {
	Use model.Use `json:"use"`
	// Offset leaves out an index.
	Offset model.Offset `json:"offset"`
	// Size is 0 where the address or the length varies.
	Size model.Bytes `json:"size,omitempty"`
	// Argument is the register in which a call is given the address, or 0.
	Argument int `json:"argument,omitempty"`
	// What is a variable with its member, or "spill" and what that holds.
	What string `json:"what"`
}

func instructions(object *model.Object, code []model.Instruction, texts *texts) []Instruction {
	all := []Instruction{}
	for at := range model.InstructionIndex(len(code)) {
		source := &code[at]
		insn := Instruction{
			Instruction: at, Code: assembly.Text(code, at), Position: source.Position, Live: source.Live,
		}
		if insn.Code == "" {
			continue
		}
		insn.Text = strings.TrimSpace(texts.line(source.File, source.Line))
		for i := range source.Accesses {
			a := &source.Accesses[i]
			access := Access{Use: a.Use, Offset: a.Anchor, Argument: a.Argument, What: accessed(object, a)}
			if !a.Inexact && a.Use != model.UseAddress {
				access.Size = model.Bytes(a.End - a.Start)
			}
			insn.Accesses = append(insn.Accesses, access)
		}
		all = append(all, insn)
	}
	return all
}

// brief names an occupant where its line is at hand.
func brief(o *model.Occupant) string {
	switch {
	case o.Kind == model.KindSpill && o.Spill != nil && o.Spill.Value != "":
		return "spill " + o.Spill.Value
	case o.Kind == model.KindSpill:
		return strings.TrimSpace("spill " + o.Name)
	case o.Title() != "":
		return o.Title()
	case o.SizeBound != "":
		return fmt.Sprintf("temporary of %s %d bytes", strings.ReplaceAll(string(o.SizeBound), "-", " "), o.Size)
	}
	return fmt.Sprintf("%d-byte temporary", o.Size)
}

func accessed(object *model.Object, a *model.Access) string {
	const maxNames = 3
	var names []string
	for _, o := range a.Occupants {
		names = lists.AppendNew(names, partOf(object, o, a))
	}
	switch {
	case len(names) == 0:
		return place.Address(a.Anchor)
	case len(names) > maxNames:
		names = append(names[:maxNames], "…")
	}
	return strings.Join(names, " or ")
}

// partOf names the part of an occupant that an access is to.
func partOf(object *model.Object, o *model.Occupant, a *model.Access) string {
	into, bytes := a.Anchor-o.Offset, model.Extent{Offset: a.Anchor, Size: model.Bytes(a.End - a.Start)}
	isPointer := a.Use == model.UseAddress || a.Inexact
	if isPointer {
		bytes.Size = 1
	}
	if o.Kind == model.KindSpill || into == 0 && (isPointer || bytes.Size >= o.Size) {
		return brief(o)
	}
	places := place.In(object, o, bytes)
	places = slices.DeleteFunc(places, func(p place.Place) bool { return p.Hole && len(places) > 1 })
	switch {
	case o.Title() == "" || len(places) == 0 || places[0].Path == "":
		return fmt.Sprintf("%s, byte %d", brief(o), into)
	case places[0].Hole:
		return place.Words(places)
	case len(places) > 1:
		return places[0].Name() + " to " + places[len(places)-1].Name()
	}
	return places[0].Name()
}
