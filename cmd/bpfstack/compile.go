package main

import (
	"cmp"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/compile"
	"github.com/bpfstack/bpfstack/cmd/internal/driver"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model/diff"
)

// compileCommand holds the flags of compile.
type compileCommand struct {
	*cobra.Command
	load  *loadFlags
	view  *reportFlags
	tries []string
	keep  string
}

func newCompileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile [flags] {-- COMMAND... | FILE.ll | FILE.bc}",
		Short: "Build with the compiler's stack limit raised, and report on the result",
		Long: `Run one clang or gcc command with the stack limit raised and debug info on, and report on the
object. The command's own outputs are not written, and no shell runs it. LLVM IR, as bcc and
bpftrace write it, goes through llc. The flags are those of "report".`,
		Example: `  bpfstack compile -- clang -target bpf -O2 -c testdata/guide/wide.c
  bpfstack compile --try clang-22 --try=-mcpu=v1 -- clang -target bpf -O2 -c testdata/guide/trace.c
  bpfstack compile --keep probe.o probe.optimized.ll`,
		Args: withUsage(cobra.MinimumNArgs(1)),
	}
	c := &compileCommand{Command: cmd, load: addLoadFlags(cmd), view: addReportFlags(cmd)}
	addBriefFlag(cmd, c.view)
	cmd.Flags().StringArrayVar(&c.tries, "try", nil,
		"also build with `WORDS`, which are another compiler or more flags, and compare; may repeat")
	cmd.Flags().StringVar(&c.keep, "keep", "", "keep the object as `FILE`, for annotate and the rest")
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usageError(cmd, fmt.Errorf("%w; put -- before the compiler", err))
	})
	cmd.RunE = func(_ *cobra.Command, words []string) error { return c.run(words) }
	return cmd
}

func (c *compileCommand) run(words []string) error {
	commands, err := c.commands(words)
	if err != nil {
		return err
	}
	compared := &outputs[*diff.Builds]{
		formats: exporters.BuildFormats(), format: c.view.outputs.format, fallback: c.view.outputs.fallback,
		paths: c.view.outputs.paths,
	}
	view := c.view.needs()
	if len(c.tries) > 0 {
		if err := compared.resolve(c.Command); err != nil {
			return fmt.Errorf("with --try: %w", err)
		}
		// Causes take the slots of every program, and the deepest may differ from build to build.
		view.Short, view.Choice.Top, view.NoAdvice = false, 0, view.NoAdvice || !compared.uses("json")
	}
	builds, object, err := c.buildAll(commands, view)
	if object != nil && c.keep != "" {
		err = errors.Join(err, writeTo(c.Command, c.keep, verbatim(object)))
	}
	switch {
	case !slices.ContainsFunc(builds, func(b diff.Build) bool { return b.Report != nil }):
		return err
	case len(c.tries) == 0:
		return errors.Join(c.view.show(c.Command, builds[0].Report), err)
	}
	result, failure := diff.CompareBuilds(builds, c.view.choice.Top)
	if failure != nil {
		return errors.Join(err, failure)
	}
	return errors.Join(compared.write(c.Command, result, c.view.options), err)
}

// commands returns the one that is given, and then one for each try. It refuses outputs that would replace an input.
func (c *compileCommand) commands(words []string) ([]compile.Command, error) {
	given, err := compile.Parse(words)
	if err != nil {
		return nil, err
	}
	commands, read := []compile.Command{given}, given.Words()
	for _, try := range c.tries {
		tried, err := given.Try(try)
		if err != nil {
			return nil, fmt.Errorf("--try %q: %w", try, err)
		}
		commands, read = append(commands, tried), slices.Concat(read, tried.Words())
	}
	for _, word := range words {
		if file, holdsFlags := strings.CutPrefix(word, "@"); holdsFlags {
			read = append(slices.Clip(read), file)
		}
	}
	return commands, cmp.Or(refuseOverwriting(c.Command, read...), c.refuseKeep())
}

// refuseKeep lets --keep replace nothing but a BPF object.
func (c *compileCommand) refuseKeep() error {
	if !c.Flags().Changed("keep") {
		return nil
	}
	if c.keep == "" || c.keep == standardStream {
		return errors.New("--keep needs a file name")
	}
	if slices.ContainsFunc(c.view.outputs.paths, func(path string) bool { return isSameOutput(path, c.keep) }) {
		return fmt.Errorf("--keep and --output would both write %s", c.keep)
	}
	if info, err := os.Stat(c.keep); err == nil && info.Mode().IsRegular() && info.Size() > 0 && !isBPFObject(c.keep) {
		return fmt.Errorf("%s is no BPF object, so --keep will not overwrite it", c.keep)
	}
	return nil
}

func isBPFObject(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	return file.Machine == elf.EM_BPF
}

// buildAll also returns the object and the error of the command as given. A try that fails only says so in its build.
func (c *compileCommand) buildAll(commands []compile.Command, view driver.View) ([]diff.Build, []byte, error) {
	err := c.load.prepare()
	if err != nil {
		return nil, nil, err
	}
	builder := &compile.Builder{Note: func(note string) { say(c.Command, note) }}
	if commands[0].ReadsStdin() {
		builder.Stdin, err = io.ReadAll(c.InOrStdin())
		if err != nil {
			return nil, nil, err
		}
	}
	ctx, cancel := context.WithCancel(c.Context())
	interrupts := holdInterrupts()
	builder.Folder, err = os.MkdirTemp("", "bpfstack-")
	defer interrupts.tidyWith(func() {
		cancel()
		_ = os.RemoveAll(builder.Folder) // Nothing can be done about what stays.
	})()
	if err != nil {
		return nil, nil, err
	}
	c.load.Alias = cmp.Or(c.keep, commands[0].Name())
	var object []byte
	builds := make([]diff.Build, len(commands))
	for i, try := range slices.Concat([]string{""}, c.tries) {
		path, failure := builder.Build(ctx, commands[i])
		if failure == nil {
			builds[i].Report, failure = c.load.Report([]string{path}, view)
		}
		if failure == nil && i == 0 {
			object, failure = os.ReadFile(path)
		}
		builds[i].Try = try
		if failure != nil {
			builds[i].Error = c.showFailure(failure)
		}
		if i == 0 {
			err = failure
		}
	}
	return builds, object, err
}

// showFailure passes on what a compiler printed, and returns that with the error.
func (c *compileCommand) showFailure(err error) string {
	failure, ok := errors.AsType[*compile.CompilerError](err)
	if !ok {
		return err.Error()
	}
	c.PrintErr(failure.Output)
	return strings.TrimSpace(failure.Error() + "\n" + failure.Output)
}
