package collect

import (
	"errors"
	"io"

	"github.com/bpfstack/bpfstack/model"
)

// Object reads the BPF object in the size bytes of source. It leaves the object's paths empty.
func Object(source io.ReaderAt, size int64, options Options) (model.Object, error) {
	return model.Object{}, errors.ErrUnsupported
}
