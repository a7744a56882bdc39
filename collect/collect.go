// Package collect turns compiled files into the model.
//
// [Paths] is the way in. It takes BPF objects, folders of them, programs that embed them, saved
// reports and standard input, tells each by its first bytes, and reads them on all cores. [Object]
// reads one BPF object from anything that has random access. [StackMaps] reads native frames.
//
// A frame comes from the instructions alone, so it is the same with or without debug info. Names,
// types and lines come from DWARF and BTF where the object has them, and an object's warnings say
// what is missing. No kernel's rules are applied here: that is the job of model/verifier.
//
// No size or count in a file is trusted, and the same files always give the same report.
//
// Only the names that the manual and its examples show are promised. The others may change.
package collect

import (
	"io"

	"github.com/bpfstack/bpfstack/collect/internal/bpfobject"
	"github.com/bpfstack/bpfstack/collect/internal/embedded"
	"github.com/bpfstack/bpfstack/collect/internal/input"
	"github.com/bpfstack/bpfstack/collect/internal/saved"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// Options choose what is collected. The zero value collects everything that the objects hold.
type Options struct {
	// FramesOnly leaves out slots and source positions, so that no debug info is read.
	FramesOnly bool
	// Trace keeps what is known of each instruction. It has no effect with FramesOnly.
	Trace bool
	// Settings give load-time constants their values.
	Settings model.Settings
	// BTF, if set, returns the types to relocate the object at a path against, or nil for none.
	BTF func(path string) *BTF
	// Spared holds the dialects of kernels that the report will not be judged for. Theirs are left rough: frames
	// may be too large, and safe accesses unproved.
	Spared dialect.Set
	// DebugFiles are the paths of unstripped or unlinked objects to take names from.
	DebugFiles []string
	// StackMaps lets a native ELF file that embeds no BPF object give its stack maps instead.
	StackMaps bool
	// Stdin is read for the path "-".
	Stdin io.Reader
	// Progress, if set, is told of each file that is done, one call at a time.
	Progress func(done, total int)
	// Sources may be nil. It is told of the debug files' sources too.
	Sources SourceVisitor

	debugFiles *bpfobject.DebugFiles
	// inputs, if set, is told where each object comes from.
	inputs *Inputs
}

// Paths reads every input, in order. One that cannot be read goes into the report's Unreadable list.
//
// A folder gives the BPF objects at any depth below it, sorted by name. A program gives those that
// it embeds, with paths such as "execsnoop(execsnoop.bpf.c)". The programs of these objects are
// not yet judged.
//
// A saved report gives its objects as they were saved, whatever the options, with its Unreadable
// list and its Omitted counts. The report's Kernel is set only if every object comes from reports
// that were judged for that one kernel.
func Paths(paths []string, options Options) *model.Report {
	report, _ := read(paths, options)
	return report
}

// Glob returns the paths that a pattern matches, from the folder unless it is absolute. "**" matches at any depth.
func Glob(folder, pattern string) ([]string, error) { return input.Glob(folder, pattern) }

// read also returns the options with their debug files opened.
func read(paths []string, options Options) (*model.Report, Options) {
	var useless []model.Unreadable
	options.debugFiles, useless = openDebugFiles(options)
	report := input.Reader{
		Collect:   func(file *input.File) (*model.Report, error) { return readFile(file, options) },
		NoneFound: "no BPF object in this folder (to read a saved report or search a program, give its own path)",
		Stdin:     options.Stdin,
		Progress:  options.Progress,
	}.Read(paths)
	report.Unreadable = append(report.Unreadable, useless...)
	return report, options
}

func readFile(file *input.File, options Options) (*model.Report, error) {
	if err := admit(file); err != nil {
		return nil, err
	}
	kind, err := identify(file)
	if err != nil {
		return nil, err
	}
	contents, err := file.Contents()
	if err != nil {
		return nil, err
	}
	detached, contents, err := detach(file.Path, contents)
	if err != nil {
		return nil, err
	}
	switch kind {
	case savedReportFile:
		report, err := saved.Read(contents)
		options.Sources.ofReport(report)
		return report, err
	case nativeFile:
		options.Sources.ofELF(contents)
		return readEmbedded(file, detached, contents, options)
	default:
		report := &model.Report{}
		appendObject(report, file.Path, file.RelativePath, shelved{file: detached, contents: contents}, options)
		return report, nil
	}
}

func readEmbedded(
	file *input.File, detached *closedFile, contents *io.SectionReader, options Options,
) (*model.Report, error) {
	objects, err := embedded.Find(contents)
	if err != nil {
		return nil, err
	}
	if len(objects) == 0 {
		return readWithoutBPF(file, contents, options)
	}
	report := &model.Report{}
	for _, object := range objects {
		member := "(" + object.Name + ")"
		from := shelved{file: detached, contents: object.SectionReader}
		appendObject(report, file.Path+member, file.RelativePath+member, from, options)
	}
	return report, nil
}

func appendObject(report *model.Report, path, relativePath string, from shelved, options Options) {
	options.Sources.ofELF(from.contents)
	object, analysis, err := analyze(path, from.contents, from.contents.Size(), options)
	if err != nil {
		report.Unreadable = append(report.Unreadable, input.Unreadable(path, err))
		return
	}
	from.analysis = analysis
	object.Path, object.RelativePath, object.Ticket = path, relativePath, options.inputs.shelve(from)
	report.Objects = append(report.Objects, object)
}
