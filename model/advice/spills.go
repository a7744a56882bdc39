package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
)

// cure is a change to the source that does away with some spills.
type cure struct {
	spills []*model.Occupant
	// needs is the stack that the values take afterwards.
	needs    model.Bytes
	subject  string
	position model.Position
	message  string
}

const (
	// leastAlike is the fewest spills that make a pattern.
	leastAlike = 3
	// keptRegisters is the size of those that a call preserves. Where a cure frees them, other spills move in.
	keptRegisters = 4 * word
)

// cureSpills offers a change for each pattern of spills that has a known cure and sets the size of the frame.
func (f *frame) cureSpills() {
	// Loaded values can fit three of the patterns, and the first that does explains them best.
	members := f.pressure.where(func(s *model.Spill) bool {
		return s.Holds == model.ValueMember && s.Root.Size > 0 && !s.Root.InLibrary()
	})
	byStruct := slices.DeleteFunc(alike(members, rootOf), isAsSmallInPieces)
	cured := len(byStruct) > 0 && f.offerCure(f.keepWhole(byStruct[:min(len(byStruct), mostNamed)]), leastSpilled)

	for _, ofOne := range alike(f.pressure.where(isHoisted), hoistingOf) {
		f.offerCure(f.keepInLoop(ofOne), leastSpilled)
	}

	// Code that copies a struct or a few fields before a call mostly does so because the original will change.
	early := f.pressure.where(func(s *model.Spill) bool {
		return s.Calls > 0 && s.Loaded > 0 && s.Holds != model.ValueMember
	})
	if len(early) >= leastAlike && !cured {
		cured = f.offerCure(f.loadLate(early), max(leastSpilled, f.pressure.bytes*3/4))
	}

	narrow := f.pressure.where(isPiece)
	if byLine := alike(narrow, lineOf); len(byLine) > 0 && !cured {
		f.offerCure(f.readWords(byLine), leastSpilled)
	}
}

// offerCure keeps a cure that lowers the peak of the spills by least or more. It claims a bound,
// because the compiler will allocate the registers afresh.
func (f *frame) offerCure(remedy cure, least model.Bytes) bool {
	before, _ := f.pressure.peak(nil)
	after, _ := f.pressure.peak(remedy.spills)
	if before-after-remedy.needs < least {
		return false
	}
	c := &change{unspilled: f.pressure.bytes - max(0, after-keptRegisters), overhead: remedy.needs}
	c.Kind, c.UpTo, c.Subject, c.Position = model.AdviceSpills, true, remedy.subject, remedy.position
	c.Message, c.target = remedy.message, fmt.Sprint(remedy.subject, remedy.position)
	if !f.offer(c, word) {
		return false
	}
	c.expect(before - after - remedy.needs)
	return true
}

// alike groups spills by a key, and returns the largest few of the groups that make a pattern.
func alike[K comparable](spills []*model.Occupant, key func(*model.Occupant) K) [][]*model.Occupant {
	const mostGroups = 16
	isPattern := func(group []*model.Occupant) bool { return len(group) >= leastAlike }
	groups := lists.Filter(lists.Commonest(spills, key), isPattern)
	return groups[:min(len(groups), mostGroups)]
}

// isPiece reports whether a spill holds part of a word that is read byte by byte for want of alignment.
func isPiece(s *model.Spill) bool { return s.Loaded == 1 || s.Loaded == 2 || s.Joined }

func lineOf(o *model.Occupant) model.Position { return o.WithoutColumn() }

func rootOf(o *model.Occupant) model.Variable { return o.Spill.Root }

// isAsSmallInPieces reports whether a struct's spilled members take no more than the whole struct would.
func isAsSmallInPieces(members []*model.Occupant) bool {
	values := lists.Group(members, func(o *model.Occupant) string { return o.Spill.Value })
	return model.Bytes(len(values))*word <= rootOf(members[0]).Size.RoundUp(word)
}

