// Package embedded finds the BPF objects that a program carries as data.
//
// bpf2go, libbpf skeletons and Rust's include_bytes all store the object unchanged, so a search
// for its ELF header finds it whatever the program's own format is, and needs no symbols.
package embedded

import (
	"errors"
	"fmt"
	"io"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/collect/internal/naming"
)

// maxObjects bounds the objects in one program.
const maxObjects = 4096

const windowSize = 1 << 20

// Find returns the objects in the order in which program holds them. They may be damaged. Each name is unique
// within the program, and does not depend on where the linker put the object.
func Find(program *io.SectionReader) ([]Member, error) {
	var objects []Member
	names := naming.IDs{}
	// Windows overlap by a header, so that one which starts in a window also ends in it.
	buffer := make([]byte, min(windowSize+headerSize, program.Size()))
	var next int64
	for start := int64(0); start < program.Size(); start = max(start+windowSize, next) {
		n, err := program.ReadAt(buffer, start)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		for _, at := range candidates(buffer[:n]) {
			offset := start + int64(at)
			if at >= windowSize || offset < next {
				continue
			}
			rest := io.NewSectionReader(program, offset, program.Size()-offset)
			order, ok := ObjectAt(buffer[at:n], rest)
			if !ok {
				continue
			}
			if len(objects) == maxObjects {
				return nil, fmt.Errorf("program holds over the limit of %d BPF objects", maxObjects)
			}
			size, err := elffile.Extent(rest, order)
			if err != nil {
				return nil, err
			}
			contents := io.NewSectionReader(program, offset, size)
			objects, next = append(objects, Member{string(names.Next(nameOf(contents))), contents}), offset+size
		}
	}
	return objects, nil
}
