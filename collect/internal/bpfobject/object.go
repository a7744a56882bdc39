// Package bpfobject builds the model of one BPF object from its code, its BTF and its debug info.
package bpfobject

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/naming"
	"github.com/bpfstack/bpfstack/model"
)

// parsed is an object whose code and BTF have been read.
type parsed struct {
	file  *elffile.File
	code  *code.Object
	types *btfinfo.Info
	// typesErr is why BTF that is there could not be read.
	typesErr error
}

func parse(source io.ReaderAt, size int64) (*parsed, error) {
	file, err := elffile.Open(source, size)
	if err != nil {
		return nil, err
	}
	p := &parsed{file: file}
	if p.code, err = code.Load(file); err != nil {
		return nil, err
	}
	if p.types, p.typesErr = btfinfo.Load(file); errors.Is(p.typesErr, btfinfo.ErrAbsent) {
		p.typesErr = nil
	}
	return p, nil
}

// builder holds an object in the making. Its first functions are those of the code, in the same order.
type builder struct {
	*parsed
	flows  []flow.Result
	object model.Object
	// externs holds the IDs of the functions that are called but not defined.
	externs map[string]model.FunctionID
	ids     naming.IDs
	labels  naming.IDs
}

// ReadFrames reads an object's frames, calls and programs. It reads no DWARF and no line info.
func ReadFrames(source io.ReaderAt, size int64) (model.Object, error) {
	b, err := build(source, size, false)
	if err != nil {
		return model.Object{}, err
	}
	return b.object, nil
}

// Read is like [ReadFrames], and adds slots and source positions.
func Read(source io.ReaderAt, size int64, debugFiles *DebugFiles) (model.Object, error) {
	b, err := build(source, size, true)
	if err != nil {
		return model.Object{}, err
	}
	b.describe(debugFiles)
	return b.object, nil
}

func build(source io.ReaderAt, size int64, forSlots bool) (*builder, error) {
	p, err := parse(source, size)
	if err != nil {
		return nil, err
	}
	b := &builder{
		parsed: p, flows: flow.Analyze(p.code, p.types, forSlots),
		object:  model.Object{Warnings: []string{}, Programs: []model.Program{}, Functions: []model.Function{}},
		externs: map[string]model.FunctionID{}, ids: naming.IDs{}, labels: naming.IDs{},
	}
	if p.typesErr != nil {
		b.warn("damaged BTF, so tail-call targets and exception callbacks are unknown: %v", p.typesErr)
	}
	b.addFunctions()
	b.addPrograms()
	return b, nil
}

func (b *builder) warn(format string, arguments ...any) {
	b.object.Warnings = append(b.object.Warnings, strings.ReplaceAll(fmt.Sprintf(format, arguments...), "\n", "; "))
}
