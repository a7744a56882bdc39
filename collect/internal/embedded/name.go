package embedded

import (
	"bytes"
	"cmp"
	"debug/elf"
	"io"
	"regexp"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// nameOf prefers the source file's name, which outlasts most edits, so that two builds of a
// program pair up in a diff.
func nameOf(object *io.SectionReader) string {
	const unnamed = "object"
	file, err := elffile.Open(object, object.Size())
	if err != nil {
		return unnamed
	}
	return cmp.Or(sourceInBTF(file), firstGlobalFunction(file), unnamed)
}

var sourceFile = regexp.MustCompile(`(?:^|[/\\])([\pL\pN_.+-]+\.(?:c|cc|cpp|rs|zig))$`)

// sourceInBTF returns the first source file among BTF's strings, which stripping leaves alone.
func sourceInBTF(file *elffile.File) string {
	section := file.Section(".BTF")
	if section == nil {
		return ""
	}
	data, err := file.Data(section)
	const btfHeaderSize = 24
	if err != nil || len(data) < btfHeaderSize {
		return ""
	}
	headerLength, stringsOffset := file.ByteOrder.Uint32(data[4:]), file.ByteOrder.Uint32(data[16:])
	start := min(uint64(headerLength)+uint64(stringsOffset), uint64(len(data)))
	for text := range bytes.SplitSeq(data[start:], []byte{0}) {
		if match := sourceFile.FindSubmatch(text); match != nil {
			return string(match[1])
		}
	}
	return ""
}

func firstGlobalFunction(file *elffile.File) string {
	for _, symbol := range file.Symbols {
		if symbol.Info == elf.ST_INFO(elf.STB_GLOBAL, elf.STT_FUNC) && symbol.Section != elf.SHN_UNDEF {
			return symbol.Name
		}
	}
	return ""
}
