package bpfobject

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
)

// DebugFile is an unstripped or unlinked object.
type DebugFile struct {
	path   string
	source *debuginfo.Source
}

type donor struct {
	file     *DebugFile
	function *code.Function
}

// DebugFiles lends names to the functions of other objects. The zero value has no files.
type DebugFiles struct {
	files  []*DebugFile
	byCode map[[sha256.Size]byte][]donor
	byName map[string]*DebugFile
}

// Add reads a debug file. Its source must stay readable for as long as the files are in use.
func (d *DebugFiles) Add(path string, source io.ReaderAt, size int64) error {
	p, err := parse(source, size)
	if err != nil {
		return err
	}
	file := &DebugFile{path: path}
	if file.source, err = debuginfo.Open(p.file, p.types); err != nil {
		return fmt.Errorf("damaged debug info: %w", err)
	} else if file.source.Level != debuginfo.Variables {
		return errors.New("no DWARF for variables to take names from: -D needs an object compiled with -g and not stripped")
	}
	if d.files = append(d.files, file); d.byCode == nil {
		d.byCode, d.byName = map[[sha256.Size]byte][]donor{}, map[string]*DebugFile{}
	}
	for _, function := range p.code.Functions {
		fingerprint := function.Fingerprint()
		d.byCode[fingerprint] = append(d.byCode[fingerprint], donor{file, function})
		d.byName[sourceName(function)] = file
	}
	return nil
}

// sourceName leaves out the number that llvm-link gives the second static function of a name.
func sourceName(function *code.Function) string {
	name, _, _ := strings.Cut(function.Name, ".")
	return name
}

// lend returns the debug info of the one function that has the same code and lines, or else own.
func (d *DebugFiles) lend(function *code.Function, own *debuginfo.Function, scratch *debuginfo.Scratch, outcome *description) *debuginfo.Function {
	if len(d.files) == 0 {
		return own
	}
	var best *donor
	for _, candidate := range d.byCode[function.Fingerprint()] {
		// Small functions often share their code, so the name or the source file must agree too.
		lent, _ := candidate.file.source.Function(candidate.function, scratch)
		sameName, sameFile := sourceName(candidate.function) == sourceName(function), own.SameFile(lent)
		if own.SameLines(lent) && ((sameName && sameFile) || (best == nil && (sameName || sameFile))) {
			best = &candidate
		}
	}
	if best == nil {
		outcome.staleIn = d.byName[sourceName(function)]
		return own
	}
	lent, err := best.file.source.Function(best.function, scratch)
	if outcome.borrowed = true; err != nil {
		outcome.err = fmt.Errorf("%s: %w", best.file.path, err)
	}
	return lent
}
