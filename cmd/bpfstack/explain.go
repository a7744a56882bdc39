package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model/explain"
)

// explainCommand holds the flags of explain.
type explainCommand struct {
	*cobra.Command
	load    *loadFlags
	outputs *outputs[*explain.Result]
	program string
	options exporters.Options
}

func newExplainCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [OBJ] [LOG]",
		Short: "Go from the verifier's refusal or the compiler's error to the cause and the cure",
		Long: `Read the log of a program that the kernel refused, or of a build that failed, and say what is
wrong and what to change. LOG is a file, or standard input. With OBJ, the object that was
loaded, it also names the variable.

Give the log as you have it: from libbpf, bpftool, cilium/ebpf or aya, out of a journal or a
JSON log, whole, cut to its end, or only its last message.`,
		Example: `  bpfstack explain testdata/explain/padding.log
  bpfstack explain testdata/explain/misuse.o testdata/explain/padding.log
  sudo ./loader 2>&1 | bpfstack explain prog.bpf.o`,
		Args: withUsage(cobra.MaximumNArgs(2)),
	}
	e := &explainCommand{Command: cmd, load: addLoadFlags(cmd)}
	e.outputs = addOutputFlags(cmd, exporters.ExplainFormats())
	cmd.Flags().StringVarP(&e.program, "program", "p", "",
		"the `NAME` of the refused program, where the log does not say or holds several")
	completeFlag(cmd, "program", func(cmd *cobra.Command, args []string, prefix string) (
		[]string, cobra.ShellCompDirective,
	) {
		return completePrograms(cmd, args[:min(len(args), 1)], prefix)
	})
	cmd.Flags().BoolVar(&e.options.All, "all", false, "list every place that the log fits, and wrap no line")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return e.logOrObject(standardStream)
		case len(args) == 1:
			return e.logOrObject(args[0])
		case args[0] == standardStream && args[1] == standardStream:
			return errors.New("only one of OBJ and LOG can be standard input")
		}
		return e.withObject(args[0], args[1], nil)
	}
	return cmd
}

// logOrObject explains a log alone, or else takes the path for the object of a log on standard input.
func (e *explainCommand) logOrObject(path string) error {
	info, err := os.Stat(path)
	if path != standardStream && (err != nil || info.IsDir()) {
		return e.withObject(path, standardStream, nil)
	}
	file, name, err := e.openLog(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	log := bufio.NewReader(file)
	head, _ := log.Peek(headSize) // An error comes again when it is read.
	switch isObject := collect.IsCompiled(head); {
	case isObject && path == standardStream:
		return errors.New("standard input is an object, and no log: give both as in explain - LOG")
	case isObject && !info.Mode().IsRegular():
		return e.withObject(standardStream, standardStream, log)
	case isObject:
		return e.withObject(path, standardStream, nil)
	}
	result, err := explain.ReadAlone(decoded(log), explain.Options{Program: e.program})
	if err == nil {
		return e.outputs.write(e.Command, result, e.options)
	}
	// Some texts hold an object, as a skeleton header does.
	if errors.Is(err, explain.ErrNoRefusal) && path != standardStream && info.Mode().IsRegular() &&
		len(collect.Paths([]string{path}, collect.Options{FramesOnly: true}).Objects) > 0 {
		return e.withObject(path, standardStream, nil)
	}
	return fmt.Errorf("%s: %w", name, err)
}

// withObject reads the object from piped, if that is set.
func (e *explainCommand) withObject(object, path string, piped io.Reader) error {
	log, name, err := e.openLog(path)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	if piped != nil {
		e.SetIn(piped)
	}
	if err := e.load.prepare(); err != nil {
		return err
	}
	report, kernel, err := e.load.Load(object, collect.Options{Trace: true})
	if err != nil {
		return err
	}
	result, err := explain.Read(report, decoded(log), explain.Options{
		Program: e.program, Kernel: kernel, KernelIsKnown: e.Flags().Changed("kernel"),
	})
	unknown, isUnknown := errors.AsType[*explain.UnknownProgramError](err)
	if errors.Is(err, explain.ErrNoTrace) || isUnknown && !unknown.InLog {
		name = object
	}
	if isUnknown {
		err = near.Suggest(err, unknown.Name, near.Programs(report.Objects))
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
	}
	if result == nil {
		return err
	}
	return errors.Join(e.outputs.write(e.Command, result, e.options), err)
}

// openLog also returns the name by which errors call the log.
func (e *explainCommand) openLog(path string) (io.ReadCloser, string, error) {
	if err := refuseOverwriting(e.Command, path); err != nil {
		return nil, "", err
	}
	if path != standardStream {
		file, err := os.Open(path)
		return file, path, err
	}
	if input, ok := e.InOrStdin().(io.Writer); ok && isTerminal(input) {
		say(e.Command, "paste the log, then press Ctrl-D")
	}
	return io.NopCloser(e.InOrStdin()), "standard input", nil
}

func decoded(log io.Reader) io.Reader {
	return transform.NewReader(log, unicode.BOMOverride(transform.Nop))
}
