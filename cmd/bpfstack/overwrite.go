package main

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/collect"
)

// replacedFile is one that exists, and that the command's --output would replace.
type replacedFile struct {
	path string
	info fs.FileInfo
}

func replacedFiles(cmd *cobra.Command) (files []replacedFile) {
	outputs, _ := cmd.Flags().GetStringArray("output") // A command without the flag has none.
	for _, path := range outputs {
		if info, err := os.Stat(path); path != standardStream && err == nil && info.Mode().IsRegular() {
			files = append(files, replacedFile{path, info})
		}
	}
	return files
}

// refuseOverwriting returns an error if the command's --output names one of the files that it reads.
func refuseOverwriting(cmd *cobra.Command, inputs ...string) error {
	for _, output := range replacedFiles(cmd) {
		for _, input := range inputs {
			if isAt(output.info, input) || input == standardStream && isOpenAs(output.info, cmd.InOrStdin()) {
				return fmt.Errorf("%s is read by this command, so --output will not overwrite it", output.path)
			}
		}
	}
	return nil
}

// refuseCompiled returns an error if --output names an object or a program, whether or not the command reads it.
func refuseCompiled(cmd *cobra.Command) error {
	for _, output := range replacedFiles(cmd) {
		if isOpenAs(output.info, cmd.OutOrStdout()) || isOpenAs(output.info, cmd.ErrOrStderr()) {
			continue // It is added to.
		}
		head, err := headOf(output.path)
		if err != nil {
			return fmt.Errorf("--output will not overwrite a file that it cannot look at: %w", err)
		} else if collect.IsCompiled(head) {
			return fmt.Errorf("%s is an object or a program, so --output will not overwrite it", output.path)
		}
	}
	return nil
}

// headSize is enough of a file to tell its kind.
const headSize = 64

func headOf(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, headSize))
}

func isAt(file fs.FileInfo, path string) bool {
	info, err := os.Stat(path)
	return path != standardStream && err == nil && os.SameFile(info, file)
}

// refuseRepeats returns an error if two outputs are one file. A device such as /dev/null may repeat.
func refuseRepeats(outputs []string) error {
	for i, output := range outputs {
		for _, earlier := range outputs[:i] {
			if isSameOutput(earlier, output) {
				return fmt.Errorf("--output %s and --output %s would write one file twice", earlier, output)
			}
		}
	}
	return nil
}

func isSameOutput(a, b string) bool {
	if a == standardStream || b == standardStream {
		return a == b
	}
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	if firstErr == nil && secondErr == nil {
		return first.Mode().IsRegular() && os.SameFile(first, second)
	}
	first, firstErr = os.Stat(filepath.Dir(a))
	second, secondErr = os.Stat(filepath.Dir(b))
	return firstErr == nil && secondErr == nil && os.SameFile(first, second) && filepath.Base(a) == filepath.Base(b)
}
