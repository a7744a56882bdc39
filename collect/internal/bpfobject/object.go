// Package bpfobject builds the model of one BPF object from its code, its BTF and its debug info.
package bpfobject

import (
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/collect/internal/naming"
	"github.com/bpfstack/bpfstack/collect/internal/plan"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// parsed is an object whose code and BTF have been read.
type parsed struct {
	file  *elffile.File
	code  *code.Object
	types *btfinfo.Info
}

func parse(source io.ReaderAt, size int64) (*parsed, error) {
	file, err := elffile.Open(source, size)
	if err != nil {
		return nil, err
	}
	p := &parsed{file: file}
	p.code, err = code.Load(file)
	if err != nil {
		return nil, err
	}
	p.types, _ = btfinfo.Load(file) // Its Damage has the cause.
	return p, nil
}

// builder holds an object in the making. Its first functions are those of the code, in the same order.
type builder struct {
	*parsed
	options Options
	flows   []plan.Function
	object  model.Object
	// relocated may be nil. Otherwise flows are its own until the object has been explored.
	relocated *relocation
	// compiled returns the subject of the code as it was compiled.
	compiled func() plan.Subject
	// numbers holds the place of each function that is defined.
	numbers map[model.FunctionID]int
	// externs holds the IDs of the functions that are called but not defined.
	externs map[string]model.FunctionID
	ids     naming.IDs
	labels  naming.IDs
}

// Options choose what is read of an object.
type Options struct {
	// FramesOnly leaves out slots and source positions, so that no DWARF and no line info is read.
	FramesOnly bool
	// Keep lets the analysis of an object with frames only hold on to all that a description needs, unless it is huge.
	// That saves a quarter of the time of a text report on the large object of docs/speed.md.
	Keep bool
	// Trace keeps what is known of each instruction. It needs slots.
	Trace    bool
	Settings model.Settings
	Spared   dialect.Set
	// BTF and DebugFiles may be nil.
	BTF        *BTF
	DebugFiles *DebugFiles
}

func (o *Options) keepsAccesses(object *code.Object) bool {
	const mostKept = 1 << 19
	instructions := 0
	for _, function := range object.Functions {
		instructions += int(function.Len())
	}
	return !o.FramesOnly || o.Keep && instructions <= mostKept
}

// Collect reads an object's frames, calls and programs, and unless the options say otherwise, its slots and lines.
// With frames only, the analysis can add those later.
func Collect(source io.ReaderAt, size int64, options Options) (model.Object, *Analysis, error) {
	b, subject, err := begin(source, size, options)
	if err != nil {
		return model.Object{}, nil, err
	}
	analysis := &Analysis{found: b.explore(subject), options: options}
	if !options.FramesOnly {
		b.describe(analysis.found)
	} else if options.keepsAccesses(b.code) {
		analysis.kept = b
	}
	return b.object, analysis, nil
}

// Analysis is what a description needs beside the model, so that no program is explored again.
type Analysis struct {
	found   *plan.Findings
	options Options
	// kept may be nil. Each function is then looked at alone again, for its accesses.
	kept *builder
}

// ErrChanged is returned for an object that is no longer the one that was analysed.
var ErrChanged = errors.New("the file changed while it was being read")

// Describe adds slots and source positions to the object that was analysed, in place and once.
// The source must be the one that it was analysed from.
func (a *Analysis) Describe(source io.ReaderAt, size int64, object *model.Object) error {
	b := a.kept
	a.kept = nil
	if b == nil {
		var err error
		a.options.FramesOnly, a.options.BTF = false, nil // Slots are of the code as it was compiled.
		b, _, err = begin(source, size, a.options)
		if err != nil {
			return err
		}
		defined := object.Functions[:min(len(object.Functions), len(b.code.Functions))]
		isSame := func(now *code.Function, then model.Function) bool { return b.code.Digest(now) == then.Code }
		if !slices.EqualFunc(b.code.Functions, defined, isSame) {
			return ErrChanged
		}
	}
	b.object = *object
	b.describe(a.found)
	*object = b.object
	return nil
}

// begin reads the code, and looks at each function alone.
func begin(source io.ReaderAt, size int64, options Options) (*builder, plan.Subject, error) {
	p, err := parse(source, size)
	if err != nil {
		return nil, plan.Subject{}, err
	}
	table := constants.NewTable(p.file, p.types)
	values, err := table.Values(options.Settings)
	if err != nil {
		return nil, plan.Subject{}, err
	}
	subjectOf := func(instructions *code.Object, left btfinfo.Unsettled) plan.Subject {
		return plan.Subject{
			Code: instructions, Flow: flow.NewObject(instructions, p.types, table, left),
			Values: values, Spared: options.Spared,
		}
	}
	b := &builder{
		parsed: p, options: options,
		compiled: func() plan.Subject { return subjectOf(p.code, btfinfo.Unsettled{Open: p.types.Shifting()}) },
		object: model.Object{
			Warnings: []model.Warning{}, Programs: []model.Program{}, Functions: []model.Function{},
			Analysis: model.Analysis, Settings: options.Settings, Constants: values.List(p.code.Functions),
		},
		numbers: map[model.FunctionID]int{}, externs: map[string]model.FunctionID{},
		ids: naming.IDs{}, labels: naming.IDs{},
	}
	if options.BTF != nil {
		b.object.BTF = options.BTF.BTF
	}
	b.relocated, err = p.relocate(source, options.BTF)
	if err != nil {
		return nil, plan.Subject{}, err
	}
	var subject plan.Subject
	if b.relocated != nil {
		subject = subjectOf(b.relocated.code, btfinfo.UnsettledBy(b.relocated.fixups))
	} else {
		subject = b.compiled()
	}
	b.flows = plan.Alone(subject, b.relocated == nil && options.keepsAccesses(p.code))
	return b, subject, nil
}

// explore fills in the functions and the programs.
func (b *builder) explore(subject plan.Subject) *plan.Findings {
	b.addFunctions(subject.Flow)
	arrays, tagged := b.addPrograms()
	found := plan.Explore(subject, b.flows, &b.object)
	b.addTailCalls(found.TailCalls, arrays)
	if subject.Values.AreSet() {
		b.dropUnreached(tagged, found, arrays)
	}
	if b.relocated != nil {
		compiled := sync.OnceValue(func() []plan.Function { return plan.Alone(b.compiled(), true) })
		b.explainRelocation(compiled)
		if b.options.keepsAccesses(b.code) {
			b.flows = compiled()
		}
	}
	b.doubtDamagedBTF()
	return found
}
