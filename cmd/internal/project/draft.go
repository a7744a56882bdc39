package project

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/budget"
	"github.com/bpfstack/bpfstack/model/declare"
	"github.com/bpfstack/bpfstack/model/draft"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Draft is a first project file for some objects.
type Draft struct {
	*draft.Gate
	// Inputs are paths from the file's folder.
	Inputs  []string
	Kernels []verifier.Kernel
	Arches  []verifier.Arch
	// Named holds the targets of [DraftTargets].
	Named *File
}

// ownConfiguration is the name of the configuration that holds [Draft.Own].
const ownConfiguration = "initial"

// placeholderDepth stands in for what no object says: the depth of an extern. It is never made to fit.
const placeholderDepth = 64

// WithPlaceholders gives every extern of the report the depth that a draft does, and returns the report.
func WithPlaceholders(report *model.Report) *model.Report {
	all := declare.Declarations{Externs: []declare.Extern{{Glob: word{Text: "*"}, Depth: placeholderDepth}}}
	for i := range report.Objects {
		all.Declare(&report.Objects[i], true)
	}
	return report
}

// Outlook says in a sentence each what fails, and on which kernel nothing would. It lists at most so many programs.
func (d *Draft) Outlook(most int) []string {
	if len(d.Failures) == 0 {
		return nil
	}
	sentences := []string{fmt.Sprintf(`"bpfstack check" will fail, because of %s:`,
		phrase.Quantity(len(d.Failures), "program"))}
	for _, program := range d.Failures[:min(most, len(d.Failures))] {
		at := slices.IndexFunc(program.Findings, func(f budget.Finding) bool { return f.Status == budget.Fail })
		sentences = append(sentences, fmt.Sprintf("- %s in %s fails by the rule %s on Linux %s.",
			program.Label, program.Object, program.Findings[at].Rule, program.Case))
	}
	if left := len(d.Failures) - most; left > 0 {
		sentences = append(sentences, fmt.Sprintf(`- %d more, which "bpfstack check --all" lists.`, left))
	}
	if d.Passing == "" {
		return append(sentences, "No released kernel would pass. The check says what to change.")
	}
	return append(sentences, "The oldest released kernel that would pass is Linux "+d.Passing+".")
}

// plainText is what YAML takes for text, and for nothing else, without quotes.
var plainText = regexp.MustCompile(`^[A-Za-z_][\w./-]*$`)

func quote(text string) string {
	isKeyword := slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text))
	if plainText.MatchString(text) && !isKeyword {
		return text
	}
	return strconv.Quote(text)
}

// page collects the lines of a file.
type page struct {
	strings.Builder
	assumptions []string
}

func (p *page) line(format string, arguments ...any) { fmt.Fprintf(p, format+"\n", arguments...) }

// comment keeps to one line whatever a name in it holds.
func (p *page) comment(text string) {
	escaped := strconv.Quote(text)
	p.line("# %s", strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(escaped[1:len(escaped)-1]))
}

// todo marks an assumption.
func (p *page) todo(text string) {
	p.assumptions = append(p.assumptions, "TODO: "+text)
	p.comment("TODO: " + text)
}

// section starts a part of the file with its comments.
func (p *page) section(comments ...string) {
	p.line("")
	for _, text := range comments {
		p.comment(text)
	}
}

func flowList[T fmt.Stringer](values []T) string {
	return "[" + strings.Join(lists.Map(values, func(value T) string { return quote(value.String()) }), ", ") + "]"
}

