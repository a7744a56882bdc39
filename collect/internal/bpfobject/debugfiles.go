package bpfobject

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/model"
)

// ErrNoNames is returned for a debug file that is itself stripped.
var ErrNoNames = errors.New(
	"no DWARF for variables to take names from: -D needs an object compiled with -g and not stripped")

// debugFile is an unstripped or unlinked object.
type debugFile struct {
	path   string
	source *debuginfo.Source
}

type donor struct {
	file     *debugFile
	function *code.Function
}

// DebugFiles lends names to the functions of other objects. The zero value has no files.
type DebugFiles struct {
	files  []*debugFile
	byCode map[[sha256.Size]byte][]donor
	byName map[string][]donor
}

// Add reads a debug file. Its source must stay readable for as long as the files are in use.
func (d *DebugFiles) Add(path string, source io.ReaderAt, size int64) error {
	p, err := parse(source, size)
	if err != nil {
		return err
	}
	file := &debugFile{path: path}
	file.source, err = debuginfo.Open(p.file, p.types)
	if err != nil {
		return fmt.Errorf("damaged debug info: %w", err)
	} else if file.source.Level != debuginfo.Variables {
		return ErrNoNames
	}
	d.files = append(d.files, file)
	if d.byCode == nil {
		d.byCode, d.byName = map[[sha256.Size]byte][]donor{}, map[string][]donor{}
	}
	for _, function := range p.code.Functions {
		fingerprint := function.Fingerprint()
		d.byCode[fingerprint] = append(d.byCode[fingerprint], donor{file, function})
		d.byName[sourceName(function)] = append(d.byName[sourceName(function)], donor{file, function})
	}
	return nil
}

// sourceName leaves out the number that llvm-link gives the second static function of a name.
func sourceName(function *code.Function) string {
	name, _, _ := strings.Cut(function.Name, ".")
	return name
}

// sharedEnding counts the elements in which two paths end alike.
func sharedEnding(a, b string) (count int) {
	for a != "" && b != "" && path.Base(a) == path.Base(b) {
		a, _ = path.Split(strings.TrimSuffix(a, "/"))
		b, _ = path.Split(strings.TrimSuffix(b, "/"))
		count++
	}
	return count
}

// choose returns the donor that has the function's code and lines. Small functions often share
// their code, so it goes by name and source file too, and returns nil rather than pick one of two.
func (d *DebugFiles) choose(function *code.Function, own *debuginfo.Function) *donor {
	var best *donor
	var bestPosition model.Position
	bestScore, ownFile := 0, own.FirstFile()
	for _, candidate := range d.byCode[function.Fingerprint()] {
		lent, _ := candidate.file.source.Function(candidate.function)
		score := sharedEnding(ownFile, lent.FirstFile())
		if (score == 0 && ownFile != "") || own.Contradicts(lent) {
			continue
		}
		if sourceName(candidate.function) == sourceName(function) {
			score += 1 << 16
		}
		if score > bestScore {
			best, bestScore, bestPosition = &candidate, score, lent.Position
		} else if score == bestScore && lent.Position != bestPosition {
			best = nil
		}
	}
	return best
}

// staleFile returns a file that has the function's name and source file, but not its code or lines.
func (d *DebugFiles) staleFile(function *code.Function, own *debuginfo.Function) *debugFile {
	for _, namesake := range d.byName[sourceName(function)] {
		lent, _ := namesake.file.source.Function(namesake.function)
		sameFile := own.FirstFile() == "" || sharedEnding(own.FirstFile(), lent.FirstFile()) > 0
		if sameFile && (namesake.function.Fingerprint() != function.Fingerprint() || own.Contradicts(lent)) {
			return namesake.file
		}
	}
	return nil
}

// lend returns the debug info that the files have for a function, or else own.
func (d *DebugFiles) lend(function *code.Function, own *debuginfo.Function, outcome *description) *debuginfo.Function {
	if len(d.files) == 0 {
		return own
	}
	chosen := d.choose(function, own)
	if chosen == nil {
		outcome.staleIn = d.staleFile(function, own)
		return own
	}
	lent, err := chosen.file.source.Function(chosen.function)
	outcome.borrowed = true
	if err != nil {
		outcome.err = fmt.Errorf("%s: %w", chosen.file.path, err)
	}
	return lent
}
