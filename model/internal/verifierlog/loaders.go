package verifierlog

import (
	"regexp"
	"strings"
)

// effect is what a loader's own words mean for the log.
type effect int

const (
	// opens comes before a program's log, which may start on the same line.
	opens effect = iota
	closes
)

// remark is something that a loader says around the verifier's log. The pattern's group, if any, is the program.
type remark struct {
	marker  string
	effect  effect
	pattern func() *regexp.Regexp
}

func remarked(marker string, effect effect, pattern string) remark {
	return remark{marker, effect, onDemand(pattern)}
}

var remarks = []remark{
	// libbpf, and so bpftool, bpftrace and today's iproute2. Before 0.7 it named the section, after the log.
	remarked("-- BEGIN ", opens, `(?:prog '([^']+)': )?-- BEGIN (?:PROG LOAD|DUMP) LOG -+`),
	remarked("-- END ", closes, `-- END (?:PROG LOAD )?LOG --`),
	remarked("program load failed", opens, `prog '([^']+)': BPF program load failed.*`),
	remarked("failed to load", closes, `prog '([^']+)': failed to load|failed to load program '([^']+)'$`),
	// aya, as an error's text and in its debugging form. It leaves the name to its caller.
	remarked("Verifier output:", opens, "(?:program ['`]([^'`]+)['`].*)?Verifier output:"),
	remarked("verifier_log: ", opens, `verifier_log: "?`),
	// cilium/ebpf. The log follows the name of the error number.
	remarked("load program", opens, `(?:program (\S+): )?(?:can't )?load program(?: with\w* BTF)?: [^:]*:?`),
	// iproute2's own loader.
	remarked("Prog section", opens, `Prog section '([^']+)' rejected.*`),
}

// findRemark returns a loader's words in a line, the program that they name and the rest of the line.
func findRemark(line string) (what effect, program, rest string, ok bool) {
	// Each marker has one of these.
	if !strings.Contains(line, "-- ") && !strings.Contains(line, "load") && !strings.Contains(line, "erifier") &&
		!strings.Contains(line, "Prog s") {
		return 0, "", "", false
	}
	for _, r := range remarks {
		if !strings.Contains(line, r.marker) {
			continue
		}
		if at := r.pattern().FindStringSubmatchIndex(line); at != nil {
			for i := 2; i < len(at); i += 2 {
				if at[i] >= 0 {
					program = kept(line[at[i]:at[i+1]])
				}
			}
			return r.effect, program, line[at[1]:], true
		}
	}
	return 0, "", "", false
}

// shortened matches the one line that cilium/ebpf makes of a log: the message, after an instruction if it
// starts with a register.
var shortened = regexp.MustCompile(`^ *(?:(\d+: \([0-9a-f]{2}\) .*?): (R\d.*)|(\S.*)) \(\d+ line\(s\) omitted\)`)

// expand returns the lines that a shortened log has kept.
func expand(text string) ([]string, bool) {
	if !strings.Contains(text, "omitted)") {
		return nil, false
	}
	match := shortened.FindStringSubmatch(text)
	if match == nil {
		return nil, false
	}
	return match[1:], true
}
