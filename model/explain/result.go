package explain

import (
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/place"
)

// RuleOther stands for every refusal that is not one of the rules about stack.
const RuleOther model.Rule = "other"

// Result explains one refusal.
type Result struct {
	// Message is the kernel's.
	Message string `json:"message"`
	// Finding is the place that the log is about. If there are Candidates, it holds only what they all agree on.
	Finding
	// Candidates is empty unless the log fits several places.
	Candidates []Finding `json:"candidates"`
	// Notes say what else the log holds, and how to narrow the candidates.
	Notes []string `json:"notes"`
}

// Finding is a place that a refusal fits, with what is wrong there.
type Finding struct {
	// Object is empty where the finding is from the log alone.
	Object  string     `json:"object"`
	Program string     `json:"program"`
	Rule    model.Rule `json:"rule"`
	// Site is the refused instruction. For a rule about a chain it is the function that matters most.
	Site
	// Inlined holds the inlined calls that lead to the site, and Callers the calls that the log shows.
	// Both have the outermost first.
	Inlined []model.InlinedCall `json:"inlined,omitempty"`
	Callers []Site              `json:"callers,omitempty"`
	// Cause says what is wrong and what to change, or is empty where we know no more than the kernel says.
	Cause string `json:"cause"`
	// Compiler says that the message is a compiler's, and Command, if any, is what to run next.
	Compiler bool   `json:"compiler,omitempty"`
	Command  string `json:"command,omitempty"`
	// Quoted holds the last lines of source in a log that was read without its object.
	Quoted []Site `json:"quoted,omitempty"`
	// Occupants are what the refusal is about: the refused bytes, the largest parts of a chain's frames,
	// or for any other refusal those of Recent.
	Occupants []Occupant `json:"occupants"`
	// Recent holds the stack accesses of the last instructions, the most telling first.
	Recent []Use `json:"recent,omitempty"`

	// Kernel has the rules by which Chain is weighed and Plan is made.
	Kernel string      `json:"kernel,omitempty"`
	Chain  []Link      `json:"chain,omitempty"`
	Plan   *model.Plan `json:"plan,omitempty"`
}

// Site is a place in the code.
type Site struct {
	Function string `json:"function"`
	File     string `json:"file"`
	Line     int    `json:"line"`
	// Source is the text of the line, if the object quotes it.
	Source string `json:"source,omitempty"`
	// Instruction counts from the start of Function, and Assembly is its text. Both are set for one instruction only.
	Instruction *model.InstructionIndex `json:"instruction,omitempty"`
	Assembly    string                  `json:"assembly,omitempty"`
}

func siteIn(function *model.Function, at model.Position) Site {
	return Site{Function: function.Label(), File: at.File, Line: at.Line}
}

// Occupant is a variable, a spill or a temporary, or some of its bytes.
type Occupant struct {
	// Name is empty where the object gives none.
	Name string `json:"name"`
	// Member is the one that the bytes lie in, and HoleAfter the one that they follow as padding.
	Member    string     `json:"member,omitempty"`
	HoleAfter string     `json:"hole_after,omitempty"`
	Kind      model.Kind `json:"kind"`
	Type      string     `json:"type,omitempty"`
	// Label names the bytes for people.
	Label string `json:"label"`
	// Function has the frame in which Extent lies.
	Function string `json:"function"`
	model.Extent
	// Position is where a variable is declared, or where anything else is first written.
	model.Position
}

// Use is an instruction's access to an occupant.
type Use struct {
	Site
	Use      model.Use `json:"use"`
	Occupant Occupant  `json:"occupant"`
}

// Link is one function of a chain.
type Link struct {
	model.Step
	// Label names the function for people.
	Label string `json:"label"`
	// Position is the call's, and is empty for the first function.
	model.Position
}

func occupantOf(function *model.Function, p place.Place) Occupant {
	o := Occupant{Kind: model.KindUnknown, Label: label(p), Function: function.Label(), Extent: p.Extent}
	if held := p.Occupant; held != nil {
		o.Name, o.Kind, o.Type, o.Position = held.Name, held.Kind, held.Type, held.Position
	}
	if p.Hole {
		o.HoleAfter = p.Member()
		return o
	}
	// Which element it is shows in the label and the offset.
	o.Member = p.Member()
	for strings.HasSuffix(o.Member, "]") && strings.Contains(o.Member, "[") {
		o.Member = o.Member[:strings.LastIndexByte(o.Member, '[')]
	}
	return o
}

func label(p place.Place) string {
	if held := p.Occupant; held != nil && held.Spill != nil && held.Spill.Value != "" {
		return "the spill of " + held.Spill.Value
	}
	if p.Name() != "" && p.Occupant.Kind == model.KindSpill {
		return "the spill of " + p.Name()
	}
	return place.Words([]place.Place{p})
}
