package project

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v4"

	"github.com/bpfstack/bpfstack/model"
)

// manualExample returns the first file that docs/project.md shows, which has every key.
func manualExample(t testing.TB) string {
	t.Helper()
	page, err := os.ReadFile("../../../docs/project.md")
	match := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindStringSubmatch(strings.ReplaceAll(string(page), "\r", ""))
	if match == nil {
		t.Fatalf("no example: %v", err)
	}
	return match[1]
}

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	file, err := parse("f", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestValuesAreReadAsWritten(t *testing.T) {
	file := mustParse(t, `
kernels: [5.10, "6.1", 6.10, v6.8.0-45-generic]
configurations:
  base: &base {mask: 0x10, on: True, big: 18446744073709551615}
  more: {<<: *base, on: MODE_B}
`)
	if got := fmt.Sprint(file.Kernels); got != "[5.10 6.1 6.10 6.8]" {
		t.Errorf("kernels are %s", got)
	}
	for i, want := range []string{
		"mask=0x10, on=true, big=18446744073709551615", "mask=0x10, big=18446744073709551615, on=MODE_B",
	} {
		if got := (model.Settings{Set: file.Configurations[i].Set}).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEditorsChangeNothing(t *testing.T) {
	text := manualExample(t)
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	for name, saved := range map[string]string{
		"CRLF":             strings.ReplaceAll(text, "\n", "\r\n"),
		"byte order mark":  "\ufeff" + text,
		"UTF-16":           string(wide),
		"no last newline":  strings.TrimSpace(text),
		"trailing spaces":  strings.ReplaceAll(text, "\n", " \n"),
		"a closing marker": text + "---\n",
	} {
		if got, err := parse("f", []byte(saved)); err != nil || !reflect.DeepEqual(got, mustParse(t, text)) {
			t.Errorf("%s: got %+v, with error %v", name, got, err)
		}
	}
}

// mistakes holds wrong files, each with the start of its error. The schema can see those that are marked.
var mistakes = []struct {
	text, want string
	inSchema   bool
}{
	{"input: build", `f:1: unknown key "input"; did you mean inputs?`, true},
	{"- build", "f:1: want keys such as inputs and kernels, but found a list", true},
	{"\nkernels: []", "f:2: want a version such as 6.1, but found nothing", true},
	{"kernels:", "f:1: want a version such as 6.1, but found nothing", true},
	{"kernels: [latest]", `f:1: "latest" is not a kernel version`, true},
	{"arch: [amr64]", `f:1: "amr64" is not a known architecture; did you mean arm64?`, true},
	{"budgets: {max: 400}", "f:1: want a list of budgets", true},
	{"budgets:\n- {program: p}", "f:2: a budget needs max, warn or allow_unknown", true},
	{"budgets:\n- {allow_unknown: 1}", "f:2: want true or false", true},
	{"budgets:\n- {max: }", "f:2: want bytes", true},
	{"budgets:\n- {max: 101%}", "f:2: 101% is more than the kernel's limit", true},
	{"budgets:\n- {max: p=64}", `f:2: "p=64" is neither bytes`, true},
	{"budgets:\n- {object: '', max: 64}", "f:2: want a name or a glob", true},
	{"configurations:\n  full: {cfg: {mode: 2}}", "f:2: want a number, true, false or an enumerator", true},
	{"tail_calls:\n  jumps: {first: p}", `f:2: "first" is not an index`, true},
	{"tail_calls:\n  jumps:", "f:2: want a program's name or a glob, but found nothing", true},
	{"externs:\n  f: -8", `f:2: "-8" is not a number of bytes`, true},
	{"externs:\n  f: 999999", "f:2: a depth of 999999 bytes", true},
	{"waivers:\n- {rule: out-of-bounds}", "f:2: a waiver needs a rule and a reason", true},
	{"waivers:\n- {rule: out-of-bounds, reason: ''}", "f:2: want the reason", true},
	{"waivers:\n- {rule: unknown-depth, reason: r}", `f:2: "unknown-depth" is no rule whose cautions`, true},
	{"waivers:\n- {rule: out-of-bounds, line: 3, reason: r}", `f:2: unknown key "line"`, true},
	{"kernels: 6.1\nkernels: 6.12", "f:2: ", false},
	{"inputs: a\n---\ninputs: b", "f:2: a second document", false},
	{"budgets:\n- object: *_debug.o\n  max: 64", "f:2: not valid YAML: ", false},
	{"budgets:\n\t- max: 64", "f:2: not valid YAML: ", false},
	{"configurations: &a {full: *a}", "f:1: not valid YAML: ", false},
}

func TestSlipsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"budgets:\n\t- max: 64":                  "not tabs",
		"budgets:\n- object: *_debug.o":          "needs quotes",
		"configurations: {a: {ports[1]: 443}}":   "brackets",
		"budgets:\n- max:\u00a064\n  warn: 32\n": "no-break space",
	} {
		if _, err := parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestMistakesHaveTheirLines(t *testing.T) {
	for _, mistake := range mistakes {
		if _, err := parse("f", []byte(mistake.text)); err == nil || !strings.HasPrefix(err.Error(), mistake.want) {
			t.Errorf("%q: got %v, want %s", mistake.text, err, mistake.want)
		}
	}
}

// asJSON returns a file as an editor hands it to a schema.
func asJSON(t *testing.T, text string) any {
	t.Helper()
	var document any
	text = regexp.MustCompile(`\b(\d+):`).ReplaceAllString(text, `"$1":`)
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	data, err := json.Marshal(document)
	if err == nil {
		err = json.Unmarshal(data, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile("../../../docs/project.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	example := manualExample(t)
	for _, key := range keys {
		if !strings.Contains(example, key+":") {
			t.Errorf("the manual's example lacks %s", key)
		}
	}
	for _, text := range []string{
		example, "", "inputs: build\nkernels: 5.10\nbudgets:\nexterns:\nconfigurations: {any: }",
		"arch: [" + strings.Join(ArchNames, ", ") + "]", "tail_calls: {a: [p, q], b: {1: [p, q]}}",
	} {
		mustParse(t, text)
		if err := schema.Validate(asJSON(t, text)); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, mistake := range mistakes {
		if mistake.inSchema && schema.Validate(asJSON(t, mistake.text)) == nil {
			t.Errorf("the schema allows %q", mistake.text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(manualExample(f)))
	for _, mistake := range mistakes {
		f.Add([]byte(mistake.text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if _, err := parse("f", data); err != nil && !strings.HasPrefix(err.Error(), "f:") {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
