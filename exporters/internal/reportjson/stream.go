package reportjson

import (
	"bufio"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model/parallel"
)

// jsonPiece encodes one stretch of a document.
type jsonPiece func(*jsonBuffer)

// writePieces encodes a batch at a time on all cores, and writes the pieces in order.
func writePieces(w io.Writer, pieces []jsonPiece) error {
	const batchSize = 16
	out, buffers := bufio.NewWriter(w), make([]jsonBuffer, batchSize)
	for batch := range slices.Chunk(pieces, batchSize) {
		parallel.Each(len(batch), func(i int) { batch[i](&buffers[i]) })
		for i := range batch {
			if buffers[i].err != nil {
				return buffers[i].err
			}
			if _, err := out.Write(buffers[i].data); err != nil {
				return err
			}
			buffers[i].data = buffers[i].data[:0]
		}
	}
	return out.Flush()
}

// jsonDepth is a level of indentation.
type jsonDepth int

// The depth of the braces of each kind of value.
const (
	reportDepth jsonDepth = 2 * iota
	objectDepth
	functionDepth
	slotDepth
)

func (d jsonDepth) indent() string { return strings.Repeat("  ", int(d)) }

// jsonBuffer collects text, and keeps the error if a value cannot be encoded.
type jsonBuffer struct {
	data []byte
	// plainFile is the last path that needed no escaping. The next is most often the same.
	plainFile string
	err       error
}

// Write is for the encoder.
func (b *jsonBuffer) Write(text []byte) (int, error) {
	b.data = append(b.data, text...)
	return len(text), nil
}

func (b *jsonBuffer) add(text string) { b.data = append(b.data, text...) }

// hidden, as a field beside an embedded struct, takes the struct's field of the same name out.
type hidden *struct{}

// encode writes a value without the ending given, which must include the encoder's newline.
func (b *jsonBuffer) encode(value any, prefix, indent, ending string) {
	encoder := json.NewEncoder(b)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(prefix, indent)
	if err := encoder.Encode(value); err != nil {
		b.err = err
		return
	}
	b.data = b.data[:len(b.data)-len(ending)]
}

// line writes a value on one line.
func (b *jsonBuffer) line(value any) { b.encode(value, "", "", "\n") }

// openLine writes a struct on one line, and leaves off the closing brace.
func (b *jsonBuffer) openLine(value any) { b.encode(value, "", "", "}\n") }

// openStruct writes a struct with a field on each line, and leaves off the closing brace.
func (b *jsonBuffer) openStruct(depth jsonDepth, value any) {
	b.encode(value, depth.indent(), "  ", "\n"+depth.indent()+"}\n")
}

func (b *jsonBuffer) closeStruct(depth jsonDepth) { b.add("\n" + depth.indent() + "}") }

// openList starts a further field of the struct at depth.
func (b *jsonBuffer) openList(depth jsonDepth, name string) {
	b.add(",\n" + (depth + 1).indent() + `"` + name + `": [`)
}

func (b *jsonBuffer) closeList(depth jsonDepth, length int) {
	if length > 0 {
		b.add("\n" + (depth + 1).indent())
	}
	b.add("]")
}

// startEntry begins the line of a list's entry.
func (b *jsonBuffer) startEntry(depth jsonDepth, index int) {
	if index > 0 {
		b.add(",")
	}
	b.add("\n" + depth.indent())
}

// listOfLines adds a field to the struct at depth, with each entry on a line.
func listOfLines[T any](b *jsonBuffer, depth jsonDepth, name string, entries []T) {
	listWrittenBy(b, depth, name, entries, func(entry *T) { b.line(entry) })
}

func listWrittenBy[T any](b *jsonBuffer, depth jsonDepth, name string, entries []T, write func(*T)) {
	b.openList(depth, name)
	for i := range entries {
		b.startEntry(depth+2, i)
		write(&entries[i])
	}
	b.closeList(depth, len(entries))
}
