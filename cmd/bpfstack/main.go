// Command bpfstack tells where a BPF program's stack goes and whether the kernel will accept it.
package main

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/exporters"
)

const (
	exitDone        = 0
	exitCheckFailed = 1
	exitError       = 2
)

// errCheckFailed ends a command with exitCheckFailed and no message: its output has said why.
var errCheckFailed = errors.New("check failed")

func main() {
	// A reader that stops early must not change the exit status of a check.
	signal.Ignore(syscall.SIGPIPE)
	os.Exit(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(append([]string{}, args...)) // cobra reads os.Args in place of nil
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	return conclude(root, root.Execute())
}

// conclude prints one line for each error that err joins, and returns the gravest exit status.
func conclude(cmd *cobra.Command, err error) int {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		status := exitDone
		for _, part := range joined.Unwrap() {
			status = max(status, conclude(cmd, part))
		}
		return status
	}
	switch {
	case err == nil, isClosedPipe(err):
		return exitDone
	case errors.Is(err, errCheckFailed):
		return exitCheckFailed
	}
	say(cmd, err.Error())
	return exitError
}

// say prints each message as one line on standard error, where a failure to write has nowhere to be reported.
func say(cmd *cobra.Command, messages ...string) {
	for _, message := range messages {
		cmd.PrintErrln("bpfstack:", exporters.Printable(strings.TrimSpace(message)))
	}
}
