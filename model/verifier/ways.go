package verifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/wording"
)

// A sentence lists at most so many ways, with so many clauses in all.
const mostWays, mostClauses = 3, 6

// way is some values that all give a program's worst result. It says nothing of the constants that it lacks.
type way []clause

// clause holds where a constant is within bounds, or with nonzero, wherever it is not 0.
type clause struct {
	constant string
	bounded
	nonzero bool
}

func (c clause) excludes(b bounded) bool {
	if c.nonzero {
		return b.least == 0 && b.most == 0
	}
	return c.bounded.excludes(b)
}

// meets reports whether the way and a loading may have values in common.
func (w way) meets(l loaded) bool {
	return !slices.ContainsFunc(w, func(c clause) bool { return c.excludes(conditionOn(l, c.constant)) })
}

// covers reports whether all the values of a loading are the way's.
func (w way) covers(l loaded) bool {
	return !slices.ContainsFunc(w, func(c clause) bool {
		b := conditionOn(l, c.constant)
		if c.nonzero {
			return b.least <= 0 && 0 <= b.most && b.set == 0
		}
		return b.least < c.least || b.most > c.most || c.set&^b.set != 0 || c.clear&^b.clear != 0
	})
}

// wayOf widens a loading as far as it can without meeting the others. It returns nil if it meets them as it is,
// since the search did not tell its values apart.
func wayOf(l loaded, others []loaded) way {
	var w way
	for _, c := range l.When {
		w = append(w, clause{constant: c.Constant, bounded: conditionOn(l, c.Constant)})
	}
	holds := func(w way) bool { return !slices.ContainsFunc(others, w.meets) }
	if !holds(w) {
		return nil
	}
	for i := len(w) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(w), i, i+1); holds(without) {
			w = without
		} else if c := &w[i]; c.least != c.most && (c.least > 0 || c.most < 0) {
			c.nonzero = true
			c.nonzero = holds(w)
		}
	}
	return w
}

// waysOf returns a few ways, the simplest first, and whether they cover all the chosen loadings.
func waysOf(chosen, others []loaded) (ways []way, complete bool) {
	chosen = slices.Clone(chosen)
	slices.SortStableFunc(chosen, func(a, b loaded) int { return cmp.Compare(len(a.When), len(b.When)) })
	complete = true
	for tried := 0; len(chosen) > 0 && tried < 2*mostWays; tried++ {
		w := wayOf(chosen[0], others)
		chosen = chosen[1:]
		if len(w) == 0 {
			complete = false
			continue
		}
		ways, chosen = append(ways, w), slices.DeleteFunc(chosen, w.covers)
	}
	slices.SortStableFunc(ways, func(a, b way) int { return cmp.Compare(len(a), len(b)) })
	return ways, complete && len(chosen) == 0
}

// isOfOneConstant reports whether all the ways name the same constant, and no other.
func isOfOneConstant(ways []way) bool {
	return !slices.ContainsFunc(ways, func(w way) bool { return len(w) > 1 || w[0].constant != ways[0][0].constant })
}

func (c clause) values() wording.Values {
	values := wording.Values{Constant: c.constant}
	switch {
	case c.nonzero:
		values.Not = new(int64(0))
	case c.isWhole():
		values.Set, values.Clear = c.set, c.clear
	default:
		values.Ranges = []wording.Range{{Least: c.least, Most: c.most}}
	}
	return values
}

// isSayable is false for a range with bits too, of which [clause.values] tells only half.
func (c clause) isSayable() bool {
	return c.nonzero || c.isWhole() || c.least == c.most || c.set|c.clear == 0
}

// example returns the simplest number that meets the clause, if one of the obvious ones does.
func (c clause) example() (wording.Values, bool) {
	for _, n := range []int64{int64(c.set), 1, c.least | int64(c.set), c.most} {
		exact := bounded{least: n, most: n, set: uint64(n), clear: ^uint64(n)}
		if n != math.MinInt64 && n != math.MaxInt64 && !c.excludes(exact) {
			return clause{constant: c.constant, bounded: exact}.values(), true
		}
	}
	return wording.Values{}, false
}

// addWays makes a condition say more than what the chosen loadings have in common: all the ways, or else one example.
func addWays(c *wording.Condition, chosen, others []loaded) {
	ways, complete := waysOf(chosen, others)
	clauses := slices.Concat(ways...)
	isUnsayable := func(c clause) bool { return !c.isSayable() }
	switch {
	case len(ways) == 0:
	case complete && isOfOneConstant(ways) && len(c.Constants) == 1 && c.Constants[0].Tells():
	case complete && len(ways) <= mostWays && len(clauses) <= mostClauses && !slices.ContainsFunc(clauses, isUnsayable):
		for _, w := range ways {
			var all []wording.Values
			for _, clause := range w {
				all = append(all, clause.values())
			}
			c.Either = append(c.Either, all)
		}
	default:
		c.Example = exampleOf(chosen, others)
	}
}

// exampleOf returns values that surely give the result of the chosen loadings, which those of a coarse one may not.
func exampleOf(chosen, others []loaded) (example []wording.Values) {
	isCoarse := func(l loaded) bool { return l.Coarse }
	coarse := lists.Filter(chosen, isCoarse)
	ways, _ := waysOf(slices.DeleteFunc(slices.Clone(chosen), isCoarse), slices.Concat(others, coarse))
	if len(ways) == 0 {
		return nil
	}
	for _, clause := range ways[0] {
		value, found := clause.example()
		if !found {
			return nil
		}
		example = append(example, value)
	}
	return example
}
