// Package waiver tells which cautions someone has reviewed. A waiver names a rule and a place, but no line, so that
// it outlasts edits. Nothing here looks at whether a finding is a violation: callers waive only cautions.
//
// This package serves the bpfstack command, and may change in any release.
package waiver

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
)

// Rules are those that can have a caution. Recursion is refused by every kernel.
var Rules = slices.DeleteFunc(slices.Concat(model.LocalRules, model.ChainRules), func(rule model.Rule) bool {
	return rule == model.RuleRecursion
})

// Waiver excuses the cautions of one rule.
type Waiver struct {
	Rule model.Rule
	// These are globs that narrow it. An empty one covers all.
	File, Function, Variable, Program, Object string
	Reason                                    string
}

// Site is a finding with where it was made.
type Site struct {
	*model.Violation
	Object *model.Object
	// Functions are the object's, and Folder is where its path starts.
	Functions map[model.FunctionID]*model.Function
	Folder    string
	Program   model.FunctionID
}

// Covers reports whether a finding has the waiver's rule and place. Files and variables take a described object.
func (w *Waiver) Covers(s Site) bool {
	isFunction := func(glob string, id model.FunctionID) bool {
		return glob == "" || s.Functions[id] != nil && narrow.Matches(glob, s.Functions[id])
	}
	isVariable := func(name string) bool { return narrow.MatchesName(w.Variable, name) }
	return w.Rule == s.Rule && isFunction(w.Program, s.Program) && isFunction(w.Function, s.Function) &&
		(w.Object == "" || narrow.MatchesObject(w.Object, s.Folder, s.Object)) &&
		(w.File == "" || s.File != "" && narrow.MatchesFile(w.File, "", s.File)) &&
		(w.Variable == "" || w.Variable == s.Subject || slices.ContainsFunc(s.Variables, isVariable))
}

// List holds the waivers of a project.
type List []Waiver

// Reason returns that of the last waiver that covers a caution, or "" if none does.
func (l List) Reason(caution Site) string {
	for _, w := range slices.Backward(l) {
		if w.Covers(caution) {
			return w.Reason
		}
	}
	return ""
}

// BearsOn reports whether a program has a finding of a rule that is waived somewhere.
func (l List) BearsOn(program *model.Program) bool {
	return slices.ContainsFunc(l, func(w Waiver) bool {
		hasRule := func(v model.Violation) bool { return v.Rule == w.Rule }
		return slices.ContainsFunc(program.Cautions, hasRule) || slices.ContainsFunc(program.Violations, hasRule)
	})
}

// Mark gives each caution of a judged report the reason for which it is waived. Judging again takes that away.
func (l List) Mark(report *model.Report, folder string) {
	for i := range report.Objects {
		object := &report.Objects[i]
		functions := object.FunctionsByID()
		for _, program := range object.Programs {
			for n := range program.Cautions {
				caution := &program.Cautions[n]
				caution.Waived = l.Reason(Site{caution, object, functions, folder, program.ID})
			}
		}
	}
}

// For returns a waiver, without a reason, that covers a finding and as little else as its place allows.
func For(s Site) Waiver {
	w := Waiver{Rule: s.Rule}
	if s.File != "" {
		w.File = literal(path.Base(strings.ReplaceAll(s.File, `\`, "/")))
	}
	if len(s.Variables) > 0 {
		w.Variable = literal(s.Variables[0])
	}
	if function := s.Functions[s.Function]; function != nil {
		w.Function = literal(function.Label())
	} else {
		w.Program = literal(s.Functions[s.Program].Label())
	}
	return w
}

// literal returns a glob that matches only the name, in valid UTF-8.
func literal(name string) string {
	var glob strings.Builder
	for _, r := range name {
		if strings.ContainsRune(`*?[\`, r) {
			glob.WriteByte('\\')
		} else if r == utf8.RuneError {
			r = '?'
		}
		glob.WriteRune(r)
	}
	return glob.String()
}
