package explain

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// ErrNoRefusal says that an input is no log, or that nothing in it was refused.
var ErrNoRefusal = verifierlog.ErrNone

// ReadAlone explains the last refusal in a log, or a compiler's error, without the object.
func ReadAlone(log io.Reader, options Options) (*Result, error) {
	refusal, err := verifierlog.Read(log, func(name string) bool {
		return options.Program == "" || name == options.Program
	})
	if err != nil {
		return nil, err
	}
	e := explainer{Refusal: refusal, options: options}
	finding := e.told()
	if e.Build == nil {
		e.notes = append(e.notes, e.objectWouldAdd()+": bpfstack explain OBJ LOG")
	}
	return e.result([]Finding{finding}), nil
}

// mostQuoted is how many of the last lines of source are shown.
const mostQuoted = 6

// told returns what the log says by itself.
func (e *explainer) told() Finding {
	m, w := &e.Message, logWitness{e.Refusal}
	f := Finding{
		Program: cmp.Or(e.Program, e.options.Program), Rule: cmp.Or(m.Rule, RuleOther), Occupants: []Occupant{},
	}
	if len(e.Functions) > 0 {
		f.Program = cmp.Or(f.Program, e.Functions[0])
	}
	if m.AtInstruction {
		f.Site, f.Quoted = w.site(e.Last()), e.quoted()
	}
	if m.Meaning != nil {
		a := accountFor(e.Refusal, w)
		if m.Kind == verifierlog.Chain {
			a.detail = e.framesInLog()
		}
		a.apply(&f)
	}
	if e.Build != nil {
		f.Site = Site{Function: e.Build.Function, File: e.Build.File, Line: e.Build.Line}
		if m.Rule == model.RuleFrameSize {
			words, command := wayToObject(e.Build)
			f.Cause, f.Command = f.Cause+" "+words, command
		}
		f.Compiler = true
	}
	if f.Cause == "" {
		e.notes = append(e.notes, "Nothing in the log ties this refusal to the stack.")
	}
	return f
}

// quoted returns the last lines of source on the path, in its order.
func (e *explainer) quoted() []Site {
	var sites []Site
	for step := e.Last(); step >= 0 && len(sites) < mostQuoted; step-- {
		line := e.At(step)
		site := Site{File: line.File, Line: line.Line, Source: line.Source}
		if line.Source != "" && !slices.Contains(sites, site) {
			sites = append(sites, site)
		}
	}
	slices.Reverse(sites)
	return sites
}

// framesInLog words the largest frames in the statistics.
func (e *explainer) framesInLog() string {
	order := make([]int, len(e.Depths))
	for i := range order {
		order[i] = i
	}
	order = lists.Filter(order, func(i int) bool { return e.Depths[i] > 0 })
	if len(order) == 0 || e.Message.Bytes == 0 {
		return ""
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(e.Depths[b], e.Depths[a]) })
	frames := make([]string, len(order))
	for i, function := range order {
		name := fmt.Sprintf("called function %d", function)
		if len(e.Functions) == len(e.Depths) {
			name = e.Functions[function]
		} else if function == 0 {
			name = "the program itself"
		}
		frames[i] = fmt.Sprintf("%s in %s", phrase.Quantity(e.Depths[function], "byte"), name)
	}
	return "The log gives " + phrase.List(frames, mostOccupants) + "."
}

func (e *explainer) objectWouldAdd() string {
	switch m := &e.Message; {
	case m.Kind == verifierlog.Chain, m.Rule == model.RuleFrameSize:
		return "The object would add the chain of calls, its largest variables, and what to cut"
	case m.Meaning == nil, m.About == verifierlog.AboutProgram:
		return "The object would add the function, and the stack that the last instructions used"
	}
	return "The object would add the variable's name, its member or padding, and the calls that lead there"
}

var plainFile = regexp.MustCompile(`^[\w/][\w./+-]*\.c$`)

// wayToObject leads from a compiler's error to a report.
func wayToObject(build *verifierlog.Build) (words, command string) {
	const rebuild = "This builds it with the limit raised, and shows the variables and what to cut"
	switch {
	case build.Command != "":
		return rebuild + ":", "bpfstack compile -- " + build.Command
	case strings.HasPrefix(build.File, "/virtual/"):
		return "Have bcc print its IR with BPF(..., debug=1), and save its standard output as bcc.ll. " +
			rebuild + ":", "bpfstack compile bcc.ll"
	case path.Ext(build.File) == ".rs":
		return "Build the eBPF crate once with the limit raised, and give the object to bpfstack report:",
			"RUSTFLAGS='-C debuginfo=2 -C link-arg=--btf -C link-arg=--llvm-args=-bpf-stack-size=4096'"
	case plainFile.MatchString(build.File):
		return rebuild + ". Give it your own compile command, such as:",
			"bpfstack compile -- clang -target bpf -O2 -c " + build.File
	}
	return rebuild + ". Give it your own compile command, or the IR that bcc or bpftrace writes:",
		"bpfstack compile -- COMMAND"
}
