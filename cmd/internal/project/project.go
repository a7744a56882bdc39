// Package project reads .bpfstack.yaml, which says how a project's objects are loaded and what they may use.
//
// Reading is strict, and each value keeps its line: whether a glob matches anything is only known once the objects
// have been read. docs/project.md describes the format.
package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/cmd/internal/sourcefile"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/declare"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/waiver"
)

// Name is that of the file.
const Name = ".bpfstack.yaml"

// File is a project file. The zero value says nothing.
type File struct {
	Path string
	Target
	declare.Declarations
	Max, Warn      []budget.Budget
	Allowances     []budget.Allowance
	Configurations []Configuration
	Waivers        waiver.List

	inputs  []word
	targets []objectTarget
	scopes  []scope
	// waiverLines holds the line of each waiver.
	waiverLines []int
}

// word is a value and its line. It is empty where a value is absent or wrong.
type word = declare.Word

// scope holds the globs of a budget. Either may be empty.
type scope struct{ object, program word }

// Configuration is a named set of values for load-time constants.
type Configuration struct {
	Name string
	Set  []model.Setting
	// Lines holds the line of each setting.
	Lines []int
}

// At puts the file's name and a line in front of an error.
func (f *File) At(line int, err error) error { return fmt.Errorf("%s:%d: %w", f.Path, line, err) }

// Find returns the path of the project file in the current folder or the nearest above it, or "" if there is none.
// It looks no higher than the root of a git checkout, and not into a shared folder such as /tmp.
func Find() (string, error) {
	var below fs.FileInfo
	for folder := "."; ; folder = filepath.Join(folder, "..") {
		info, err := os.Stat(folder)
		if err != nil || below != nil && (os.SameFile(info, below) || info.Mode()&fs.ModeSticky != 0) {
			return "", nil //nolint:nilerr // A folder that cannot be entered ends the search.
		}
		if path := filepath.Join(folder, Name); exists(path) {
			return path, nil
		}
		// To pass over it would loosen the gate.
		if path := filepath.Join(folder, ".bpfstack.yml"); exists(path) {
			return "", fmt.Errorf("%s is not read: rename it to %s", path, Name)
		}
		if exists(filepath.Join(folder, ".git")) {
			return "", nil
		}
		below = info
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// HasInputs reports whether the file names inputs.
func (f *File) HasInputs() bool { return len(f.inputs) > 0 }

// Inputs returns the file's inputs as paths from the current folder, with globs expanded.
func (f *File) Inputs() ([]string, error) {
	var paths []string
	var failures []error
	for _, input := range f.inputs {
		found, err := f.expand(filepath.FromSlash(input.Text))
		if err != nil {
			failures = append(failures, f.At(input.Line, err))
		}
		paths = append(paths, found...)
	}
	return paths, errors.Join(failures...)
}

// fromHere turns a path from the file's folder into one from the current folder.
func (f *File) fromHere(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.Path), path)
}

func (f *File) expand(input string) ([]string, error) {
	path := f.fromHere(input)
	if exists(path) {
		return []string{path}, nil
	}
	found, err := collect.Glob(filepath.Dir(f.Path), input)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", input, err)
	}
	if len(found) > 0 {
		return found, nil
	}
	absent := fmt.Errorf("no file or folder matches the input %q", input)
	entries, _ := os.ReadDir(filepath.Dir(path)) // Without them there is only no suggestion.
	names := slices.DeleteFunc(lists.Map(entries, fs.DirEntry.Name), func(name string) bool { return name[0] == '.' })
	return nil, near.Suggest(absent, filepath.Base(path), names)
}

// InputsAreAmong reports whether every file of the inputs is one of these, however either is named.
func (f *File) InputsAreAmong(files []string) bool {
	inputs, err := f.Inputs()
	if err != nil {
		return false
	}
	given := map[string]bool{}
	for _, file := range files {
		given[realPath(file)] = true
	}
	isGiven := func(path string) bool { return given[realPath(path)] }
	// A folder that was given itself need not be searched again.
	rest := collect.Files(slices.DeleteFunc(inputs, isGiven))
	return len(slices.DeleteFunc(rest, isGiven)) == 0
}

// realPath leaves a path as it is if it leads nowhere, as one in a saved report may.
func realPath(path string) string {
	if resolved, err := sourcefile.RealPath(path); err == nil {
		return resolved
	}
	return path
}

// ConfigurationNames returns the names in the file's order.
func (f *File) ConfigurationNames() []string {
	return lists.Map(f.Configurations, func(c Configuration) string { return c.Name })
}
