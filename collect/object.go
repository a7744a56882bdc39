package collect

import (
	"errors"
	"io"

	"github.com/bpfstack/bpfstack/collect/internal/bpfobject"
	"github.com/bpfstack/bpfstack/model"
)

// Object reads the BPF object in the size bytes of source. It leaves the object's paths empty,
// and its programs are not yet judged.
func Object(source io.ReaderAt, size int64, options Options) (model.Object, error) {
	if options.debugFiles == nil {
		var failures []model.Unreadable
		if options.debugFiles, failures = openDebugFiles(options); len(failures) > 0 {
			return model.Object{}, errors.New(failures[0].Path + ": " + failures[0].Cause)
		}
	}
	if options.FramesOnly {
		return bpfobject.ReadFrames(source, size)
	}
	return bpfobject.Read(source, size, options.debugFiles)
}
