// Package explain leads from the verifier's refusal of a program to the line and the variable.
//
// A log numbers instructions within the loaded program, which is the program's own function and then all that it
// reaches, in an order that is the loader's. An image is such a program. The log's instructions pick the images that
// it can be of, and its last one the spot. Without instructions, every spot that the message fits is a candidate.
// Without an object, an account of the message is given in the log's own offsets and lines.
//
// docs/explain.md describes what users see.
//
// This package serves the bpfstack command, and may change in any release.
package explain

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Options say what the log may not.
type Options struct {
	// Program is the name of the one that was refused.
	Program string
	// Kernel has the rules for a refusal about size. Unless KernelIsKnown, another version's rules
	// are taken if only those give the figure in the log.
	Kernel        verifier.Kernel
	KernelIsKnown bool
}

// UnknownProgramError says that no object has the program that the options or the log name.
type UnknownProgramError struct {
	Name  string
	InLog bool
}

func (e *UnknownProgramError) Error() string {
	if e.InLog {
		return fmt.Sprintf("the log is of another object: it refuses %q, which is not among the programs", e.Name)
	}
	return fmt.Sprintf("no program is named %q", e.Name)
}

// ErrNoTrace says that the report was not collected with each instruction's trace.
var ErrNoTrace = errors.New("a saved report holds no instructions to compare with a log: give the object itself")

// Read explains the last refusal in a log. The objects must have been collected with their trace.
// If the log is not of these objects, it returns both what the log tells alone and an error.
func Read(report *model.Report, log io.Reader, options Options) (*Result, error) {
	programs, err := programsOf(report)
	if err != nil {
		return nil, err
	}
	chosen := named(programs, options.Program)
	if options.Program != "" && len(chosen) == 0 {
		return nil, &UnknownProgramError{Name: options.Program}
	}
	refusal, err := verifierlog.Read(log, func(name string) bool {
		// The option stands in for a name that the loader has changed.
		return options.Program == "" || len(named(chosen, name)) > 0 || len(named(programs, name)) == 0
	})
	if err != nil {
		return nil, err
	}
	if options.Program == "" {
		chosen = named(programs, refusal.Program)
	}
	e := explainer{Refusal: refusal, options: options, judgements: map[judgementKey]*judgement{}}
	var findings []Finding
	if len(chosen) == 0 {
		err = &UnknownProgramError{Name: refusal.Program, InLog: true}
	} else if refusal.Build == nil {
		findings, err = e.find(chosen)
	}
	if len(findings) == 0 {
		findings = []Finding{e.told()}
	}
	return e.result(findings), err
}

// program is one of an object's, with the object's functions at hand.
type program struct {
	*model.Program
	// number is its place among the object's programs.
	number    int
	object    *model.Object
	functions map[model.FunctionID]*model.Function
}

func programsOf(report *model.Report) ([]program, error) {
	var programs []program
	for i := range report.Objects {
		object := &report.Objects[i]
		functions := object.FunctionsByID()
		for j := range object.Programs {
			p := program{&object.Programs[j], j, object, functions}
			if entry := functions[p.ID]; entry == nil || len(entry.Trace) < int(entry.Instructions) {
				return nil, ErrNoTrace
			}
			programs = append(programs, p)
		}
	}
	if len(programs) == 0 {
		return nil, errors.New("the object has no programs for a log to be of")
	}
	return programs, nil
}

// kernelNameLength is where the kernel cuts a program's name.
const kernelNameLength = 15

// named returns the programs that a loader may call by the name, or all for no name.
func named(programs []program, name string) []program {
	for _, fits := range []func(program) bool{
		func(p program) bool { return name == "" || p.Name == name || string(p.ID) == name },
		func(p program) bool { return p.Section == name || p.functions[p.ID].Demangled == name },
		func(p program) bool { return len(name) == kernelNameLength && strings.HasPrefix(p.Name, name) },
	} {
		if found := lists.Filter(programs, fits); len(found) > 0 {
			return found
		}
	}
	return nil
}

type explainer struct {
	*verifierlog.Refusal
	options    Options
	notes      []string
	judgements map[judgementKey]*judgement
}

