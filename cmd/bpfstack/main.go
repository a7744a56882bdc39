// Command bpfstack tells where a BPF program's stack goes and whether the kernel will accept it.
package main

import (
	"os"

	"github.com/spf13/cobra"
)

func main() {
	if newRootCommand().Execute() != nil {
		os.Exit(2)
	}
}

func newRootCommand() *cobra.Command {
	return &cobra.Command{Use: "bpfstack", Short: "Show where a BPF program's stack goes and whether the kernel will accept it"}
}
