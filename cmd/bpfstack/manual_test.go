package main

import (
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
)

var consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")

// TestManualShowsRealOutput runs the console examples of these pages. A line of "..." stands for any lines.
func TestManualShowsRealOutput(t *testing.T) {
	t.Chdir("../..")
	for _, page := range []string{"docs/formats.md", "docs/diff.md", "docs/stackwhere.md"} {
		text, err := os.ReadFile(page)
		blocks := consoleBlock.FindAllStringSubmatch(string(text), -1)
		if len(blocks) == 0 {
			t.Fatalf("%s has no example: %v", page, err)
		}
		for _, block := range blocks {
			for _, example := range strings.Split(block[1], "$ bpfstack ")[1:] {
				args, want, _ := strings.Cut(example, "\n")
				var out strings.Builder
				status := run(strings.Fields(args), nil, &out, io.Discard)
				pattern := strings.ReplaceAll(regexp.QuoteMeta(want), `\.\.\.`+"\n", `(?s:.*)`)
				if status != exitDone || !regexp.MustCompile(`\A`+pattern+`\z`).MatchString(out.String()) {
					t.Errorf("%s: bpfstack %s exits %d and prints\n%s", page, args, status, &out)
				}
			}
		}
	}
}
