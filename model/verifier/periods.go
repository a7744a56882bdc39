package verifier

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/bpfstack/bpfstack/model/dialect"
)

var (
	// firstAsked is the oldest release whose verdicts are recorded.
	firstAsked = release(5, 10)
	// lastBackported is the newest release whose verifier an enterprise kernel is known to have.
	lastBackported = release(6, 12)
)

// span says which dialects the releases from since on may have: those from first to last.
type span struct {
	since       version
	first, last string
}

// unasked holds the releases that have no dialect of their own, unless that of the release before serves them.
// A release between two that were asked takes both, unless a patch dates the change.
var unasked = []span{
	{version{}, "4.19", "4.19"},
	{release(5, 11), "5.10", "6.1.170"},
	{release(6, 1), "6.1.170", "6.1.170"},
	{version{6, 1, 171}, "6.1.170", "6.1.195"},
	{release(6, 2), "6.1.170", "6.12.100"},
	{release(6, 8), "6.1.195", "6.12.100"}, // 6b4a64bafd10 counts every access.
	{release(6, 12), "6.12.100", "6.12.100"},
	{version{6, 12, 101}, "6.12.100", "6.12.122"},
	{version{6, 12, 117}, "6.12.122", "6.12.122"},
	{release(6, 13), "6.12.100", "6.16"},
}

// lineage adds a span for the release of each dialect, and has the oldest first.
var lineage = func() []span {
	all := slices.Clone(unasked)
	for d := range dialect.All.Each() {
		all = append(all, span{releaseOf(d), d.String(), d.String()})
	}
	slices.SortFunc(all, func(a, b span) int { return a.since.compare(b.since) })
	return all
}()

func dialectsAt(v version) dialect.Set {
	at := len(lineage) - 1
	for !v.atLeast(lineage[at].since) {
		at--
	}
	return dialect.Since(lineage[at].first) &^ (dialect.Since(lineage[at].last) << 1)
}

// period is a run of releases that have the same rules and the same dialects. It lasts until the next begins.
type period struct {
	since    version
	rules    rules
	dialects dialect.Set
}

// history holds all periods of one architecture, oldest first.
type history []period

// histories has one for each architecture, and then the interpreter's.
var histories = func() (all []history) {
	for i := range architectures {
		all = append(all, historyOf(&architectures[i]))
	}
	return append(all, historyOf(&interpreter))
}()

func historyOf(engine *architecture) history {
	starts := []version{engine.mixesSince, engine.privateSince, engine.argumentsSince}
	for _, row := range table {
		starts = append(starts, row.since)
	}
	for _, entry := range lineage {
		starts = append(starts, entry.since)
	}
	slices.SortFunc(starts, version.compare)
	var h history
	for _, since := range slices.Compact(starts) {
		if since != never {
			h = append(h, period{since, engine.rulesAt(since), dialectsAt(since)})
		}
	}
	return h
}

// periods is a set of places in a history.
type periods uint64

func (p periods) has(at int) bool { return p>>at&1 != 0 }

// first and end return the place of the oldest, and that after the newest.
func (p periods) first() int { return bits.TrailingZeros64(uint64(p)) }
func (p periods) end() int   { return bits.Len64(uint64(p)) }

// at returns the place of the period that holds a release.
func (h history) at(v version) int {
	at := len(h) - 1
	for !v.atLeast(h[at].since) {
		at--
	}
	return at
}

// between returns the periods that hold the releases from first to last.
func (h history) between(first, last version) periods {
	return 2<<h.at(last) - 1<<h.at(first)
}

// with returns the periods that may have any of some dialects.
func (h history) with(some dialect.Set) (found periods) {
	for at := range h {
		if h[at].dialects&some != 0 {
			found |= 1 << at
		}
	}
	return found
}

// variants yields the rules of some periods, once with each dialect that the period may have.
func (h history) variants(some periods, dialects dialect.Set) iter.Seq2[periods, rules] {
	return func(yield func(periods, rules) bool) {
		for at := range h {
			if !some.has(at) {
				continue
			}
			r := h[at].rules
			for r.dialect = range (h[at].dialects & dialects).Each() {
				if !yield(1<<at, r) {
					return
				}
			}
		}
	}
}