func (e *explainer) find(programs []program) ([]Finding, error) {
	images, err := e.matchingImages(programs)
	if err != nil {
		return nil, err
	}
	if e.Message.Kind == verifierlog.Chain {
		return e.brokenChains(images)
	}
	if e.Message.Rule == model.RuleStackArguments && len(e.Path) == 0 {
		// That rule is of a program, and has no fault to lead to a place.
		if findings, err := e.brokenChains(images); err == nil {
			return findings, nil
		}
	}
	spots := e.spots(images)
	if len(spots) == 0 && e.Message.Meaning != nil && e.mayBeOf(images) {
		e.notes = append(e.notes, "The message leads to no place in the object. The instructions before it would.")
		return nil, nil
	}
	if len(spots) == 0 {
		return nil, e.nowhere(programs)
	}
	var findings []Finding
	for _, s := range spots {
		findings = append(findings, e.explainSpot(s)...)
	}
	return findings, nil
}

// spots returns the instructions that the kernel may have refused.
func (e *explainer) spots(images []*image) []spot {
	if len(e.Path) == 0 && e.Message.Kind != verifierlog.Other {
		return e.search(images)
	}
	path := e.Path
	if index, ok := e.Message.Instruction(); ok && len(path) == 0 {
		path = []verifierlog.Index{index}
	}
	if len(path) == 0 {
		return e.hintedSpots(images)
	}
	var spots []spot
	for _, m := range images {
		if s, ok := m.follow(path); ok && !slices.ContainsFunc(spots, s.same) {
			spots = append(spots, s)
		}
	}
	return spots
}

func (e *explainer) nowhere(programs []program) error {
	said := strings.ReplaceAll(e.Message.Text, "\n", "; ")
	if e.Message.Kind == verifierlog.Other {
		return fmt.Errorf("%q fits no place in particular, and the log shows no instruction: "+
			"if it has more lines, give them (Go prints them for a VerifierError with %%+v)", said)
	}
	where := "the object"
	if len(programs) == 1 {
		where = programs[0].Name
	}
	return fmt.Errorf("the log is from another build: no access in %s fits %q", where, said)
}

func (e *explainer) result(findings []Finding) *Result {
	result := &Result{Message: e.Message.Text, Finding: findings[0], Candidates: []Finding{}, Notes: []string{}}
	if len(findings) > 1 {
		result.Finding, result.Candidates = common(findings), findings
		e.noteAmbiguity(result)
	}
	if e.OtherCount > 0 {
		note := fmt.Sprintf("The log holds %s.", phrase.Quantity(e.OtherCount, "other refusal"))
		if len(e.Others) > 0 {
			note += " --program picks one of " + phrase.List(e.Others, len(e.Others)) + "."
		}
		e.notes = append(e.notes, note)
	}
	result.Notes = append(result.Notes, e.notes...)
	return result
}

func (e *explainer) noteAmbiguity(result *Result) {
	var ways []string
	if result.Object == "" {
		ways = append(ways, "one object")
	}
	if result.Program == "" {
		ways = append(ways, "--program NAME")
	}
	if e.Message.AtInstruction && (len(e.Path) == 0 || e.Path[0] != 0) {
		ways = append(ways, "the whole log")
	}
	if len(ways) > 0 {
		e.notes = append(e.notes, "To tell them apart, give "+strings.Join(ways, " or ")+".")
	}
}

// common returns what all the findings say alike.
func common(findings []Finding) Finding {
	agreed := func(field func(*Finding) string) string {
		for i := range findings {
			if field(&findings[i]) != field(&findings[0]) {
				return ""
			}
		}
		return field(&findings[0])
	}
	return Finding{
		Object:    agreed(func(f *Finding) string { return f.Object }),
		Program:   agreed(func(f *Finding) string { return f.Program }),
		Rule:      model.Rule(agreed(func(f *Finding) string { return string(f.Rule) })),
		Site:      Site{Function: agreed(func(f *Finding) string { return f.Function })},
		Occupants: []Occupant{},
	}
}
