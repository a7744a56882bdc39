package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/cmd/internal/driver"
	"github.com/bpfstack/bpfstack/cmd/internal/project"
	"github.com/bpfstack/bpfstack/exporters"
)

func newInitCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "init PATH...",
		Short: "Write a project file that gates the objects",
		Long: `Write a commented .bpfstack.yaml, so that "bpfstack check" is the whole gate. It lists the prog
arrays, externs and load-time constants of the objects, and marks what it had to assume TODO.
If programs fail, it lists them and names the oldest released kernel that would pass, but it neither
raises the kernel nor leaves an object out. It overwrites nothing.`,
		Example: "  bpfstack init testdata/diff/old.o\n" +
			"  bpfstack init --kernel 5.15 --kernel 6.12 --arch x86_64,arm64 build",
		Args: withUsage(cobra.MinimumNArgs(1)),
	}
	var target driver.Target
	addTargetLists(cmd, &target)
	cmd.Flag("arch").Usage = "gate on `ARCH`: " + strings.Join(project.ArchNames, ", ") +
		"; may repeat (default x86_64)"
	path := cmd.Flags().String("config", project.Name, "write to `FILE`")
	cmd.RunE = func(cmd *cobra.Command, paths []string) error {
		if slices.Contains(paths, standardStream) {
			return errors.New("a project file cannot name standard input: give the path of an object or a folder")
		}
		if _, err := os.Lstat(*path); err == nil {
			return fmt.Errorf("%s exists already, and init overwrites nothing", *path)
		}
		draft, err := connect(cmd, &driver.Driver{Target: target}).Draft(paths, filepath.Dir(*path))
		if err != nil {
			return err
		}
		text, assumptions := draft.Text()
		if err := createFile(*path, text); err != nil {
			return err
		}
		// The TODO lines are repeated, so that no assumption goes unseen.
		const mostFailures = 40
		news := fmt.Sprintf("Wrote %s. Run \"bpfstack check\" to apply it.\n", exporters.Printable(*path))
		for _, sentence := range slices.Concat(assumptions, draft.Outlook(mostFailures)) {
			news += exporters.Printable(sentence) + "\n"
		}
		return writeTo(cmd, standardStream, verbatim([]byte(news)))
	}
	return cmd
}

// createFile fails if the path exists, and leaves no part of a file behind.
func createFile(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
