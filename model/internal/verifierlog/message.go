package verifierlog

import (
	"regexp"
	"strings"
	"sync"

	"github.com/bpfstack/bpfstack/model"
)

// Kind is what a message is about.
type Kind int

// The kinds of message.
const (
	// Other is any message that is none of the rest.
	Other Kind = iota
	// Unwritten is a read of bytes that hold no data.
	Unwritten
	Misaligned
	// Outside is an access above R10 or below the limit.
	Outside
	// WildPointer is a stack address that an addition has taken too far.
	WildPointer
	// ForbiddenIndex is a stack address with a variable part, which the kernel or the loader's privileges rule out.
	ForbiddenIndex
	// PartialSpill and PartialFill are a store and a load of a part of a pointer.
	PartialSpill
	PartialFill
	// OverwrittenSpill is a narrow store over a spilled register.
	OverwrittenSpill
	// Chain is a broken rule about a program's calls, which Message.Rule names.
	Chain
)

// Message is the kernel's reason for a refusal, with the figures in it. Those that it lacks are zero.
type Message struct {
	Text string
	Kind Kind
	Rule model.Rule
	// Meaning is nil for a message that has nothing to do with the stack.
	*Meaning
	// Register holds the address, or else is the one that the message is about. It is -1 if there is none.
	Register int
	// Offset is where the access starts, less any variable part. HasOffset says that the message gives it.
	Offset    model.Offset
	HasOffset bool
	Size      model.Bytes
	// Byte counts from Offset to the first that is unwritten.
	Byte model.Bytes
	// Indexed says that the address has a variable part, and Unbounded that this has no bound.
	Indexed, Unbounded bool
	// Indirect says that a helper makes the access.
	Indirect, Writes bool
	// Frames and Bytes are the length and the weight of a chain.
	Frames int
	Bytes  model.Bytes
	// Acquirer is the instruction that acquired what a message is [AboutLeak].
	Acquirer Index
	// AtInstruction says that the message is about the last instruction of the log.
	AtInstruction bool
}

// wording is one way in which some kernel or compiler words a refusal about the stack.
type wording struct {
	kind    Kind
	rule    model.Rule
	meaning *Meaning
	// pattern is compiled on demand: to compile all at the start makes a small check a quarter slower.
	pattern func() *regexp.Regexp
}

// placeholders are the figures in a wording.
var placeholders = strings.NewReplacer(
	"REGISTER", `R(?P<register>\d\d?)`,
	"OFFSET", `(?P<offset>-?\d{1,10})`,
	"MORE", `(?P<more>-?\d{1,10})`,
	"SIZE", `(?P<size>-?\d{1,10})`,
	"BYTE", `(?P<byte>\d{1,10})`,
	"FRAMES", `(?P<frames>\d{1,9})`,
	"WEIGHT", `(?P<weight>\d{1,10})`,
	"ACQUIRER", `(?P<acquirer>\d{1,7})`,
	"VARIABLE", `(?:\((?P<fixed>0x[0-9a-f]+); (?P<mask>0x[0-9a-f]+)\)|(?P<fixed>-?\w+))`,
	"ACCESS", `(?:read from|write to|indirect access to|access to)`,
)

func worded(kind Kind, rule model.Rule, meaning *Meaning, pattern string) wording {
	compile := func() *regexp.Regexp { return regexp.MustCompile(placeholders.Replace(pattern)) }
	return wording{kind, rule, meaning, sync.OnceValue(compile)}
}

// wordings have figures that lead to an access or a chain. Each holds one of the words that findMessage looks for.
var wordings = []wording{
	worded(Unwritten, model.RuleUninitializedRead, unwritten,
		`invalid (?:indirect )?read from stack (?:REGISTER )?(?:off OFFSET|var_off VARIABLE)\+BYTE size SIZE`),
	worded(Misaligned, model.RuleMisalignedAccess, misaligned,
		`misaligned stack access off VARIABLE\+OFFSET(?:\+MORE)? size SIZE`),
	worded(Outside, model.RuleOutOfBounds, overrun,
		`invalid ACCESS stack REGISTER off=OFFSET size=SIZE`),
	worded(Outside, model.RuleOutOfBounds, wideIndex,
		`invalid variable-offset ACCESS stack REGISTER var_off=VARIABLE(?: off=OFFSET)? size=SIZE`),
	worded(Outside, model.RuleOutOfBounds, wideIndex,
		`invalid unbounded variable-offset ACCESS stack REGISTER`),
	worded(Outside, model.RuleOutOfBounds, overrun,
		`invalid stack (?:type REGISTER )?(?:off=OFFSET|var_off=VARIABLE) (?:access_)?size=SIZE`),
	worded(Outside, model.RuleOutOfBounds, wideIndex,
		`REGISTER unbounded indirect variable offset stack access`),
	worded(WildPointer, model.RuleOutOfBounds, wideIndex,
		`math between fp pointer and .*? is not allowed|value -?\d+ makes fp pointer be out of bounds|`+
			`fp pointer offset -?\d+ is not allowed`),
	worded(WildPointer, model.RuleOutOfBounds, wideIndex,
		`REGISTER stack pointer arithmetic goes out of range, prohibited for !root(?:; off=OFFSET)?`),
	worded(ForbiddenIndex, model.RuleVariableOffset, forbiddenIndex,
		`variable stack access var_off=VARIABLE off=OFFSET size=SIZE`),
	worded(ForbiddenIndex, "", forbiddenIndex,
		`REGISTER (?:indirect )?variable (?:offset )?stack access prohibited for !root, var_off=VARIABLE`+
			`(?: off=OFFSET)?`),
	worded(PartialSpill, "", partialSpill, `invalid size of register spill`),
	worded(PartialFill, "", partialFill, `invalid size of register fill`),
	worded(OverwrittenSpill, "", overwrittenSpill, `attempt to corrupt spilled pointer on stack`),
	worded(Chain, model.RuleCombinedStack, heavyChain,
		`combined stack size of FRAMES calls is WEIGHT(?:\. Too large)?`),
	worded(Chain, model.RuleFrameSize, heavyFrame,
		`stack size of subprog \d+ is WEIGHT\. Too large|stack size WEIGHT\(extra \d+\) is too large`),
	worded(Chain, model.RuleTailCallStack, heavyBeforeTailCall,
		`tail_calls are not allowed when call stack of previous frames is WEIGHT bytes(?:\. Too large)?`),
	worded(Chain, model.RuleTailCallWithCalls, tailCallWithCalls,
		`tail_calls are not allowed in (?:non-JITed )?programs with bpf-to-bpf calls|`+
			`mixing of tail_calls and bpf-to-bpf calls is not supported`),
	worded(Chain, model.RuleCallDepth, deepChain, `the call stack of FRAMES frames is too deep(?: !)?`),
	worded(Chain, model.RuleRecursion, recursion, `recursive call from \S+ to \S+\(\)`),
}

