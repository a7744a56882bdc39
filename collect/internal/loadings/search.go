package loadings

import (
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/constants"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
)

// The limits of the search for one program. It may cost a fixed amount, and a few times its first outcome.
const (
	maxLoadings   = 512
	searchWork    = 1 << 20
	searchRepeats = 4
)

// search returns outcomes whose values together cover all that the settings allow.
func (e *explorer) search(entry *entry, loader flow.Loader) []*outcome {
	var pending, leaves []*outcome
	work, wantsOwn := 0, entry.atRisk
	for _, values := range e.firstParts(entry) {
		o := e.outcome(entry, values, loader)
		pending, work, wantsOwn = append(pending, o), max(work, o.work), wantsOwn || o.indexed
	}
	for budget := searchWork + searchRepeats*work; len(pending) > 0; pending = pending[1:] {
		o := pending[0]
		parts := o.split()
		if parts != nil && len(leaves)+len(pending)+len(parts) <= maxLoadings && budget >= len(parts)*o.work {
			for _, values := range parts {
				part := e.outcome(entry, values, loader)
				pending, budget = append(pending, part), budget-part.work
			}
			continue
		}
		o.own, leaves, wantsOwn = o.values.AdmitOwn(), append(leaves, o), wantsOwn || len(o.tests) > 0
		if callbacks := e.callbacksOf(entry); len(o.tests) > 0 && len(callbacks) > len(o.unregistered) {
			// Some of these values may leave a registration dead, which is the one way to count more with less code.
			twin := *o
			twin.unregistered, twin.own = callbacks, false
			leaves = append(leaves, &twin)
		}
	}
	if wantsOwn {
		leaves = e.addOwn(entry, leaves)
	}
	return leaves
}

// firstParts returns the values to start from. Where the quick runs show that one constant decides, as a switch
// for debug output does, a look at all values at once would only find that out again.
func (e *explorer) firstParts(entry *entry) []*constants.Values {
	whole := []*constants.Values{e.Values}
	var tests []constants.Test
	for _, function := range entry.reached {
		if e.loose[function] {
			return whole
		}
		tests = append(tests, e.quickTests[function]...)
	}
	if len(tests) == 0 || slices.ContainsFunc(tests, func(t constants.Test) bool { return t != tests[0] }) {
		return whole
	}
	if parts := e.Values.Split(tests[0]); parts != nil {
		return parts
	}
	return whole
}

func (o *outcome) split() []*constants.Values {
	for _, test := range o.tests {
		if parts := o.values.Split(test); parts != nil {
			return parts
		}
	}
	return nil
}

// maxProbes is how many constants are tried one by one.
const maxProbes = 8

// addOwn gives the object's own values a loading of their own, if the one that holds them counts more.
// That is so where a constant is an index or a length, or where the search stopped short.
func (e *explorer) addOwn(entry *entry, leaves []*outcome) []*outcome {
	for _, leaf := range leaves {
		if !leaf.own || len(leaf.open) == 0 {
			continue
		}
		// With some constants settled, others may come to be read.
		own, all := leaf, map[constants.Constant]bool{}
		var open []constants.Constant
		for range maxProbes {
			maps.Copy(all, own.open)
			if len(all) == len(open) {
				break
			}
			open = slices.SortedFunc(maps.Keys(all), constants.Compare)
			own = e.outcome(entry, leaf.values.WithOwn(open), leaf.loader)
		}
		if own.equals(leaf) {
			continue
		}
		// Each constant that can be left open at no cost is dropped from the conditions.
		for i := len(open) - 1; i >= 0 && len(open) > 1 && len(open) <= maxProbes; i-- {
			others := slices.Delete(slices.Clone(open), i, i+1)
			if wider := e.outcome(entry, leaf.values.WithOwn(others), leaf.loader); wider.equals(own) {
				own, open = wider, others
			}
		}
		leaf.own, own.own, leaves = false, true, append(leaves, own)
	}
	return leaves
}