// Text returns that of the file, and the comments that it marks TODO.
func (d *Draft) Text() (text string, assumptions []string) {
	p := &page{}
	p.comment(`The gate that "bpfstack check" applies in this folder and below. A flag replaces the same setting.`)

	p.section("Objects, folders of them or globs, relative to this file.")
	p.line("inputs:")
	for _, input := range d.Inputs {
		p.line("  - %s", quote(input))
	}

	p.section("Each kernel is checked on each architecture. With a +, so is every later release.")
	p.line("kernels: %s\narch: %s", flowList(d.Kernels), flowList(d.Arches))
	if len(d.Named.targets) > 0 {
		p.section("Objects that are named for one architecture. An entry may also have kernels and btf.")
		p.line("targets:")
	}
	for _, entry := range d.Named.targets {
		p.line("  - {object: %s, arch: %s}", quote(entry.glob.Text), entry.Arches[0])
	}

	p.section("Bytes, or a percentage of the kernel's limit. The last entry that matches and has the key applies.",
		"Today's deepest is "+d.Deepest+".")
	p.line("budgets:\n  - {warn: 75%%, max: %s}", d.Max)
	p.line(`  # - {object: "*_debug*.o", program: "tc_*", max: 480}`)
	if len(d.Unbounded) > 0 {
		p.todo("some depths cannot be bounded, so only their known parts are checked. The check says why.")
	}
	for _, name := range d.Unbounded {
		p.line("  - {program: %s, allow_unknown: true}", quote(name))
	}

	d.writeConstants(p)
	d.writeArrays(p)
	if externs := labels(takeInventory(d.Report.Objects).externs); len(externs) > 0 {
		p.section("The depth in bytes of functions that are supplied at load time. A name may be a glob.")
		p.todo("the depths of externs are placeholders, since no object tells them. Put in the true ones.")
		p.line("externs:")
		for _, name := range externs {
			p.line("  %s: %d", quote(name), placeholderDepth)
		}
	}
	return p.String(), p.assumptions
}

// mostConstants keeps a large table in .rodata from filling the file.
const mostConstants = 100

func (d *Draft) writeConstants(p *page) {
	initial := map[string]string{}
	for i := range d.Report.Objects {
		for _, constant := range d.Report.Objects[i].Constants {
			initial[constant.Name] = constant.Initial
		}
	}
	if len(initial) == 0 {
		return
	}
	p.section("Values of load-time constants. Each configuration is checked; " +
		"a constant that it leaves out may have any value.")
	switched := "# "
	if len(d.Own) > 0 {
		switched = ""
		p.todo("other values of the constants are rejected. Add each configuration you load.")
	}
	p.line("%sconfigurations:\n%[1]s  %s:", switched, ownConfiguration)
	for _, setting := range d.Own {
		p.line("    %s: %s", quote(setting.Name), setting.Value)
		delete(initial, setting.Name)
	}
	names := slices.Sorted(maps.Keys(initial))
	for _, name := range names[:min(len(names), mostConstants)] {
		if value := initial[name]; value != "" {
			p.line("#     %s: %s", quote(name), value)
		} else {
			p.line("#     %s: 0  # the loader takes this one from the running kernel", quote(name))
		}
	}
	if left := len(names) - mostConstants; left > 0 {
		p.comment(fmt.Sprintf(`The JSON of "bpfstack report" lists %s.`, phrase.Quantity(left, "more constant")))
	}
}

// mostIndexes is how many of a prog array's open indexes are spelled out.
const mostIndexes = 16

func (d *Draft) writeArrays(p *page) {
	// open holds the constant indexes that nothing fills.
	open, computed := map[string][]uint32{}, map[string]bool{}
	for i := range d.Report.Objects {
		for _, function := range d.Report.Objects[i].Functions {
			for _, call := range function.TailCalls {
				if !call.Unresolved || call.Map == "" {
					continue
				}
				indexes := open[call.Map]
				for _, target := range call.Targets {
					if target.Program == "" {
						indexes = append(indexes, target.Index)
					}
				}
				open[call.Map], computed[call.Map] = indexes, computed[call.Map] || call.AnyIndex
			}
		}
	}
	if len(open) == 0 {
		return
	}
	p.section("What user space puts into these prog arrays: a program or a glob for each index, or one for any index.",
		"No verdict rests on this, but runs of tail calls are unknown without it.")
	p.line("# tail_calls:")
	for _, name := range slices.Sorted(maps.Keys(open)) {
		slices.Sort(open[name])
		var entries []string
		for _, index := range slices.Compact(open[name]) {
			entries = append(entries, fmt.Sprintf(`%d: "*"`, index))
		}
		if computed[name] || len(entries) > mostIndexes {
			p.line(`#   %s: "*"`, quote(name))
		} else {
			p.line("#   %s: {%s}", quote(name), strings.Join(entries, ", "))
		}
	}
}
