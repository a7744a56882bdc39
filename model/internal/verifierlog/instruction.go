package verifierlog

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bpfstack/bpfstack/model"
)

// Index is an instruction's number in the loaded program, which has the called functions after its own.
type Index int32

// Instruction is one that the log shows.
type Instruction struct {
	// Text is as the kernel prints it, such as "(7b) *(u64 *)(r10 -8) = r1".
	// It is empty where libbpf has put a note of its own in its place.
	Text string
	// Source is the start of the line that the kernel quotes before it, if any.
	Source string
	// Position is that line's, which kernels quote since 6.9.
	model.Position
	// LoadsPointer says that it is a load, and that the state after it shows a pointer in its register.
	LoadsPointer bool
}

// findInstruction finds "12: (bf) r6 = r1" in a line, and returns what is before and after the number.
func findInstruction(line string) (prefix string, index Index, text string, ok bool) {
	at := strings.Index(line, ": (")
	for at >= 0 && !isOpcode(line[at+2:]) {
		next := strings.Index(line[at+1:], ": (")
		if next < 0 {
			return "", 0, "", false
		}
		at += 1 + next
	}
	if at < 0 {
		at = strings.Index(line, ": <invalid ")
	}
	if at < 0 {
		return "", 0, "", false
	}
	prefix = strings.TrimRight(line[:at], digits)
	number, err := strconv.ParseInt(line[len(prefix):at], 10, 32)
	// The verifier quotes earlier instructions when it walks back along a path.
	return prefix, Index(number), line[at+2:], err == nil && !strings.HasSuffix(prefix, " before ")
}

func isOpcode(text string) bool {
	const hex = digits + "abcdef"
	return len(text) > 4 && strings.IndexByte(hex, text[1]) >= 0 && strings.IndexByte(hex, text[2]) >= 0 &&
		text[3:5] == ") "
}

// jump matches "from 12 to 30:", with which the verifier takes up a branch that it had put off.
var jump = regexp.MustCompile(`from (\d{1,9}) to \d+(?::| \(spec)`)

// Opcode returns the instruction's first byte. It reports false if there is no text.
func (i Instruction) Opcode() (uint8, bool) {
	if !isOpcode(i.Text) {
		return 0, false
	}
	return uint8(number("0x" + i.Text[1:3])), true
}

// Operands are the registers and the numbers in the text of an instruction, each in their order.
// They are the same in every kernel's spelling. A number is cut to the 32 bits of an immediate.
type Operands struct {
	Registers []uint8
	Numbers   []int32
}

var operand = regexp.MustCompile(`\b[rw](\d\d?)\b|(?:[ #\[]|pc)([-+]?(?:0x[0-9a-f]{1,16}|\d{1,10}))\b`)

// OperandsOf reads the text of an instruction, with or without its opcode.
func OperandsOf(text string) Operands {
	var operands Operands
	for _, match := range operand.FindAllStringSubmatch(text, -1) {
		if match[1] != "" {
			operands.Registers = append(operands.Registers, uint8(number(match[1])))
		} else {
			operands.Numbers = append(operands.Numbers, int32(number(match[2])))
		}
	}
	return operands
}

// HasOperandsOf reports whether a text has the same operands as the instruction's.
func (i Instruction) HasOperandsOf(text string) bool {
	own, other := OperandsOf(i.Text), OperandsOf(text)
	return slices.Equal(own.Registers, other.Registers) && slices.Equal(own.Numbers, other.Numbers)
}

// number reads a signed number in decimal, or one of 64 bits in hexadecimal. It returns 0 for anything else.
func number(text string) int64 {
	if hex, ok := strings.CutPrefix(text, "0x"); ok {
		value, _ := strconv.ParseUint(hex, 16, 64)
		return int64(value)
	}
	value, _ := strconv.ParseInt(text, 10, 64)
	return value
}

// Limits on what is kept of one program's log.
const (
	// mostKept is how many different instructions are kept, besides the last.
	mostKept = 1 << 16
	// mostSteps is twice what the verifier follows.
	mostSteps = 2 << 20
	// longestKept is how much is kept of the text of an instruction, and of a line of source.
	longestKept = 160
)

// stateAfter matches what may follow an instruction on its line: its state, the next one's, or a logger's quote.
var stateAfter = regexp.MustCompile(`[;"]| \d+:| frame\d| R\d`)

// step notes that the verifier has come to an instruction.
func (r *Refusal) step(index Index, text, source string) {
	if len(r.Path) == mostSteps {
		r.Path = slices.Delete(r.Path, 0, mostSteps/2)
	}
	r.Path = append(r.Path, index)
	if _, known := r.Instructions[index]; known {
		return
	}
	if r.Instructions == nil {
		r.Instructions = map[Index]Instruction{}
	}
	if len(r.Instructions) > mostKept {
		delete(r.Instructions, r.newest)
	}
	instruction := Instruction{Source: kept(source), LoadsPointer: loadsPointer(text)}
	if at := strings.LastIndex(source, "@ "); at >= 0 {
		if file, line, found := strings.Cut(unquoted(source[at+len("@ "):]), ":"); found {
			instruction.Source = kept(source[:at])
			instruction.Position = model.Position{File: kept(file), Line: int(number(line))}
		}
	}
	if at := stateAfter.FindStringIndex(text[:min(len(text), longestKept)]); at != nil {
		text = text[:at[0]]
	}
	text = kept(text)
	if isOpcode(text) {
		instruction.Text = text
	}
	r.Instructions[index], r.newest = instruction, index
}

func loadsPointer(text string) bool {
	load, ok := strings.CutPrefix(text, "(79) r")
	if !ok || load == "" {
		return false
	}
	_, state, _ := strings.Cut(load, " R"+load[:1])
	value, ok := strings.CutPrefix(strings.TrimLeft(state, "_rwD"), "=")
	return ok && value != "" && 'a' <= value[0] && value[0] <= 'z' && !strings.HasPrefix(value, "scalar") &&
		!strings.HasPrefix(value, "inv")
}

// kept copies the start of a text, so that the line which it is a part of can go.
func kept(text string) string {
	return strings.Clone(strings.TrimSpace(text[:min(len(text), longestKept)]))
}

// resume takes the path back to a branch.
func (r *Refusal) resume(branch Index) {
	for len(r.Path) > 0 && r.Path[len(r.Path)-1] != branch {
		r.Path = r.Path[:len(r.Path)-1]
	}
}
