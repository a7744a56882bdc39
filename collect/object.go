package collect

import (
	"errors"
	"io"

	"github.com/bpfstack/bpfstack/collect/internal/bpfobject"
	"github.com/bpfstack/bpfstack/collect/internal/saved"
	"github.com/bpfstack/bpfstack/model"
)

// Object reads the BPF object in the size bytes of source. It leaves the object's paths empty,
// and its programs are not yet judged.
func Object(source io.ReaderAt, size int64, options Options) (model.Object, error) {
	var failures []model.Unreadable
	options.debugFiles, failures = openDebugFiles(options)
	if len(failures) > 0 {
		return model.Object{}, errors.New(failures[0].Path + ": " + failures[0].Cause)
	}
	object, _, err := analyze("", source, size, options)
	return object, err
}

func analyze(path string, source io.ReaderAt, size int64, options Options) (model.Object, *bpfobject.Analysis, error) {
	var target *BTF
	if options.BTF != nil {
		target = options.BTF(path)
	}
	object, analysis, err := bpfobject.Collect(source, size, bpfobject.Options{
		FramesOnly: options.FramesOnly, Trace: options.Trace && !options.FramesOnly, BTF: target,
		Keep: options.inputs.hasRoom(), Settings: options.Settings, Spared: options.Spared,
		DebugFiles: options.debugFiles,
	})
	saved.Summarize(&object)
	return object, analysis, err
}
