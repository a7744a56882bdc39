package verifierlog

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Build is what a compiler's error says, besides its message.
type Build struct {
	model.Position
	Function string
	// Command is the one that failed, if the input echoes it as make does, and it has no word that a shell acts on.
	Command string
}

var (
	errorPosition = regexp.MustCompile(`([^\s:"]+):(\d{1,9}):(?:\d+:)? `)
	errorFunction = regexp.MustCompile(`in function (\S+)`)
	// compileCommand ends before a pipe into llc, which "compile" does without.
	compileCommand = regexp.MustCompile(
		`(?:^|\s)((?:[\w./+-]*/)?(?:clang|bpf-[\w-]*gcc)[\d.-]*(?: +[\w./,:=+@%-]+)+) *(?:$|\|.*?( -mcpu=\w+|$))`)
)

// mostCommands is how many may have been started since the one that fails.
const mostCommands = 64

func (r *reader) noteCommand(line string) {
	if !strings.Contains(line, " -c ") {
		return
	}
	if match := compileCommand.FindStringSubmatch(line); match != nil {
		r.commands = append(r.commands[max(0, len(r.commands)-mostCommands):], match[1]+match[2])
	}
}

// buildError reads a line that is a compiler's error about the stack. Of several, the first says the most.
func (r *reader) buildError(line string) bool {
	if !holdsAny(line, "error", "stack limit") {
		return false
	}
	message, ok := find(line, buildSayings)
	if !ok || r.failedBuild != nil {
		return ok
	}
	build := &Build{}
	if match := errorPosition.FindStringSubmatch(line); match != nil && match[1] != "<unknown>" {
		build.Position = model.Position{File: kept(match[1]), Line: int(number(match[2]))}
	}
	if match := errorFunction.FindStringSubmatch(line); match != nil {
		build.Function = kept(match[1])
	}
	for _, command := range slices.Backward(r.commands) {
		// The error may be in a header, which no command names.
		if strings.Contains(command, path.Base(build.File)) {
			build.Command = command
			break
		} else if len(r.commands) == 1 {
			build.Command = command
		}
	}
	r.failedBuild = &Refusal{Message: message, Build: build}
	return true
}
