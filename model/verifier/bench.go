package verifier

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

// bench is a judge for one set of functions. Most dialects count those alike, and most rules are milder than older
// ones, so that few variants need to be tried. Each of the two saves two fifths of the time of "report --all" on
// programs that need advice.
type bench struct {
	*judge
	// alike holds for each dialect the first that counts every frame as it does.
	alike [dialect.Count]dialect.Dialect
	// judging gives the worst figures of the judged periods, and deciding those of all that are considered.
	judging, deciding []rules
}

func (j *judge) newBench(functions []model.Function) *bench {
	var unlike [dialect.Count]dialect.Set
	for i := range functions {
		for _, narrowing := range functions[i].Narrowed {
			for d := range dialect.All.Each() {
				if narrowing.Kernels.Has(d) {
					unlike[d] |= dialect.All &^ narrowing.Kernels
				} else {
					unlike[d] |= narrowing.Kernels
				}
			}
		}
	}
	b := &bench{judge: j}
	for d := range dialect.All.Each() {
		for unlike[d].Has(b.alike[d]) {
			b.alike[d]++
		}
	}
	b.judging = b.strictest(j.judged)
	b.deciding = b.judging
	if j.considered != j.judged {
		b.deciding = b.strictest(j.considered)
	}
	return b
}

// strictest returns the variants of some periods, less those that can show nothing new.
func (b *bench) strictest(some periods) (kept []rules) {
	for _, r := range b.history.variants(some, dialect.All) {
		r.dialect = b.alike[r.dialect]
		// An enterprise kernel may have any of them, so there the mild ones matter too.
		covers := func(k rules) bool { return k == r || b.kernel.enterprise == "" && k.covers(&r) }
		if !slices.ContainsFunc(kept, covers) {
			kept = append(kept, r)
		}
	}
	return kept
}

// broken returns the periods in which a program breaks each rule about its frames and calls.
func (b *bench) broken(s *subject) map[model.Rule]periods {
	if !slices.ContainsFunc(b.deciding, func(r rules) bool { return len(s.under(r).violations()) > 0 }) {
		return nil
	}
	broken := map[model.Rule]periods{}
	for period, r := range b.history.variants(b.considered, dialect.All) {
		r.dialect = b.alike[r.dialect]
		for _, f := range s.under(r).violations() {
			broken[f.Rule] |= period
		}
	}
	return broken
}
