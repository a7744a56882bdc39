package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/driver"
	"github.com/bpfstack/bpfstack/cmd/internal/near"
	"github.com/bpfstack/bpfstack/cmd/internal/project"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// loadFlags say how inputs are read and judged. They mean the same in every command.
type loadFlags struct {
	*driver.Driver
	cmd   *cobra.Command
	noJIT bool
}

// addLoadFlags is for a command that judges in one way.
func addLoadFlags(cmd *cobra.Command) *loadFlags {
	l := addSharedFlags(cmd)
	addFlag(cmd, "kernel", keepLast(&l.Target.Kernels, project.ParseKernel), completeKernels, fmt.Sprintf(
		"apply the rules of Linux `VERSION`, such as 5.15, 6.12+ or $(uname -r) "+
			"(default %s, or that of a saved report)", verifier.DefaultKernel))
	addFlag(cmd, "arch", keepLast(&l.Target.Arches, project.ParseArch), oneOf(project.ArchNames...), archUsage(""))
	addFlag(cmd, "configuration", keepLast(&l.Constants.Configurations, parseName), completeConfigurations,
		"give constants the values that the project file calls `NAME`")
	return l
}

// addGateFlags is for a command that judges in each of several ways.
func addGateFlags(cmd *cobra.Command) *loadFlags {
	l := addSharedFlags(cmd)
	addTargetLists(cmd, &l.Target)
	addFlag(cmd, "configuration", keepAll(&l.Constants.Configurations, parseName), completeConfigurations,
		"check only the configuration that the project file calls `NAME`; may repeat")
	return l
}

func addTargetLists(cmd *cobra.Command, target *driver.Target) {
	addFlag(cmd, "kernel", keepAll(&target.Kernels, project.ParseKernel), completeKernels, fmt.Sprintf(
		"apply the rules of Linux `VERSION`, such as 5.15 or 6.12+; may repeat (default %s)", verifier.DefaultKernel))
	addFlag(cmd, "arch", keepAll(&target.Arches, project.ParseArch), oneOf(project.ArchNames...),
		archUsage("; may repeat"))
}

func addSharedFlags(cmd *cobra.Command) *loadFlags {
	l, flags := &loadFlags{Driver: &driver.Driver{}, cmd: cmd}, cmd.Flags()
	flags.StringArrayVarP(&l.DebugFiles, "dwarf", "D", nil,
		"take names from the debug info in `FILE`: an unstripped or unlinked object, or a folder; may repeat")
	flags.Func("btf", "relocate against the kernel's types in `FILE`: raw BTF or a vmlinux", func(path string) error {
		l.Target.BTF.Text = path
		if path == "" || path == standardStream {
			return errors.New("want a file name")
		}
		return nil
	})
	flags.BoolVar(&l.noJIT, "no-jit", false, "apply the rules of the interpreter")
	addFlag(cmd, "constants", l.setConstants, oneOf(constantModes...),
		"give load-time constants `VALUES`: any, of which the worst count, or initial, the object's own (default any)")
	flags.FuncP("set", "G", "fix a load-time constant by `NAME=VALUE`, such as cfg.flags=0x4; may repeat", l.set)
	flags.String("config", "", "read the project `FILE` (default: "+project.Name+", here or above)")
	flags.Bool("no-config", false, "read no project file")
	completeFlag(cmd, "set", completeConstants)
	completeFlag(cmd, "config", cobra.FixedCompletions([]string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt))
	return l
}

// addProgramFlag gives cmd --program.
func addProgramFlag(cmd *cobra.Command, globs *[]string) {
	cmd.Flags().StringArrayVar(globs, "program", nil, "keep only the programs that match `GLOB`; may repeat")
	completeFlag(cmd, "program", completePrograms)
}

func addFlag(cmd *cobra.Command, name string, set func(string) error, complete cobra.CompletionFunc, usage string) {
	cmd.Flags().Func(name, usage, set)
	completeFlag(cmd, name, complete)
}

// keepLast is for a flag whose last value counts, and is put in a list of one.
func keepLast[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*list = []T{value}
		return err
	}
}

// keepAll is for a flag that may repeat, or have commas between its values.
func keepAll[T any](list *[]T, parse func(string) (T, error)) func(string) error {
	return func(texts string) error {
		for text := range strings.SplitSeq(texts, ",") {
			value, err := parse(text)
			if err != nil {
				return err
			}
			*list = append(*list, value)
		}
		return nil
	}
}

func parseName(text string) (string, error) {
	if text == "" {
		return "", errors.New("want a name")
	}
	return text, nil
}

func archUsage(note string) string {
	return fmt.Sprintf("apply the rules of `ARCH`: %s%s (default %s, or that of a saved report)",
		strings.Join(project.ArchNames, ", "), note, verifier.DefaultArch)
}

var constantModes = []string{"any", "initial"}

func (l *loadFlags) setConstants(mode string) error {
	if mode != "any" && mode != "initial" {
		return near.Suggest(errors.New("no such values"), mode, constantModes)
	}
	l.Constants.Settings.Initial = mode == "initial"
	return nil
}

func (l *loadFlags) set(text string) error {
	name, value, _ := strings.Cut(text, "=")
	setting := model.Setting{Name: strings.TrimSpace(name), Value: strings.TrimSpace(value)}
	if setting.Name == "" || setting.Value == "" {
		return errors.New("want NAME=VALUE, such as level=2")
	}
	l.Constants.Settings.Set = append(l.Constants.Settings.Set, setting)
	return nil
}
