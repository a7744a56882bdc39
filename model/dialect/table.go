// Package dialect tells the generations of the verifier apart.
//
// A dialect is the verifier of one release that has been asked. The first three are known from source and public
// reports. Each has a row that says which traits it gains and loses against the row before. A newer one does not
// always know more, so none stands in for another. Package verifier says which dialects a release may have.
//
// This package serves the bpfstack command, and may change in any release.
package dialect

// Traits is a set of things that a verifier does.
type Traits uint64

// What a verifier allows, and how it counts.
const (
	// ReadsFrozenData is to take a load from .rodata for the number that is there.
	ReadsFrozenData Traits = 1 << iota
	// AllowsIndex is to take a load or a store at a variable offset.
	AllowsIndex
	// AllowsUnwritten is to let a loader with CAP_PERFMON read bytes that were never written.
	AllowsUnwritten
	// CountsEveryAccess is to grow a frame by reads too, and by the least value of an index. Without it, an indexed
	// access counts from its fixed offset, a load also from its least, and a read below all that has been written
	// is refused.
	CountsEveryAccess
	// ChargesOwner is to remember whose frame an address is in when it is added to a number. Without it, the sum is
	// taken for an address in the first frame of the chain.
	ChargesOwner
	// SkipsDeadGlobals is to leave out a global function that only dead code calls.
	SkipsDeadGlobals
	// RemovesFastcallSpills is to set a frame by where they lie, be the function dead or not.
	RemovesFastcallSpills
	// RepeatsCallbacks is to verify a callback until nothing changes, rather than once.
	RepeatsCallbacks
	// ReturnsAtTailCall is to take a tail call in a callee for a return to its caller too.
	// ReturnsAtPacketLoad is the same for LD_ABS and LD_IND.
	ReturnsAtTailCall
	ReturnsAtPacketLoad
	// ScrubsSpills is to let the rest of a spill be read after an indexed store has reached a part of it.
	ScrubsSpills
	// TrustsSockets is to remember that an element of an XSKMAP has been found not to be null.
	TrustsSockets
	// PinsObjects is to refuse a dynptr or an iterator at a variable offset.
	PinsObjects
	// RefusesTailCallInCallback is about one that a helper's callback makes itself.
	// RefusesTailCallBelowCallback is about any that a callback of any kind leads to.
	RefusesTailCallInCallback
	RefusesTailCallBelowCallback
	// AllowsStackArguments is to know R11.
	AllowsStackArguments

	firstAboutCopies
)

// What a verifier remembers of copies and spills.
const (
	// LinksWords is to narrow a 32-bit copy along with its source.
	LinksWords = firstAboutCopies << iota
	// LinksSpills is to narrow a spill along with the register that it came from, though that had no other copy.
	LinksSpills
	// LinksSums is to narrow a copy to which a constant has been added.
	LinksSums
	// LinksAtMostSix is to narrow no more than six copies of a number, and to unlink the rest.
	LinksAtMostSix
	// LinksDifferences is to narrow one from which a constant has been taken, too.
	LinksDifferences
	// LinksFills is to narrow a spill along with the register that it was loaded into.
	LinksFills
	// IgnoresLoneLinks is to take a number for unchanged at a checkpoint, though it has been copied since.
	IgnoresLoneLinks
	// KeepsZeroBytes is to take a spilled 0 for so many bytes of zeros, which outlast a store beside them.
	KeepsZeroBytes
	// ReadsSpilledZeros is to know that a load at an index yields 0 if it can reach only spills of 0.
	ReadsSpilledZeros
	// SparesReadBuffers is to keep what is known of a buffer that a helper only reads.
	SparesReadBuffers
	// BoundsCPU is to know that the number of a CPU is below how many there are.
	BoundsCPU
	// FillsNarrow is to know the low bytes of a spill that is loaded in part.
	FillsNarrow

	firstAboutNumbers
)