// findMessage finds one of the wordings anywhere in a line.
func findMessage(line string) (Message, bool) {
	if !holdsAny(line, "stack", "fp p", "call", "of register") {
		return Message{}, false
	}
	return find(line, wordings)
}

func find(line string, among []wording) (Message, bool) {
	for _, w := range among {
		if match := w.pattern().FindStringSubmatch(line); match != nil {
			return w.read(match), true
		}
	}
	return Message{}, false
}

func (w wording) read(match []string) Message {
	figures := map[string]int64{}
	for i, name := range w.pattern().SubexpNames() {
		if name != "" && match[i] != "" {
			figures[name] = number(match[i])
		}
	}
	text := strings.Clone(strings.TrimRight(match[0], `" `))
	has := func(words string) bool { return strings.Contains(text, words) }
	m := Message{
		Text: text, Kind: w.kind, Rule: w.rule, Meaning: w.meaning, Register: -1, Acquirer: Index(figures["acquirer"]),
		Offset: model.Offset(figures["offset"] + figures["more"]),
		Size:   model.Bytes(figures["size"]), Byte: model.Bytes(figures["byte"]),
		Frames: int(figures["frames"]), Bytes: model.Bytes(figures["weight"]),
		Unbounded: has("unbounded"), Indirect: has("indirect") || has("stack type"), Writes: has("write to"),
		// The count of frames is checked at each call, and once more, with a "!", for the whole program.
		AtInstruction: w.kind != Chain || w.rule == model.RuleCallDepth && !has("!"),
	}
	m.Indexed = figures["mask"] != 0 || has("var_off") || m.Unbounded
	if !m.Indexed {
		m.Offset += model.Offset(int32(figures["fixed"]))
	}
	_, m.HasOffset = figures["offset"]
	// Since Linux 7.1 the variable part takes in the fixed one, and so is negative.
	m.HasOffset = m.HasOffset && (!m.Indexed || figures["fixed"]|figures["mask"] >= 0)
	if register, ok := figures["register"]; ok {
		m.Register = int(register)
	}
	if m.Meaning == overrun {
		m.refine()
	}
	return m
}

// stackLimit is that of every kernel.
const stackLimit = 512

// refine tells apart the refusals that the kernel words as an access outside the stack.
func (m *Message) refine() {
	switch {
	case m.Indexed:
		m.Meaning = wideIndex
	case m.Size <= 0 || m.Offset.Add(m.Size) > 0:
	case m.Offset < -stackLimit:
		m.Rule, m.Meaning = model.RuleFrameSize, belowLimit
	case !m.Writes:
		// Where unwritten bytes may not be read, the frame ends at the lowest that has been written.
		m.Kind, m.Rule, m.Meaning = Unwritten, model.RuleUninitializedRead, unwritten
	}
}

// Excess returns how many bytes a frame or a chain is over the limit, at the least.
func (m *Message) Excess() model.Bytes { return max(m.Bytes, model.Bytes(-m.Offset)) - stackLimit }

var namedRegister = regexp.MustCompile(`\bR(\d)\b`)

var namedInstruction = regexp.MustCompile(`\binsn (\d{1,7})\b`)

// Instruction returns the one that the message gives by number, as "unreachable insn 7" does.
func (m *Message) Instruction() (Index, bool) {
	match := namedInstruction.FindStringSubmatch(m.Text)
	if match == nil {
		return 0, false
	}
	return Index(number(match[1])), true
}

// otherMessage is for lines that no wording fits.
func otherMessage(lines []string) Message {
	m := Message{Register: -1, AtInstruction: true}
	for _, line := range lines {
		if known, ok := find(line, sayings); ok {
			m = known
			break
		}
	}
	m.Text = strings.Join(lines, "\n")
	if match := namedRegister.FindStringSubmatch(m.Text); match != nil && m.Register < 0 {
		m.Register = int(number(match[1]))
	}
	return m
}
