// Package saved reads a report back from its JSON.
package saved

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/wording"
)

var errNotReport = errors.New("JSON, but not a saved report: save one with `bpfstack report --format json`")

// decode undoes what Windows shells do to redirected output.
func decode(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(encoding.UTF8Validator))
}

// Begins reports whether head, the first bytes of a file, opens a JSON object.
func Begins(head []byte) bool {
	text, _ := io.ReadAll(decode(bytes.NewReader(head))) // The text up to a fault is enough.
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
}

// Read returns the report in source, which has passed [model.Report.Validate].
func Read(source *io.SectionReader) (*model.Report, error) {
	text := func() io.Reader { return decode(io.NewSectionReader(source, 0, source.Size())) }
	var report model.Report
	stream := newStream(text())
	err := stream.report(&report)
	switch {
	case report.Schema > model.Schema:
		return nil, fmt.Errorf("saved report has schema %d, but this bpfstack reads schema %d: upgrade bpfstack",
			report.Schema, model.Schema)
	case errors.Is(err, errNotReport), errors.Is(err, errTooLarge):
		return nil, err
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return nil, fmt.Errorf("line %d is not UTF-8: save the report as UTF-8 or UTF-16", lastLine(text()))
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("damaged JSON at line %d: unexpected end of JSON input", lastLine(text()))
	case err != nil:
		return nil, fmt.Errorf("damaged JSON at line %d: %w", lastLine(io.LimitReader(text(), soundLength(text()))),
			err)
	case !listsFunctions(&report):
		return nil, errNotReport
	}
	err = stream.mismatch
	if err == nil {
		err = report.Validate()
	}
	if err != nil {
		return nil, fmt.Errorf("damaged saved report: %w", err)
	}
	for i := range report.Objects {
		upgrade(&report.Objects[i])
	}
	return &report, nil
}

// upgrade gives an object what JSON does not hold, and what earlier releases did not save.
func upgrade(object *model.Object) {
	// Of the two releases that saved no number of their analysis, only the second gave each program a margin.
	if object.Analysis == 0 && len(object.Programs) > 0 {
		object.Analysis = model.AnalysisUnrecorded
		if object.Programs[0].MarginRule == "" {
			object.Analysis = model.AnalysisWithDeadCode
		}
	}
	for i := range object.Programs {
		program := &object.Programs[i]
		if program.MarginRule == "" {
			program.Margin = program.Headroom
		}
		// The schema takes no null for these, which the first release lacked.
		program.Cautions = append([]model.Violation{}, program.Cautions...)
		program.DependsOn = append([]string{}, program.DependsOn...)
	}
	wording.Recognize(object)
	fromEras(object)
}

// listsFunctions tells a report from the JSON of other commands, which would pass for an empty one.
func listsFunctions(report *model.Report) bool {
	for i := range report.Objects {
		if report.Objects[i].Functions == nil {
			return false
		}
	}
	return report.Objects != nil
}

// soundLength returns how many bytes come before the first token that is wrong, or that follows the first value.
// A decoder's own errors count only some of the bytes, once it has been asked for tokens.
func soundLength(text io.Reader) int64 {
	decoder := json.NewDecoder(text)
	decoder.UseNumber()
	for depth := 0; ; {
		token, err := decoder.Token()
		switch token {
		case json.Delim('{'), json.Delim('['):
			depth++
		case json.Delim('}'), json.Delim(']'):
			depth--
		}
		if err != nil || depth == 0 {
			return decoder.InputOffset()
		}
	}
}

// lastLine returns the number of the line in which the text ends, or can no longer be read.
func lastLine(text io.Reader) int {
	line, buffer := 1, make([]byte, 1<<16)
	for {
		n, err := text.Read(buffer)
		line += bytes.Count(buffer[:n], []byte("\n"))
		if err != nil {
			return line
		}
	}
}
