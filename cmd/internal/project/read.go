package project

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/declare"
)

const maxSize = 1 << 20

// Read reads a project file. Its error has a line for each mistake.
func Read(name string) (*File, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxSize {
		return nil, fmt.Errorf("%s: a project file may have at most %d MiB", name, maxSize>>20)
	}
	return parse(name, data)
}

func parse(name string, data []byte) (*File, error) {
	r := &reader{file: &File{Path: name}}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	for seen := false; ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if err == nil {
			// This is where the library refuses repeated keys, and aliases that loop or multiply.
			err = document.Decode(new(any))
		}
		switch {
		case errors.Is(err, io.EOF):
			return r.file, errors.Join(r.failures...)
		case err != nil:
			return nil, r.file.syntaxError(err, string(data))
		case isNull(document.Content[0]):
		case seen:
			return nil, r.file.At(document.Line, errors.New("a second document begins here, but the file holds one"))
		default:
			seen = true
			r.document(document.Content[0])
		}
	}
}

// slips are what most often makes a line wrong, and the library does not name.
var slips = []struct {
	pattern *regexp.Regexp
	cure    string
}{
	{regexp.MustCompile(`^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`\x{a0}`), "replace the no-break space with a plain one"},
	{regexp.MustCompile("^ *```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(^|[\s\[{,])\*`), "a glob that starts with * needs quotes"},
	{regexp.MustCompile(`[{,] *[\w.]+\[\d+]`), "a name with brackets needs quotes between braces"},
}

func (f *File) syntaxError(err error, text string) error {
	cause, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	message := "not valid YAML: " + cause.Message
	if cause.ContextMsg != "" && cause.ContextMark.Line != cause.Mark.Line {
		message += fmt.Sprintf(" %s from line %d", cause.ContextMsg, cause.ContextMark.Line)
	}
	lines := strings.Split(text, "\n")
	// A key that runs into its value is only noticed on the next line.
	suspects := lines[min(max(0, cause.Mark.Line-2), len(lines)):min(cause.Mark.Line, len(lines))]
	for _, slip := range slips {
		if slices.ContainsFunc(suspects, slip.pattern.MatchString) {
			message += "; " + slip.cure
		}
	}
	if cause.Mark.Line == 0 {
		return fmt.Errorf("%s: %s", f.Path, message)
	}
	return f.At(cause.Mark.Line, errors.New(message))
}

// keys are those of the file, in the order of the manual.
var keys = []string{
	"inputs", "kernels", "arch", "btf", "targets", "budgets", "configurations", "tail_calls", "externs", "waivers",
}

func (r *reader) document(node *yaml.Node) {
	values := r.fields(node, "keys such as inputs and kernels", keys...)
	r.file.inputs = r.words(values["inputs"], "a path such as build")
	r.file.Target = r.target(values)
	r.targets(values["targets"])
	r.budgets(values["budgets"])
	r.configurations(values["configurations"])
	r.tailCalls(values["tail_calls"])
	r.externs(values["externs"])
	r.waivers(values["waivers"])
}

func (r *reader) budgets(list *yaml.Node) {
	const example = "{warn: 75%, max: 90%}"
	for _, item := range r.content(list, yaml.SequenceNode, "a list of budgets, each like - "+example) {
		failures := len(r.failures)
		values := r.fields(item, "a budget such as "+example, "object", "program", "warn", "max", "allow_unknown")
		if len(r.failures) == failures && cmp.Or(values["max"], values["warn"], values["allow_unknown"]) == nil {
			r.fail(item.Line, errors.New("a budget needs max, warn or allow_unknown"))
		}
		object, program := r.glob(values["object"]), r.glob(values["program"])
		r.file.scopes = append(r.file.scopes, scope{object, program})

		const amount = "bytes such as 448, or a percentage such as 90%"
		parse := func(text string) (budget.Budget, error) { return budget.Listed(object.Text, program.Text, text) }
		r.file.Warn = append(r.file.Warn, parsed(r, parse, r.word(values["warn"], amount))...)
		r.file.Max = append(r.file.Max, parsed(r, parse, r.word(values["max"], amount))...)

		switch node := values["allow_unknown"]; {
		case node == nil:
		case node.ShortTag() != "!!bool":
			r.want(node, "true or false")
		default:
			r.file.Allowances = append(r.file.Allowances, budget.Allowance{
				Object: object.Text, Program: program.Text, AllowUnknown: strings.EqualFold(node.Value, "true"),
			})
		}
	}
}

func (r *reader) configurations(node *yaml.Node) {
	for _, named := range r.pairs(node, "configurations by name, such as full: {with_audit: 1}") {
		configuration := Configuration{Name: named.key.Text}
		for _, constant := range r.pairs(named.value, "constants with values, such as {with_audit: 1}") {
			value := r.word(constant.value, "a number, true, false or an enumerator")
			if constant.value.ShortTag() == "!!bool" {
				value.Text = strings.ToLower(value.Text)
			}
			configuration.Set = append(configuration.Set, model.Setting{Name: constant.key.Text, Value: value.Text})
			configuration.Lines = append(configuration.Lines, constant.key.Line)
		}
		r.file.Configurations = append(r.file.Configurations, configuration)
	}
}

func (r *reader) tailCalls(node *yaml.Node) {
	const target = "a program's name or a glob"
	for _, named := range r.pairs(node, "prog arrays by name, such as jumps: {0: parse}") {
		array := declare.ProgArray{Glob: named.key, At: map[uint32][]word{}, Lines: map[uint32]int{}}
		if named.value.Kind != yaml.MappingNode || len(named.value.Content) == 0 {
			array.Anywhere = r.words(named.value, target)
		} else {
			for _, entry := range r.pairs(named.value, "indexes with programs") {
				for _, index := range parsed(r, parseIndex, entry.key) {
					array.At[index] = append(array.At[index], r.words(entry.value, target)...)
					array.Lines[index] = entry.key.Line
				}
			}
		}
		r.file.Arrays = append(r.file.Arrays, array)
	}
}

func parseIndex(text string) (uint32, error) {
	digits, base := text, 10
	if hexadecimal, found := strings.CutPrefix(text, "0x"); found {
		digits, base = hexadecimal, 16
	}
	index, err := strconv.ParseUint(digits, base, 32)
	if err != nil {
		return 0, fmt.Errorf("%q is not an index of a prog array, such as 0", text)
	}
	return uint32(index), nil
}

// maxExternDepth is far above any kernel's limit, and far below what a saved report may hold.
const maxExternDepth = 1 << 16

func (r *reader) externs(node *yaml.Node) {
	for _, named := range r.pairs(node, `functions with depths, such as "generated_*": 64`) {
		text := r.word(named.value, "a number of bytes, such as 64")
		for _, depth := range parsed(r, budget.ParseBytes, text) {
			if depth > maxExternDepth {
				r.fail(text.Line, fmt.Errorf("a depth of %d bytes is more than any stack holds", depth))
			}
			r.file.Externs = append(r.file.Externs, declare.Extern{Glob: named.key, Depth: depth})
		}
	}
}
