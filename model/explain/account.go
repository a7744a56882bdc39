package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/internal/verifierlog"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/place"
)

// witness gives names to what a log has only as numbers. It is the object, or else the log itself.
type witness interface {
	// variable returns what lies at an address that is used at a step.
	variable(address verifierlog.Provenance, use verifierlog.Step) Occupant
	// given returns the variables that an instruction uses or is given, for when the log does not show them.
	given(index verifierlog.Index, register int) []Occupant
	site(step verifierlog.Step) Site
	// siteOf is for an instruction that need not be on the path.
	siteOf(index verifierlog.Index) Site
	callee(index verifierlog.Index) string
}

// account is what the meaning of a message comes to in one program.
type account struct {
	*verifierlog.Refusal
	witness
	// it is the variable that the message is about, or nil.
	it *Occupant
	// elsewhere says that the log shows the message to be about other memory than the stack.
	elsewhere bool
	// leaves is where the path turns to a return that leaks, or nil.
	leaves *Site
	// called is the helper or kfunc at fault, and acquired says where it was, for a leak.
	called, acquired string
	// detail follows the cause, and cure replaces the meaning's.
	detail, cure string
}

// accountFor finds what a message with a meaning is about.
func accountFor(refusal *verifierlog.Refusal, w witness) *account {
	a := &account{Refusal: refusal, witness: w}
	m, last := &a.Message, a.Last()
	if last >= 0 {
		a.called = a.callee(a.Path[last])
	}
	switch m.About {
	case verifierlog.AboutLeak:
		a.leak()
	case verifierlog.AboutReload:
		a.reload()
	case verifierlog.AboutRange:
		a.lostRange()
	case verifierlog.AboutProgram, verifierlog.AboutBuild:
	default:
		a.address(last)
	}
	return a
}

// address finds the variable whose address an instruction uses.
func (a *account) address(step verifierlog.Step) {
	register, further := a.addressRegister(step)
	from := verifierlog.Provenance{}
	if register >= 0 && step >= 0 {
		from = a.Address(step, uint8(register))
		from.Offset += further
	}
	if op, operands := a.At(step).Decoded(); from.Source != verifierlog.StackAddress &&
		op.Kind() == insn.Arithmetic && len(operands.Registers) == 2 {
		// The kernel names the destination, also where the address is the other operand.
		if other := a.Address(step, operands.Registers[1]); other.Source != verifierlog.Elsewhere {
			from = other
		}
	}
	switch m := &a.Message; {
	case from.Source == verifierlog.StackAddress:
		a.it = new(a.variable(from, step))
	case m.HasOffset && m.About == verifierlog.AboutAccess && m.Kind != verifierlog.Other:
		a.it = new(a.variable(verifierlog.Provenance{Step: step, Offset: m.Offset}, step))
	case step >= 0:
		if given := a.given(a.Path[step], register); len(given) == 1 {
			a.it = &given[0]
		}
	}
	a.elsewhere = a.Message.About == verifierlog.AboutOperand && from.Source == verifierlog.Elsewhere
}

// addressRegister returns the register with the address that matters, or -1, and what the instruction adds to it.
func (a *account) addressRegister(step verifierlog.Step) (int, model.Offset) {
	m := &a.Message
	op, operands := a.At(step).Decoded()
	registers, offset := operands.Registers, model.Offset(operands.Number())
	switch {
	case op.Kind() == insn.Exit:
		return 0, 0
	case op.IsCall():
		return a.argument(step), 0
	case len(registers) == 0, m.About == verifierlog.AboutOperand:
		return m.Register, 0
	case m.About == verifierlog.AboutValue:
		return int(registers[len(registers)-1]), 0
	case op.Kind() == insn.Load:
		return int(registers[len(registers)-1]), offset
	case op.Kind() == insn.Arithmetic:
		return int(registers[0]), 0
	}
	// An atomic that fetches names its result first.
	return int(registers[max(0, len(registers)-2)]), offset
}

// argument returns the register of a call that the message is about, or -1.
func (a *account) argument(step verifierlog.Step) int {
	m := &a.Message
	if m.Register >= 0 && m.About != verifierlog.AboutLeak {
		return m.Register
	}
	var addresses []int
	for register := 1; register <= int(insn.R5); register++ {
		buffer, _ := helper.ByName(a.called).Buffer(helper.Argument(register))
		if a.Address(step, uint8(register)).Source != verifierlog.StackAddress && !buffer.Object {
			continue
		}
		if buffer.Object == (m.About != verifierlog.AboutAccess) {
			return register
		}
		addresses = append(addresses, register)
	}
	if len(addresses) != 1 {
		return -1
	}
	return addresses[0]
}

// reload finds the slot that a refused pointer comes from.
func (a *account) reload() {
	from := a.Provenance(a.Last(), uint8(a.Message.Register))
	if from.Source != verifierlog.Reload {
		a.elsewhere = from.Source != verifierlog.Untold
		return
	}
	a.it = new(a.variable(from, from.Step))
	if store, ok := a.Store(from); ok {
		a.detail = "It was saved " + at(a.site(store)) + "."
	}
}

// lostRange finds the slot that a number comes from which has not been checked since.
func (a *account) lostRange() {
	if a.Message.Register < 0 {
		return
	}
	if from := a.Provenance(a.Last(), uint8(a.Message.Register)); from.Source == verifierlog.Reload &&
		!from.Bounded && !a.At(from.Step).LoadsPointer {
		a.it = new(a.variable(from, from.Step))
		a.detail = fmt.Sprintf("It is loaded from %s %s and not checked again, and a bound that was checked on "+
			"another copy may not hold for it.", a.it.Label, at(a.site(from.Step)))
	}
}

