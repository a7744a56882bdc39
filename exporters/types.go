package exporters

import (
	"bufio"
	"cmp"
	"io"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/exporters/internal/ctext"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// TypeStyle adjusts the text format of an answer about types.
type TypeStyle struct {
	// Hex writes a layout's offsets, sizes and constants in hexadecimal.
	Hex bool
	// Separator goes between the fields of a line. It is a tab if empty.
	Separator string
}

// TypeFormats returns the formats of an answer about types. The text format is pahole's, and reads
// style each time that it exports.
func TypeFormats(style *TypeStyle) []Format[*ctype.Answer] {
	text := func(w io.Writer, answer *ctype.Answer, _ Options) error { return writeTypeText(w, answer, *style) }
	json := jsonFormat[*ctype.Answer]()
	json.Exporter = Func[*ctype.Answer](writeTypeJSON)
	return []Format[*ctype.Answer]{
		{Name: "text", Extensions: []string{".txt"}, Exporter: Func[*ctype.Answer](text)},
		json,
		csvFormat(typeTable),
		markdownFormat(typeDocument),
	}
}

func writeTypeText(w io.Writer, answer *ctype.Answer, style TypeStyle) error {
	if answer.Question == ctype.Layouts {
		return ctext.Write(w, answer, style.Hex)
	}
	out := bufio.NewWriter(w)
	for _, entry := range answer.Entries {
		fields := []string{Printable(entry.Type.Name)}
		switch answer.Question {
		case ctype.Sizes:
			fields = append(fields, strconv.FormatInt(int64(entry.Type.Size), 10), strconv.Itoa(entry.Count))
		case ctype.MemberCounts, ctype.MethodCounts:
			fields = append(fields, strconv.Itoa(entry.Count))
		case ctype.PointersTo:
			fields[0] += ": " + Printable(entry.Member)
		}
		if _, err := out.WriteString(strings.Join(fields, cmp.Or(style.Separator, "\t")) + "\n"); err != nil {
			return err
		}
	}
	return out.Flush()
}
