package verifier

import (
	"cmp"
	"math"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/wording"
)

// qualify says which constants and which loader the worst figures hold for.
func qualify(worst *outcome, all []loaded, constants []model.Constant) {
	worst.dependsOn = dependencies(all)
	c := &wording.Condition{Worst: worst.result()}
	c.OfDepth = !slices.ContainsFunc(all, func(l loaded) bool { return l.verdict() != worst.verdict() })
	isWorst := func(l loaded) bool { return l.verdict() == worst.verdict() && (!c.OfDepth || l.depth == worst.depth) }
	chosen, others := lists.Filter(all, isWorst), slices.DeleteFunc(slices.Clone(all), isWorst)
	if len(others) == 0 {
		return
	}
	c.Loader, c.Otherwise = commonLoader(chosen), worstLoaded(others).result()
	c.Varies = slices.ContainsFunc(others, func(l loaded) bool { return l.result() != c.Otherwise })
	for _, constant := range worst.dependsOn {
		c.Constants = append(c.Constants, valuesOf(constant, chosen, all))
	}
	addWays(c, chosen, lists.Filter(others, func(l loaded) bool { return c.Loader == "" || l.Loader == c.Loader }))
	if own := lists.Filter(all, func(l loaded) bool { return l.Own }); len(own) > 0 && len(own) < len(all) {
		c.Own = new(worstLoaded(own).result())
	}
	for _, list := range append([][]wording.Values{c.Constants, c.Example}, c.Either...) {
		addEnumerators(list, constants)
	}
	worst.condition = c
}

func addEnumerators(list []wording.Values, constants []model.Constant) {
	for i := range list {
		at := slices.IndexFunc(constants, func(c model.Constant) bool { return c.Name == list[i].Constant })
		if at >= 0 {
			list[i].Enumerators = constants[at].Enumerators
		}
	}
}

func (o *outcome) result() wording.Result {
	return wording.Result{Verdict: o.verdict(), Depth: o.depth}
}

func commonLoader(some []loaded) string {
	if slices.ContainsFunc(some, func(l loaded) bool { return l.Loader != some[0].Loader }) {
		return ""
	}
	return some[0].Loader
}

// bounded is a [model.Condition] with both its ends.
type bounded struct {
	least, most int64
	set, clear  uint64
}

func conditionOn(l loaded, constant string) bounded {
	b := bounded{least: math.MinInt64, most: math.MaxInt64}
	for _, c := range l.When {
		if c.Constant != constant {
			continue
		}
		b.set, b.clear = c.Set, c.Clear
		if c.Least != nil {
			b.least = *c.Least
		}
		if c.Most != nil {
			b.most = *c.Most
		}
	}
	if b.least == b.most {
		b.set, b.clear = uint64(b.least), ^uint64(b.least)
	}
	return b
}

func (b bounded) isWhole() bool { return b.least == math.MinInt64 && b.most == math.MaxInt64 }

func (b bounded) excludes(other bounded) bool {
	return b.most < other.least || other.most < b.least || b.set&other.clear != 0 || b.clear&other.set != 0
}

// dependencies returns the constants that can change the figures while all others stay as they are.
func dependencies(all []loaded) []string {
	var names []string
	for _, l := range all {
		for _, c := range l.When {
			names = append(names, c.Constant)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	conditions := make([][]bounded, len(all))
	for i, l := range all {
		for _, name := range names {
			conditions[i] = append(conditions[i], conditionOn(l, name))
		}
	}
	matters := make([]bool, len(names))
	for i, a := range all {
		for n, b := range all[:i] {
			if a.Loader == b.Loader && (a.depth != b.depth || a.verdict() != b.verdict()) {
				blame(conditions[i], conditions[n], matters)
			}
		}
	}
	found := []string{}
	for i, name := range names {
		if matters[i] {
			found = append(found, name)
		}
	}
	return found
}

// blame marks the one constant that parts two loadings. If none does, one is a special case of the other,
// and it marks those that make it so.
func blame(a, b []bounded, matters []bool) {
	parting := none
	for i := range a {
		if a[i].excludes(b[i]) && parting != none {
			return
		} else if a[i].excludes(b[i]) {
			parting = i
		}
	}
	for i := range a {
		matters[i] = matters[i] || i == parting || parting == none && a[i] != b[i]
	}
}

// valuesOf describes the values that a constant has in the chosen loadings.
func valuesOf(constant string, chosen, all []loaded) wording.Values {
	ranges, set, cleared := make([]bounded, len(chosen)), ^uint64(0), ^uint64(0)
	for i, l := range chosen {
		ranges[i] = conditionOn(l, constant)
		set, cleared = set&ranges[i].set, cleared&ranges[i].clear
	}
	ranges = merged(ranges)
	var rest []bounded
	// Whole numbers have bits in common too, but only those that the code tests are worth a word.
	var tested uint64
	for _, l := range all {
		for _, c := range l.When {
			if c.Constant == constant {
				tested |= c.Set | c.Clear
			}
		}
		b := conditionOn(l, constant)
		covers := func(r bounded) bool { return r.least <= b.least && b.most <= r.most }
		if !b.isWhole() && !slices.ContainsFunc(ranges, covers) {
			rest = append(rest, b)
		}
	}
	rest = merged(rest)
	allButOne := len(rest) == 1 && rest[0].least == rest[0].most
	values := wording.Values{Constant: constant, Set: set & tested, Clear: cleared & tested}
	if allButOne && (rest[0].least == 0 || ranges[0].least != ranges[len(ranges)-1].most) {
		values.Not = &rest[0].least
	} else if len(rest) > 0 {
		for _, r := range ranges {
			values.Ranges = append(values.Ranges, wording.Range{Least: r.least, Most: r.most})
		}
	}
	return values
}

// merged joins the ranges that overlap or touch, and drops their bits.
func merged(ranges []bounded) []bounded {
	slices.SortFunc(ranges, func(a, b bounded) int { return cmp.Compare(a.least, b.least) })
	var joined []bounded
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && (r.least <= joined[last].most || r.least-1 == joined[last].most) {
			joined[last].most = max(joined[last].most, r.most)
		} else {
			joined = append(joined, bounded{least: r.least, most: r.most})
		}
	}
	return joined
}