// What a verifier works out about numbers.
const (
	// ComparesVariables is to narrow and decide by the bounds of both sides, though neither is known.
	ComparesVariables = firstAboutNumbers << iota
	// DecidesByBits is to see that numbers differ if a known bit does.
	DecidesByBits
	// DropsEmptyEdges is to leave out an edge on which narrowing leaves no value.
	DropsEmptyEdges
	// KeepsRangeOverBitTest is to keep the bounds of a number whose tested bits turn out to be clear.
	KeepsRangeOverBitTest
	// KeepsTwoRanges is to hold a signed and an unsigned range, where others keep only the shorter.
	KeepsTwoRanges
	// ReconcilesAcrossZero is to narrow each of those by the other, though both have numbers of either sign.
	// ReconcilesWordsAcrossZero is the same for the low half.
	ReconcilesAcrossZero
	ReconcilesWordsAcrossZero
	// MergesWideBounds is to keep what follows only from the signed and the unsigned bounds of 64 bits together.
	// Without it, a number that is not 0 and then proves to be from 0 to 16 may be 0 again.
	MergesWideBounds
	// RelatesHalves is to narrow the bounds of 32 bits and those of 64 by each other after every step.
	RelatesHalves
	// TakesLowBitsFromRange is to learn bits of the low half from the bounds of 64 bits.
	TakesLowBitsFromRange
	// FindsLoneValue is to see that only one number within the bounds has the known bits.
	FindsLoneValue
	// CombinesVariables is to follow OR, XOR and a product whose second operand is not known.
	CombinesVariables
	// ClearsHighHalf is to know the high half to be 0 after a 32-bit division or shift by a constant that it does
	// not follow.
	ClearsHighHalf
	// WrapsSums is to keep the unsigned bounds of a sum or a difference if both wrap.
	WrapsSums
	// CountsOnCircle is to keep a range that wraps in part.
	CountsOnCircle
	// RaisesNegatives is to keep negative bounds in a left shift by 32.
	RaisesNegatives
	// MultipliesAnyRange is to bound a product whose factors are negative, or longer than half the width.
	MultipliesAnyRange
	// MultipliesBitsInTwoPasses, MultipliesBitsInOnePass and MultipliesBitsByCases are ways to the bits of a product.
	MultipliesBitsInTwoPasses
	MultipliesBitsInOnePass
	MultipliesBitsByCases
	// Negates, SwapsBytes and Divides are to know anything of those results. A divisor must be constant.
	Negates
	SwapsBytes
	Divides
)

type row struct {
	name         string
	gains, loses Traits
}

var table = [...]row{
	{name: "4.19"},
	{name: "5.5", gains: ReadsFrozenData},
	{
		name: "5.10",
		gains: AllowsIndex | KeepsZeroBytes | KeepsRangeOverBitTest | KeepsTwoRanges | MergesWideBounds |
			ClearsHighHalf | MultipliesBitsInTwoPasses,
	},
	{name: "5.10.223", gains: AllowsUnwritten},
	{
		name: "6.1.170", loses: KeepsRangeOverBitTest | MultipliesBitsInTwoPasses,
		gains: TakesLowBitsFromRange | RaisesNegatives | MultipliesBitsInOnePass,
	},
	{name: "6.1.195", gains: CountsEveryAccess | ChargesOwner | ReturnsAtPacketLoad},
	{
		name:  "6.12.100",
		loses: ChargesOwner | KeepsZeroBytes | ClearsHighHalf | MergesWideBounds | ReturnsAtPacketLoad,
		gains: SkipsDeadGlobals | RepeatsCallbacks | LinksWords | LinksSpills | LinksSums | LinksAtMostSix |
			FillsNarrow | ComparesVariables | DecidesByBits | ReconcilesAcrossZero | ReconcilesWordsAcrossZero |
			RelatesHalves | CombinesVariables | BoundsCPU | RemovesFastcallSpills | PinsObjects | ScrubsSpills,
	},
	{name: "6.12.122", gains: ChargesOwner | ReturnsAtPacketLoad | TrustsSockets},
	{
		name: "6.16", gains: SparesReadBuffers | MultipliesAnyRange,
		loses: ChargesOwner | DecidesByBits | ReconcilesAcrossZero |
			ReconcilesWordsAcrossZero | RaisesNegatives | ReturnsAtPacketLoad | ScrubsSpills | TrustsSockets,
	},
	{name: "6.17", gains: DecidesByBits | ReconcilesAcrossZero | WrapsSums | Negates},
	{
		name: "6.18", loses: MultipliesBitsInOnePass,
		gains: ReturnsAtTailCall | RefusesTailCallInCallback | MultipliesBitsByCases,
	},
	{name: "6.19", gains: ReconcilesWordsAcrossZero | FindsLoneValue | RaisesNegatives | SwapsBytes},
	{
		name:  "7.0",
		gains: LinksDifferences | LinksFills | Divides | IgnoresLoneLinks | ReturnsAtPacketLoad | ScrubsSpills,
	},
	{name: "7.1", gains: ChargesOwner | MergesWideBounds},
	{
		name: "7.2", loses: KeepsTwoRanges,
		gains: RefusesTailCallBelowCallback | AllowsStackArguments | CountsOnCircle | DropsEmptyEdges | TrustsSockets,
	},
	{name: "7.3", gains: ReadsSpilledZeros},
}

// traits is by row.
var traits = func() (all [len(table)]Traits) {
	var held Traits
	for i, r := range table {
		held = held&^r.loses | r.gains
		all[i] = held
	}
	return all
}()

// Has reports whether all of some traits are among them.
func (t Traits) Has(some Traits) bool { return t&some == some }
