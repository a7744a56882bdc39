package compile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// bpfCPU matches the flag that is llc's in a command whose clang compiles for the host.
var bpfCPU = regexp.MustCompile(`^-mcpu=(?:v\d|probe|generic)$`)

// throughIR has clang stop at IR, and returns the llc that went on from there.
func (b *Builder) throughIR(ctx context.Context, c Command, object string) (string, error) {
	ir, args, target := filepath.Join(b.Folder, "module.bc"), c.args, c.value("-target", "--target")
	if !strings.HasPrefix(target, "bpf") {
		args = without(args, bpfCPU)
	}
	if err := b.run(ctx, c.program, args, "-g", "-emit-llvm", "-c", "-o", ir); err != nil {
		return "", err
	}
	flags := []string{ir}
	for _, f := range flagsOf(c.args) {
		if bpfCPU.MatchString(f[0]) {
			flags = append(without(flags, bpfCPU), f[0])
		} else if f[0] == "-mllvm" {
			flags = append(flags, f[1:]...)
		}
	}
	if strings.HasPrefix(target, "bpfeb") {
		flags = append(flags, "-march=bpfeb")
	}
	return b.generate(ctx, generators(c.program), flags, object)
}

func (b *Builder) fromIR(ctx context.Context, c Command, object string) error {
	args := slices.Clone(c.args)
	for i, file := range args {
		if filepath.Ext(file) != ".ll" || strings.HasPrefix(file, "-") {
			continue
		}
		text, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		if module := lastModule(text); len(module) < len(text) {
			args[i] = filepath.Join(b.Folder, "module.ll")
			if err := os.WriteFile(args[i], module, 0o600); err != nil {
				return err
			}
		}
	}
	programs := []string{c.program}
	if c.program == "" {
		programs = generators("")
	}
	_, err := b.generate(ctx, programs, args, object)
	return err
}

var afterModule = regexp.MustCompile(`(?m)^(?:error: |Traceback |Exception: )`)

// lastModule cuts the program out of what bcc prints, which has a module for the host before it.
func lastModule(text []byte) []byte {
	text = text[max(0, bytes.LastIndex(text, []byte("; ModuleID = "))):]
	if at := afterModule.FindIndex(text); at != nil {
		return text[:at[0]]
	}
	return text
}

// generate returns the first llc that makes an object. An old one can neither raise the limit nor read newer IR.
func (b *Builder) generate(ctx context.Context, programs, args []string, object string) (string, error) {
	args = append(slices.Clone(args), "-filetype=obj", "-stack-size-section", "-o", object)
	if (Command{args: args}).value("-march", "--march", "-mtriple", "--mtriple") == "" {
		args = append(args, "-march=bpf")
	}
	failure := errors.New("generating code from LLVM IR takes llc, and none is on PATH")
	for _, program := range programs {
		tooOld, err := b.runRaised(ctx, program, args)
		if tooOld {
			err = fmt.Errorf("a frame is over the limit, and %s cannot raise it: install llc 17 or later", program)
		}
		if err == nil {
			return program, nil
		}
		failure = err
	}
	return "", failure
}

// generators returns each llc that can be found: the compiler's own, the default one, and then the others by age.
func generators(compiler string) []string {
	var names []string
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		found, _ := filepath.Glob(filepath.Join(folder, "llc-[0-9]*")) // A folder's name may be no pattern.
		for _, file := range found {
			names = append(names, filepath.Base(file))
		}
	}
	version := func(name string) int {
		number, _ := strconv.Atoi(strings.TrimPrefix(name, "llc-"))
		return number
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(version(a), version(b)) })
	names = slices.Insert(names, 0, "llc")
	if file := resolve(compiler); file != "" {
		names = slices.Insert(names, 0, filepath.Join(filepath.Dir(file), "llc"))
	}
	seen := map[string]bool{"": true}
	return slices.DeleteFunc(names, func(name string) bool {
		file := resolve(name)
		defer func() { seen[file] = true }()
		return seen[file]
	})
}

// resolve returns the file of a program, or nothing if there is none.
func resolve(program string) string {
	file, err := exec.LookPath(program)
	if err != nil {
		return ""
	}
	file, _ = filepath.EvalSymlinks(file)
	return file
}