// keepWhole is for structs or arrays that the compiler has broken into values of a word each.
func (f *frame) keepWhole(byStruct [][]*model.Occupant) cure {
	first := rootOf(byStruct[0][0])
	remedy := cure{spills: slices.Concat(byStruct...), position: first.Position}
	var names, sized []string
	for _, members := range byStruct {
		root := rootOf(members[0])
		names = lists.AppendNew(names, root.Name)
		sized = append(sized, fmt.Sprintf("%s (%d bytes)", root.Name, root.Size))
		remedy.needs += root.Size.RoundUp(word)
	}
	remedy.subject = strings.Join(names, ", ")
	remedy.message = fmt.Sprintf("Keep %s in one piece, with %s %s: "+
		"%d spills of %d bytes each hold the members %s%s.",
		listOf(sized), fmt.Sprintf(f.words.Escape, first.Name),
		plural(len(sized), "after its declaration", "or its like after each declaration"),
		len(remedy.spills), word, valuesOf(remedy.spills), heldAcross(remedy.spills))
	return remedy
}

// hoisting is a pointer, and a loop ahead of which addresses are worked out from it.
type hoisting struct {
	pointer model.Variable
	loop    model.Position
}

// isHoisted goes by the sum where there is no DWARF to say that it is an address.
func isHoisted(s *model.Spill) bool {
	return s.Loop.Line > 0 && (s.Holds == model.ValueAddress && strings.HasSuffix(s.Root.Type, "*") ||
		s.Holds == model.ValueComputed && s.Root.Name == "")
}

func hoistingOf(o *model.Occupant) hoisting { return hoisting{o.Spill.Root, o.Spill.Loop} }

// keepInLoop is for addresses that the compiler works out ahead of a loop, to spare an addition in each round.
func (f *frame) keepInLoop(addresses []*model.Occupant) cure {
	h := hoistingOf(addresses[0])
	barrier := fmt.Sprintf(f.words.Barrier, cmp.Or(h.pointer.Name, "p"))
	if h.pointer.Name == "" {
		barrier += " for each variable p that these derive from"
	}
	message := fmt.Sprintf("Start the body of the loop at %s with %s: %s are worked out ahead of it and spilled%s.",
		placeOf(h.loop), barrier, valuesOf(addresses), heldAcross(addresses))
	return cure{spills: addresses, subject: cmp.Or(h.pointer.Name, placeOf(h.loop)), position: h.loop, message: message}
}

// readWords is for a copy or a wide load that the compiler does in bytes, since it cannot rely on alignment.
func (f *frame) readWords(byLine [][]*model.Occupant) cure {
	places := lists.Map(byLine, func(spills []*model.Occupant) string { return placeOf(spills[0].Position) })
	spills, of := slices.Concat(byLine...), ""
	if types := rootTypesOf(spills); types != nil {
		of = " through " + listOf(types)
	}
	message := fmt.Sprintf("Let %s read whole words%s: for want of alignment %s in pieces, "+
		"and %d of those are spilled. If the data is aligned, say so in its type with %s; "+
		"if not, copy it in a loop that is not unrolled.",
		listOf(places), of, plural(len(places), "it reads", "they read"), len(spills), f.words.Aligned)
	return cure{spills: spills, subject: places[0], position: spills[0].Position, message: message}
}

// loadLate is for values that are loaded long before their use.
func (f *frame) loadLate(spills []*model.Occupant) cure {
	message := fmt.Sprintf("Load each of %s where it is used, if that memory does not change in between: "+
		"they are loaded early%s.", valuesOf(spills), heldAcross(spills))
	var packed model.Bytes
	for _, o := range spills {
		packed += o.Spill.Loaded
	}
	if 2*packed <= model.Bytes(len(spills))*word && f.words.Together != "" {
		message += fmt.Sprintf(" If it does change, keep them in %s, which takes %d bytes.", f.words.Together, packed)
	}
	return cure{spills: spills, subject: valuesOf(spills), position: spills[0].Position, message: message}
}
