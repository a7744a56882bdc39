package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/bpfstack/bpfstack/collect"
	"github.com/bpfstack/bpfstack/exporters"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

const kernelBTF = "/sys/kernel/btf/vmlinux"

// typeQuestions are the flags that choose a question. Each is named as its question is.
var typeQuestions = []struct {
	question        ctype.Question
	shorthand, help string
	hasSubject      bool
}{
	{ctype.Sizes, "s", "list each type's size and number of holes", false},
	{ctype.MemberCounts, "n", "list each type's number of members", false},
	{ctype.MethodCounts, "m", "list how many function parameters point to each struct", false},
	{ctype.Containers, "i", "list the types that have a member of the type `NAME`", true},
	{ctype.PointersTo, "f", "list the members that point to the type `NAME`, which may be void", true},
}

type typesCommand struct {
	query   ctype.Query
	options collect.TypeOptions
	style   exporters.TypeStyle
	outputs *outputs[*ctype.Answer]
}

func newTypesCommand() *cobra.Command {
	c := &typesCommand{}
	cmd := &cobra.Command{
		Use:   "types [FILE] [NAME,...]",
		Short: "Show struct layouts and answer queries about types, as pahole does",
		Long: `Show struct layouts, with their holes and padding, and answer queries about types.

FILE is raw BTF, or an ELF file with DWARF or BTF. Without one, it is the running kernel's
` + kernelBTF + `, and a sole argument that is no file is a list of names.
Without a name, every struct and union is shown.`,
		Example: `  bpfstack types --on-stack -R testdata/waste.o   # what a better order would save
  bpfstack types tcp_sock,sk_buff                 # from the running kernel
  bpfstack types --sizes --prefix bpf_ --format csv`,
		Args: withUsage(cobra.MaximumNArgs(2)),
		RunE: c.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.SetNormalizeFunc(paholeSpelling)
	flags.StringArrayVarP(&c.query.Names, "class_name", "C", nil, "show only the types in `NAMES`, separated by commas")
	flags.BoolVarP(&c.query.Expand, "expand_types", "E", false, "spell out nested structs, unions and typedefs")
	flags.BoolVarP(&c.query.Reorder, "reorganize", "R", false, "show the members in a packed order, and its saving")
	flags.BoolVar(&c.style.Hex, "hex", false, "write a layout's offsets and sizes in hexadecimal")
	for _, q := range typeQuestions {
		if q.hasSubject {
			flags.StringP(string(q.question), q.shorthand, "", q.help)
		} else {
			flags.BoolP(string(q.question), q.shorthand, false, q.help)
		}
	}
	flags.BoolVar(&c.query.Unions, "unions", false, "keep only unions")
	flags.StringVarP(&c.query.Prefix, "prefix", "y", "", "keep only the types whose name starts with `PREFIX`")
	flags.BoolVar(&c.options.Stack, "on-stack", false, "keep only the types that occupy stack in FILE, a BPF object")
	flags.StringVarP(&c.style.Separator, "separator", "t", "",
		"put `TEXT` between the fields of a list (default a tab)")
	flags.StringVarP((*string)(&c.options.Source), "format_path", "F", "",
		"read `SOURCE`: btf or dwarf (default dwarf, where the file has it)")
	flags.StringVar(&c.options.Base, "btf_base", "", "the kernel's BTF `FILE`, which a module's BTF extends")
	completeFlag(cmd, "format_path", oneOf(string(ctype.BTF), string(ctype.DWARF)))
	c.outputs = addOutputFlags(cmd, exporters.TypeFormats(&c.style))
	return cmd
}

// paholeSpelling accepts pahole's full name for --prefix, and a hyphen or an underscore in any name.
func paholeSpelling(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	name = strings.ReplaceAll(name, "-", "_")
	switch name {
	case "prefix_filter":
		name = "prefix"
	case "on_stack":
		name = "on-stack"
	}
	return pflag.NormalizedName(name)
}

func (c *typesCommand) run(cmd *cobra.Command, args []string) error {
	path, guessed, err := c.readArguments(args)
	if err == nil {
		err = c.readFlags(cmd.Flags(), path)
	}
	if err != nil {
		return usageError(cmd, err)
	}
	if err := refuseOverwriting(cmd, path, c.options.Base); err != nil {
		return err
	}
	guard := newSourceGuard(cmd)
	c.options.Stdin, c.options.Sources = cmd.InOrStdin(), guard.visitor()
	answer, err := c.ask(cmd, path)
	if err != nil {
		if guessed {
			err = fmt.Errorf("%s is no file, and %w", args[0], err)
		}
		return err
	}
	if err := guard.refusal(); err != nil {
		return err
	}
	return c.outputs.write(cmd, answer, exporters.Options{})
}

// readArguments returns the file to read, and whether the sole argument was taken for names.
func (c *typesCommand) readArguments(args []string) (path string, guessed bool, err error) {
	path, lists := kernelBTF, c.query.Names
	switch {
	case len(args) == 1 && len(lists) == 0 && !c.options.Stack && !couldBeFile(args[0]):
		lists, guessed = args, true
	case len(args) > 0:
		path, lists = args[0], append(lists, args[1:]...)
	case c.options.Stack:
		return "", false, errors.New("--on-stack needs a BPF object")
	}
	c.query.Names = nil
	for _, list := range lists {
		for _, name := range splitTypeNames(list) {
			if name := strings.TrimSpace(name); name != "" {
				c.query.Names = append(c.query.Names, name)
			}
		}
	}
	if len(lists) > 0 && len(c.query.Names) == 0 {
		return "", false, errors.New("the list of names is empty")
	}
	return path, guessed, nil
}

// splitTypeNames splits at the commas that are not part of a name such as "pair<int, char>".
func splitTypeNames(list string) []string {
	depth := 0
	return strings.FieldsFunc(list, func(r rune) bool {
		switch r {
		case '<', '(':
			depth++
		case '>', ')':
			depth--
		}
		return r == ',' && depth <= 0
	})
}

// couldBeFile holds for a mistyped path too, since no C name has a dot or a slash.
func couldBeFile(argument string) bool {
	info, err := os.Stat(argument)
	isFile := err == nil && !info.IsDir() || errors.Is(err, fs.ErrPermission)
	return isFile || argument == standardStream || strings.ContainsAny(argument, `./\`)
}

func (c *typesCommand) readFlags(flags *pflag.FlagSet, path string) error {
	c.query.Question = ctype.Layouts
	for _, q := range typeQuestions {
		flag := flags.Lookup(string(q.question))
		if !flag.Changed || !q.hasSubject && flag.Value.String() == "false" {
			continue
		}
		if c.query.Question != ctype.Layouts {
			return fmt.Errorf("--%s and --%s cannot be combined", c.query.Question, q.question)
		}
		c.query.Question = q.question
		if q.hasSubject {
			c.query.Subject = flag.Value.String()
		}
	}
	if c.query.Question != ctype.Layouts && (c.query.Expand || c.query.Reorder) {
		return fmt.Errorf("-E and -R are for layouts, not for --%s", c.query.Question)
	}
	if !slices.Contains([]ctype.Source{"", ctype.BTF, ctype.DWARF}, c.options.Source) {
		return fmt.Errorf("unknown source %q for -F: choose btf or dwarf", c.options.Source)
	}
	if c.options.Base == "" && path != kernelBTF && filepath.Dir(path) == filepath.Dir(kernelBTF) {
		c.options.Base = kernelBTF
	}
	return nil
}

func (c *typesCommand) ask(cmd *cobra.Command, path string) (*ctype.Answer, error) {
	// A named type may be on the stack only as a part of another, so then all are read.
	if len(c.query.Names) > 0 && !c.options.Stack {
		for _, name := range append(slices.Clone(c.query.Names), c.query.Subject) {
			c.options.Names = append(c.options.Names, ctype.BareName(name))
		}
	}
	c.options.Functions = c.query.Question == ctype.MethodCounts
	set, object, err := collect.Types(path, c.options)
	if err != nil {
		return nil, err
	}
	c.query.OnStack = object
	if object != nil {
		warn(cmd, []model.Object{*object})
	}
	answer, err := set.Ask(c.query)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if object != nil && answer.Source == ctype.BTF {
		say(cmd, "warning: "+path+": BTF seldom has the types of local variables, so some may be missing")
	}
	return answer, nil
}
