package main

import (
	"bytes"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/bpfstack/bpfstack/collect"
)

// sourceGuard keeps --output from replacing a file that an input names as its source.
//
// An object may have been built in another folder, and a checkout may hold several copies of a file.
// So any file of that name counts.
type sourceGuard struct {
	outputs []replacedFile
	// sources is the set of those that the inputs have named so far.
	sources sync.Map
}

// newSourceGuard watches the outputs that exist. JSON and HTML are no source, which spares a repeated run the search.
func newSourceGuard(cmd *cobra.Command) *sourceGuard {
	return &sourceGuard{outputs: slices.DeleteFunc(replacedFiles(cmd), func(output replacedFile) bool {
		head, _ := headOf(output.path) // Without it the file is watched.
		return bytes.HasPrefix(head, []byte("{\n  \"")) || bytes.HasPrefix(head, []byte("<!"))
	})}
}

// visitor is nil if there is nothing to watch.
func (g *sourceGuard) visitor() collect.SourceVisitor {
	if len(g.outputs) == 0 {
		return nil
	}
	return func(file string) { g.sources.LoadOrStore(file, true) }
}

// refusal is for the inputs that have been read so far.
func (g *sourceGuard) refusal() error {
	for _, output := range g.outputs {
		linked, _ := filepath.EvalSymlinks(output.path) // It has been found.
		for key := range g.sources.Range {
			source, _ := key.(string)
			name := path.Base(strings.ReplaceAll(source, `\`, "/"))
			isNamesake := func(own string) bool { return strings.EqualFold(name, filepath.Base(own)) }
			if source != "" && (isNamesake(output.path) || isNamesake(linked) || isAt(output.info, source)) {
				return fmt.Errorf("an input names %s as its source, so --output will not overwrite it", output.path)
			}
		}
	}
	return nil
}
