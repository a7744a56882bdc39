package advice

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// change is a piece of advice, with what it does to a frame or to the call graph.
type change struct {
	model.Advice
	// target tells the edit to the source from others of its kind.
	target string
	// minor says that the change is worth its price only if a plan needs it.
	minor bool
	// doubtful says that the saving is uncertain for a reason that the slots do not show.
	doubtful bool
	// tied says that an inlining is minor only because another of the caller's chains is as heavy.
	tied bool
	// likely is the saving to expect, where Bytes is only a bound.
	likely model.Bytes

	resizes []resize
	// vacated holds the slots that the change may empty altogether, and unspilled the spills that it may end.
	vacated   []slotIndex
	unspilled model.Bytes
	// overhead is the stack that the changed code needs for itself.
	overhead model.Bytes

	// callee is the function that is inlined or split off.
	callee model.FunctionID
}

// expect records the likely saving, and tells it where the bound is far from it.
func (c *change) expect(likely model.Bytes) {
	c.likely = likely
	if c.Bytes-likely >= worthwhile {
		c.Message += fmt.Sprintf(" Expect about %d bytes.", likely)
	}
}

// excludes reports whether two changes cannot both be made.
func (c *change) excludes(other *change) bool {
	return other.id() == c.id() || c.callee != "" && other.callee == c.callee
}

// editID is the same for the changes that one edit to the source makes in several frames,
// as it does to a struct or to a variable of an inlined function.
type editID struct {
	kind   model.AdviceKind
	target string
}

func (c *change) id() editID { return editID{c.Kind, c.target} }

// resize gives a variable another size, which is 0 if it leaves the stack, or another slot.
type resize struct {
	variable *variable
	size     model.Bytes
	host     slotIndex
}

// changeTo starts a change to the declarations of some variables, at the first of them.
func changeTo(kind model.AdviceKind, variables []*variable) *change {
	var target []byte
	for _, v := range variables {
		target = fmt.Appendln(target, v.declaration)
	}
	c := &change{target: string(target)}
	c.Kind, c.Subject, c.Position = kind, subjectOf(variables), variables[0].Position
	return c
}

// shrinking makes the change give the variables one size where they are.
func (c *change) shrinking(variables []*variable, size model.Bytes) *change {
	for _, v := range variables {
		c.resizes = append(c.resizes, resize{v, size, noSlot})
	}
	return c
}

// byPrice orders the kinds by what they cost the programmer and the running program.
var byPrice = []model.AdviceKind{
	model.AdviceReorderMembers, model.AdviceNarrowScope, model.AdviceStaticConst, model.AdviceShortenStrings,
	model.AdviceLogging, model.AdviceReadInPlace, model.AdviceFlattenCall, model.AdviceSpills,
	model.AdviceMoveToMap, model.AdviceSplitTailCall, model.AdviceNoneKnown,
}

func comparePrice(x, y *change) int {
	return cmp.Compare(slices.Index(byPrice, x.Kind), slices.Index(byPrice, y.Kind))
}

// compareWorth puts first what is likely to save most depth, and of those the cheapest.
func (a *Adviser) compareWorth(x, y *change) int {
	return cmp.Or(cmp.Compare(a.gain(y), a.gain(x)), comparePrice(x, y), largestFirst(x, y))
}

// gain is the likely saving as the kernel counts it.
func (a *Adviser) gain(c *change) model.Bytes {
	if c.callee != "" {
		return c.likely
	}
	frame := a.functions[c.Function].Frame.Bytes()
	return a.kernel.Cost(frame) - a.kernel.Cost(max(0, frame-c.likely))
}

// comparePreference puts sure savings first, then cheap ones, then large ones.
func comparePreference(x, y *change) int {
	return cmp.Or(compareFlags(x.UpTo, y.UpTo), compareFlags(x.minor, y.minor), comparePrice(x, y), largestFirst(x, y))
}

func compareBytes(x, y *change) int { return cmp.Compare(x.Bytes, y.Bytes) }

func compareLikely(x, y *change) int { return cmp.Compare(x.likely, y.likely) }

func largestFirst(x, y *change) int { return compareBytes(y, x) }

func compareFlags(x, y bool) int {
	switch {
	case x == y:
		return 0
	case y:
		return -1
	}
	return 1
}

// mostNamed is the longest list that a sentence spells out.
const mostNamed = 4

func listOf(names []string) string { return phrase.List(names, mostNamed) }

// plural chooses between two wordings.
func plural(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}
