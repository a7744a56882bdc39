// Package verifierlog finds a refusal in the kernel verifier's log, as people have it.
//
// The log may be wrapped by a loader, have a prefix before each line, be escaped inside a string, be cut to its end
// or lie among other text. So no line is expected to start with anything: an instruction or a known message is looked
// for anywhere in it, and what stands before an instruction tells which of the next lines are the kernel's too.
//
// The input is read once, a line at a time, and what is kept of it has a fixed bound.
package verifierlog

import (
	"bufio"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Refusal is what a log says of one program that the kernel refused.
type Refusal struct {
	// Program is the name or the section that the loader gives, if any.
	Program string
	Message Message
	// Path holds the instructions that led to the refusal, as far back as the log shows them.
	Path []Index
	// Instructions holds those of any path. Of a very long log it holds the first and the last.
	Instructions map[Index]Instruction
	// Depths holds the frame of each function so far, in their order, where the loader asked for statistics.
	Depths []model.Bytes
	// Functions holds their names, which the statistics have since Linux 7.3.
	Functions []string
	// Build is set if the message is a compiler's.
	Build *Build
	// Others names the first programs of the other refusals in the input, and OtherCount counts those refusals.
	Others     []string
	OtherCount int

	newest Index
	// pointers holds, by register, the last stack address that the log shows in it, as text.
	pointers [framePointer]string
}

// The reasons why [Read] finds no refusal.
var (
	ErrNone = errors.New("no refusal by the verifier is in the log: give the whole log, or its end")
	errCut  = errors.New("the log ends before the verifier's message: give its end, or use a larger log buffer")
	errLate = errors.New("the log starts after the verifier's message: give it from before \"Verification failed\"")
)

// Read returns the last refusal in the input, among those of programs that are wanted or have no name.
// One that shows instructions or is about the stack goes before one that does not.
func Read(input io.Reader, wanted func(program string) bool) (*Refusal, error) {
	r := reader{wanted: wanted}
	scanner := bufio.NewScanner(input)
	scanner.Buffer(make([]byte, maxLine), maxLine)
	scanner.Split(splitLines)
	for scanner.Scan() {
		if len(scanner.Bytes()) == 0 {
			continue
		}
		if line := unescape(scanner.Text()); !r.remark(line) {
			r.kernelLine(line)
		}
		r.lines++
	}
	if err := scanner.Err(); err != nil {
		return nil, err
	}
	r.finish()
	r.settle()
	switch {
	case r.best != nil:
		r.best.Others, r.best.OtherCount = r.others, r.otherCount
		return r.best, nil
	case len(r.others) > 0:
		return nil, errors.New("the log refuses only " + strings.Join(r.others, ", "))
	case r.failedBuild != nil:
		return r.failedBuild, nil
	case r.late:
		return nil, errLate
	case r.cut:
		return nil, errCut
	}
	return nil, ErrNone
}

const (
	// mostTail is how many lines after an instruction may hold the message.
	mostTail         = 128
	mostMessageLines = 3
	mostOthers       = 8
	// mostFunctions is above what any kernel takes in one program.
	mostFunctions = 1024
)

type reader struct {
	wanted func(program string) bool
	lines  int
	log
	// latest is the last refusal that has ended. The lines after it may still give its name.
	latest, best *Refusal
	others       []string
	otherCount   int
	cut, late    bool
	// commands are the last that may have run a compiler, and failedBuild is its first error.
	commands    []string
	failedBuild *Refusal
}

// log is the state of reading one program's log.
type log struct {
	refusal Refusal
	// opened says that a loader has announced the log, and counted that the verifier's statistics have begun.
	opened, counted bool
	// diagnosed says that the account has begun which Linux 7.3 adds after its message. It quotes much else.
	diagnosed bool
	// prefix is what stood before the last instruction, or before the statistics.
	prefix string
	// echo is the last line that may quote the source, and tail all that came after the last instruction.
	echo string
	tail []string
	// torn says that the path is one instruction from the input's first line, which may have lost its start.
	torn bool
}

func (r *reader) kernelLine(line string) {
	if prefix, index, text, ok := findInstruction(line); ok {
		if instruction, message, ok := joined(text); ok {
			r.instruction(prefix, index, instruction)
			r.prefix = ""
			r.kernelLine(message)
			r.finish()
			return
		}
		r.instruction(prefix, index, text)
		r.refusal.notePointers(text)
		return
	}
	if r.statistics(line) || r.diagnosis(line) {
		return
	}
	if holdsAny(line, "regs=", "last_idx") || strings.TrimSpace(line) == "" {
		return
	}
	r.refusal.notePointers(line)
	if match := jump.FindStringSubmatch(line); match != nil {
		r.refusal.resume(Index(number(match[1])))
		return
	}
	r.noteCommand(line)
	if r.buildError(line) {
		return
	}
	if message, ok := findMessage(line); ok {
		if r.refusal.Message.Text != "" {
			r.finish()
		}
		r.refusal.Message = message
		return
	}
	if strings.Contains(line, "; ") {
		r.echo = line
	}
	if len(r.tail) == mostTail && len(r.refusal.Instructions) == 0 {
		r.tail = slices.Delete(r.tail, 0, mostTail/2)
	}
	if len(r.tail) < mostTail {
		r.tail = append(r.tail, line)
	}
}

func (r *reader) instruction(prefix string, index Index, text string) {
	echo := r.echo
	if r.refusal.Message.Text != "" || r.counted || r.diagnosed {
		r.finish()
	}
	if r.torn && len(r.refusal.Path) == 1 && index != r.refusal.Path[0]+1 {
		r.refusal = Refusal{}
	}
	r.torn = r.lines == 0 && index != 0
	source, isQuote := strings.CutPrefix(trimLike(echo, prefix), "; ")
	if !isQuote {
		source = ""
	}
	r.refusal.step(index, text, source)
	r.prefix, r.echo, r.tail = prefix, "", r.tail[:0]
}

var diagnosisHeading = regexp.MustCompile(
	`(Verification failed: [A-Z][a-z]+ ?[A-Z:].*)|\b(?:Causal path|Suggestion):"?$`)

// diagnosis skips the lines between Linux 7.3's message and its statistics.
func (r *reader) diagnosis(line string) bool {
	if r.diagnosed || !holdsAny(line, "Verification failed: ", "Suggestion:", "Causal path:") {
		return r.diagnosed
	}
	at := diagnosisHeading.FindStringSubmatchIndex(line)
	if at == nil {
		return false
	}
	r.prefix, r.diagnosed = line[:at[0]], true
	if at[2] < 0 && len(r.refusal.Instructions) == 0 {
		r.tail, r.late = nil, true
	}
	return true
}

var statistic = regexp.MustCompile(`verification time \d+ usec|insns processed \d+|` +
	`stack depth (?:max \d+|([\d+]+)(?: max|\s*$|"))|(processed \d+ insns)|` +
	`subprog \d+ \((\S+)\) \w+ insns_self .* stack (\d+)`)

// statistics reads the lines that end a log.
func (r *reader) statistics(line string) bool {
	if !holdsAny(line, "processed ", "stack depth ", " usec", " insns_self ") {
		return false
	}
	at := statistic.FindStringSubmatchIndex(line)
	if at == nil {
		return false
	}
	if before := line[:at[0]]; strings.Contains(before, "var-offset") {
		// The kernel ends the messages about such a store with no new line.
		r.tail = append(r.tail, before)
	} else if !r.counted {
		r.prefix = before
	}
	r.counted = true
	if at[2] >= 0 {
		r.refusal.Depths = nil
		for depth := range strings.SplitSeq(line[at[2]:at[3]], "+") {
			r.refusal.Depths = append(r.refusal.Depths, model.Bytes(number(depth)))
		}
	}
	if at[6] >= 0 && len(r.refusal.Functions) < mostFunctions {
		r.refusal.Functions = append(r.refusal.Functions, kept(line[at[6]:at[7]]))
		r.refusal.Depths = append(r.refusal.Depths, model.Bytes(number(line[at[8]:at[9]])))
	}
	if at[4] >= 0 {
		r.finish()
	}
	return true
}

// progress matches the lines in which the verifier says where it is, or that all is well.
var progress = regexp.MustCompile(`^(;|$|(\d+: )?(frame\d+: )?(R\d+|fp-\d+)(_\w+)?=|func#\d+ @|calle[re]:|` +
	`returning from callee|to caller at|(\d+: )?safe$|Validating |Func#\d+ .*is (safe|global)|parent |propagating |` +
	`(cur|old) state:|mark_precise|subprog \d+ |frame \d+: propagating|\d+:$|libbpf: *$)`)

// saidLast returns the lines after the last instruction that are a message of the kernel's.
func (l *log) saidLast() []string {
	var said []string
	for _, line := range l.tail {
		text := unquoted(trimLike(line, l.prefix))
		if !progress.MatchString(text) {
			said = append(said, text)
		}
	}
	shown, ended := len(l.refusal.Instructions) > 0, l.counted || l.diagnosed
	if !shown {
		// Only its words tell a message from any other line.
		lines := l.tail
		if ended {
			lines = lines[max(0, len(lines)-mostMessageLines):]
		}
		for _, line := range slices.Backward(lines) {
			if message, ok := find(line, sayings); ok {
				return []string{message.Text}
			}
		}
	}
	switch {
	case len(said) == 0, !shown && !ended && !l.opened:
		return nil
	case !ended:
		// Nothing says where the kernel's words end and the loader's begin.
		if len(said) > 1 && namedRegister.MatchString(said[1]) {
			return said[:2]
		}
		return said[:1]
	case !shown:
		return said[len(said)-1:]
	}
	return said[max(0, len(said)-mostMessageLines):]
}

// finish ends one program's log.
func (r *reader) finish() {
	if r.refusal.Message.Text == "" && len(r.tail) > 0 {
		r.refusal.Message = otherMessage(r.saidLast())
	}
	if refusal := r.refusal; refusal.Message.Text == "" {
		r.cut = r.cut || len(refusal.Instructions) > 0 && !r.counted
	} else if r.latest == nil || !r.latest.absorb(&refusal) {
		r.settle()
		r.latest = &refusal
	}
	r.log = log{}
}

// absorb takes in a second account of the same refusal: programs print both the short error and the whole log.
func (r *Refusal) absorb(next *Refusal) bool {
	sameName := r.Program == "" || next.Program == "" || r.Program == next.Program
	oneIsShort := min(len(r.Instructions), len(next.Instructions)) <= 1 || slices.Equal(r.Path, next.Path)
	if !sameName || !oneIsShort || lastLine(r.Message.Text) != lastLine(next.Message.Text) {
		return false
	}
	program := max(r.Program, next.Program)
	if len(next.Instructions) > len(r.Instructions) || len(next.Depths) > len(r.Depths) {
		*r = *next
	}
	r.Program = program
	return true
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// settle decides between the latest refusal and the best before it.
func (r *reader) settle() {
	loser := r.latest
	if loser == nil {
		return
	}
	r.latest = nil
	if (loser.Program == "" || r.wanted(loser.Program)) && (r.best == nil || loser.telling() || !r.best.telling()) {
		r.best, loser = loser, r.best
	}
	if loser == nil || loser.Program == "" && !loser.telling() {
		return
	}
	r.otherCount++
	if loser.Program != "" && len(r.others) < mostOthers && !slices.Contains(r.others, loser.Program) {
		r.others = append(r.others, loser.Program)
	}
}

func (r *Refusal) telling() bool { return len(r.Instructions) > 0 || r.Message.Meaning != nil }
