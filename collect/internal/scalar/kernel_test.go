package scalar

import (
	"flag"
	"fmt"
	"testing"

	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/insn"
)

var showWider = flag.Bool("wider", false, "list the steps at which we first know less than a kernel")

// registers are R6 to R8. R8 is an offset from the frame pointer.
type registers [3]Number

// replay follows a kernel through a program. It starts each step from our own result of the last.
type replay struct {
	*testing.T
	answer
	*tally
}

// tally counts the edges and the results of arithmetic.
type tally struct{ steps, equal, hidden int }

func TestWeKnowNoMoreThanAKernelAndSeldomLess(t *testing.T) {
	var tallies [dialect.Count]tally
	for _, a := range readAnswers(t) {
		replay{t, a, &tallies[a.dialect]}.walk(0, registers{}, true)
	}
	for d := range dialect.Since("5.10.223").Each() {
		share := 100 * float64(tallies[d].equal) / float64(max(tallies[d].steps, 1))
		t.Logf("%-8s equal at %.2f%% of %d steps; %d ranges hidden", d, share, tallies[d].steps, tallies[d].hidden)
		if share < 99 {
			t.Errorf("Linux %s knows more too often, or was not asked", d)
		}
		if tallies[d].hidden > tallies[d].steps/250 {
			t.Errorf("Linux %s seems to hide a range too often", d)
		}
	}
}

// walk goes on from an instruction that the kernel reached.
func (r replay) walk(at int, before registers, wasEqual bool) {
	traits, i, after := r.dialect.Traits(), r.code[at], before
	dst, src := new(Number), new(Constant(i.Immediate()))
	if index := int(i.Dst() - insn.R6); index < len(after) {
		dst = &after[index]
	}
	if index := int(i.Src() - insn.R6); i.UsesSrc() && index < len(after) {
		src = &after[index]
	}
	next := at + 1
	switch kind := i.Kind(); {
	case kind == insn.Exit:
		return
	case kind == insn.Jump:
		next += int(i.Distance())
	case kind == insn.Branch:
		taken, passed := Compare(traits, i, *dst, *src)
		for target, edge := range map[int]Edge{next + int(i.Distance()): taken, next: passed} {
			*dst, *src = edge.Dst, edge.Src
			r.arrive(at, target, edge.Possible, before, after, wasEqual)
		}
		return
	case kind == insn.LoadWide:
		*dst = Constant(i.Wide(r.code[next]))
		next++
	case kind == insn.Load && i.Src() == insn.FramePointer:
		*dst = refilled(traits, i, *dst)
	case kind == insn.Load:
		*dst = Loaded(i.Width(), false)
	case kind == insn.Arithmetic && i.Src() == insn.FramePointer:
		*dst = Constant(0)
	case kind == insn.Arithmetic && i.Dst() == insn.R8:
		if _, fixed := src.Constant(); fixed {
			return // Most kernels log that part of an offset apart.
		}
		*dst = Move(traits, *dst, *src)
	case kind == insn.Arithmetic:
		*dst = Calculate(traits, i, false, *dst, *src)
	}
	r.arrive(at, next, true, before, after, wasEqual)
}

// refilled returns what a narrow load gets of a register's own spill.
func refilled(traits dialect.Traits, i insn.Instruction, spilt Number) Number {
	switch {
	case !traits.Has(dialect.FillsNarrow) && spilt != Constant(0):
		return Loaded(i.Width(), i.ExtendsSign())
	case i.ExtendsSign():
		return Calculate(traits, insn.SignExtension(i.Width()), false, Any, spilt)
	}
	return Truncate(traits, spilt, i.Width())
}

// arrive compares our registers after a step with the kernel's.
func (r replay) arrive(from, at int, possible bool, before, after registers, wasEqual bool) {
	i, visits := r.code[from], r.visits[at]
	step := func() string {
		return fmt.Sprintf("Linux %s, %d to %d, opcode %#02x on r%d, r%d, offset %d, immediate %d\nr6 %v\nr7 %v",
			r.dialect, from, at, i.Opcode(), i.Dst(), i.Src(), i.Offset(), i.Immediate(), before[0], before[1])
	}
	if !possible && len(visits) > 0 {
		r.Errorf("%s\nthe kernel walks this edge", step())
		return
	}
	equal, difference := possible == (len(visits) > 0), "the kernel does not walk this edge"
	crossed := false
	for _, visit := range visits {
		for index, logged := range visit {
			if logged == "-" {
				continue
			}
			ours := after[index]
			theirs := parseLogged(r.T, logged, !r.dialect.Traits().Has(dialect.ComparesVariables), ours)
			// No run gets to where bounds have crossed, and what a kernel holds from there on is an accident.
			if theirs.isEmpty() {
				return
			}
			crossed = crossed || i.Kind() == insn.Branch && ours == Any && before[index] != Any && theirs != Any
			if ours != theirs {
				equal, difference = false, fmt.Sprintf("we have   %v\nthe kernel %v", ours, theirs)
			}
			if !ours.Contains(theirs) && r.mayHideRange(ours, theirs) {
				r.hidden++
				return
			}
			if !ours.Contains(theirs) {
				r.Errorf("%s\n%s", step(), difference)
				return
			}
		}
	}
	if kind := i.Kind(); (kind == insn.Arithmetic || kind == insn.Branch) && i.Dst() >= insn.R6 && i.Dst() <= insn.R8 {
		r.steps++
		if equal {
			r.equal++
		}
	}
	if *showWider && wasEqual && !equal {
		r.Logf("wider: %s\n%s", step(), difference)
	}
	if len(visits) > 0 && !crossed {
		r.walk(at, after, equal)
	}
}

// mayHideRange allows for the one exception to the contract. A kernel that counts on a circle can hold a range that
// crosses both the signed and the unsigned end. We hold that as no bounds, and so does its log. Such a range is longer
// than half the circle, and the kernel prefers it to one that is longer still, which we take.
func (r replay) mayHideRange(ours, theirs Number) bool {
	return r.dialect.Traits().Has(dialect.CountsOnCircle) && withoutLongRanges(ours).Contains(theirs)
}
