package verifierlog

import (
	"cmp"
	"regexp"
	"strings"
)

// remarks are what loaders say around the verifier's log. The pattern's group, if any, is the program.
var remarks = []struct {
	// opens says that it comes before a program's log, which may start on the same line. Otherwise it closes one.
	opens   bool
	pattern *regexp.Regexp
}{
	// libbpf, and so bpftool, bpftrace and today's iproute2. Before 0.7 it named the section, after the log.
	{true, regexp.MustCompile(`(?:prog '([^']+)': )?-- BEGIN (?:PROG LOAD|DUMP) LOG -+`)},
	{false, regexp.MustCompile(`-- END (?:PROG LOAD )?LOG --`)},
	{true, regexp.MustCompile(`prog '([^']+)': BPF program load failed.*`)},
	{false, regexp.MustCompile(`prog '([^']+)': failed to load|failed to load program '([^']+)'$`)},
	// aya, as an error's text and in its debugging form. It leaves the name to its caller.
	{true, regexp.MustCompile("(?:program ['`]([^'`]+)['`].*)?Verifier output:")},
	{true, regexp.MustCompile(`verifier_log: "?`)},
	// cilium/ebpf. The log follows the name of the error number.
	{true, regexp.MustCompile(`(?:program (\S+): )?(?:can't )?load program(?: with\w* BTF)?: [^:]*:?`)},
	// iproute2's own loader.
	{true, regexp.MustCompile(`Prog section '([^']+)' rejected.*`)},
}

// remark reads a loader's words in a line, and reports whether it has any.
func (r *reader) remark(line string) bool {
	if !holdsAny(line, "-- ", "load", "erifier", "Prog section") {
		return false
	}
	for _, remark := range remarks {
		match := remark.pattern.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if program := kept(strings.Join(match[1:], "")); remark.opens {
			r.open(program, line[remark.pattern.FindStringIndex(line)[1]:])
		} else {
			r.close(program)
		}
		return true
	}
	return false
}

// open starts a program's log with the rest of a line. A loader may announce it twice, and name it only once.
func (r *reader) open(program, rest string) {
	if len(r.refusal.Instructions) == 0 && r.refusal.Message.Text == "" {
		program = cmp.Or(program, r.refusal.Program)
	}
	r.opened = false
	r.finish()
	r.refusal.Program, r.opened = program, true
	whole := omitted.ReplaceAllString(rest, "")
	r.kernelLine(whole)
	if whole != rest {
		r.finish()
	}
}

func (r *reader) close(program string) {
	r.finish()
	if r.latest != nil && r.latest.Program == "" {
		r.latest.Program = program
	}
}

// omitted ends the one line that cilium/ebpf makes of a log.
var omitted = regexp.MustCompile(` \(\d+ line\(s\) omitted\).*`)

// joined splits the text of an instruction from the message that cilium/ebpf has put after it, if it has.
func joined(text string) (instruction, message string, ok bool) {
	at := strings.IndexAny(text, ":;")
	if at < 0 || !strings.HasPrefix(text[at:], ": ") || branchThenNumber.MatchString(text[:at]) {
		return text, "", false
	}
	message = unquoted(omitted.ReplaceAllString(text[at+2:], ""))
	return text[:at], message, !progress.MatchString(message)
}

// branchThenNumber matches a branch that shares its line with the state of the next instruction.
var branchThenNumber = regexp.MustCompile(`pc[-+]\d+ +\d+$`)