// releases holds the cure for a leak, by a part of the name of the function that acquires.
var releases = []struct {
	acquirer string
	onStack  bool
	cure     string
}{
	{"reserve_dynptr", true, "Call bpf_ringbuf_submit_dynptr or bpf_ringbuf_discard_dynptr on every path, " +
		"also where the reservation failed."},
	{"bpf_iter_", true, "Call the iterator's _destroy function on every path, also where starting it failed. " +
		"Leave the loop with break and return after it, or use bpf_for_each, which destroys it for you."},
	{"dynptr", true, ""},
	{"ringbuf_reserve", false, "Call bpf_ringbuf_submit or bpf_ringbuf_discard on every path on which it is not NULL."},
	{"_lookup_", false, "Release it, as with bpf_sk_release, on every path on which it is not NULL."},
}

// leak follows a reference to the call that acquired it, and to the branch that leaves it.
func (a *account) leak() {
	acquirer := a.Message.Acquirer
	a.called = a.callee(acquirer)
	step := a.Last()
	for step >= 0 && a.Path[step] != acquirer {
		step--
	}
	for _, release := range releases {
		if !strings.Contains(a.called, release.acquirer) {
			continue
		}
		a.cure = release.cure
		if release.onStack && step >= 0 {
			a.address(step)
		} else if given := a.given(acquirer, -1); release.onStack && len(given) == 1 {
			a.it = &given[0]
		}
		break
	}
	acquired := a.siteOf(acquirer)
	if step >= 0 {
		acquired = a.site(step)
	}
	if acquired.Line > 0 || acquired.Source != "" {
		a.acquired = " " + at(acquired)
	}
	if op, _ := a.At(a.Last()).Decoded(); op.Kind() == insn.Exit {
		a.findReturn(step)
	}
}

// findReturn looks for the last branch after a step. The compiler merges all returns into one exit,
// whose line is the closing brace.
func (a *account) findReturn(acquired verifierlog.Step) {
	for step := a.Last() - 1; step > acquired; step-- {
		if op, _ := a.At(step).Decoded(); op.Kind() == insn.Branch {
			a.leaves = new(a.site(step))
			a.detail = "It is not released before the return that follows the test " + at(*a.leaves) + "."
			return
		}
	}
}

// at words a site as well as it is known.
func at(site Site) string {
	switch {
	case site.Line > 0:
		return fmt.Sprintf("at %s:%d", site.File[strings.LastIndexAny(site.File, `/\`)+1:], site.Line)
	case site.Source != "":
		return "at `" + site.Source + "`"
	}
	return "by `" + site.Assembly + "`"
}

// words returns the cause and the cure.
func (a *account) words() string {
	m := &a.Message
	it := "a variable on the stack"
	if a.it != nil {
		it = a.it.Label
	} else if m.About == verifierlog.AboutLeak {
		it = "the program"
	}
	parts := []string{a.fill(m.Cause, it), a.detail, cmp.Or(a.cure, m.Cure)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (a *account) fill(sentences, it string) string {
	m := &a.Message
	op, _ := a.At(a.Last()).Decoded()
	access := map[insn.Kind]string{insn.Load: "a load", insn.Store: "a store"}[op.Kind()]
	if m.Indirect {
		access = "a helper"
	}
	access, callee := cmp.Or(a.called, access, "an access"), cmp.Or(a.called, "a call")
	text := strings.NewReplacer(
		"{it}", it, "{where}", a.acquired,
		"{callee}", callee, "{access}", access, "{size}", phrase.Quantity(m.Size, "byte"),
		"{from}", place.Address(m.Offset), "{first}", a.firstUnwritten(),
		"{frames}", phrase.Quantity(m.Frames, "function"), "{weight}", phrase.Quantity(m.Bytes, "byte"),
		"{over}", fmt.Sprint(m.Excess()),
	).Replace(sentences)
	// A name keeps its case.
	if article, _, _ := strings.Cut(text, " "); slices.Contains([]string{"a", "an", "the"}, article) {
		text = phrase.Capitalized(text)
	}
	return text
}

func (a *account) firstUnwritten() string {
	m := &a.Message
	if !m.HasOffset {
		return fmt.Sprintf("offset %d", m.Byte)
	} else if m.Byte == 0 {
		return place.Address(m.Offset)
	}
	return fmt.Sprintf("%s, %s in", place.Address(m.Offset.Add(m.Byte)), phrase.Quantity(m.Byte, "byte"))
}

// isOfStack reports whether a message that may be said of any memory is known to be of the stack.
func (a *account) isOfStack() bool {
	about := a.Message.About
	return a.it != nil || about != verifierlog.AboutOperand && about != verifierlog.AboutReload
}

// apply gives a finding what the account has found.
func (a *account) apply(f *Finding) {
	switch {
	case a.isOfStack():
		f.Cause = a.words()
	case a.elsewhere:
		f.Rule = RuleOther
	default:
		f.Rule, f.Cause = RuleOther, "The log does not show whether this is about the stack. If it is: "+a.words()
	}
	if a.leaves != nil {
		f.Site = *a.leaves
	}
	if a.it != nil {
		f.Occupants = slices.Insert(slices.DeleteFunc(f.Occupants, func(o Occupant) bool {
			return o.Function == a.it.Function && o.Extent == a.it.Extent
		}), 0, *a.it)
	}
}
