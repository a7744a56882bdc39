package verifier

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
	"github.com/bpfstack/bpfstack/model/wording"
)

// word gives a judged program its violations, cautions, unknowns and condition, each with its sentence.
func (j *judge) word(object *model.Object, p *model.Program, o *outcome) {
	engine := j.kernel.engine()
	context := wording.Context{
		Object: object, Privileged: NeedsPerfmon(p.Section), Interpreter: j.kernel.noJIT, Arch: j.kernel.arch.String(),
		MixesSince: engine.mixesSince.orEmpty(), ArgumentsSince: engine.argumentsSince.orEmpty(),
	}
	for _, findings := range [][]finding{o.violations, o.cautions} {
		for i := range findings {
			findings[i].Violation = context.Violation(&findings[i].Finding)
		}
	}
	for _, u := range o.unknowns {
		releases := ""
		if u.periods != j.judged {
			releases = j.name(u.periods)
		}
		p.Unknowns = append(p.Unknowns, wording.Unbounded(u.Obstacle, releases))
	}
	slices.SortFunc(p.Unknowns, func(a, b model.Unbounded) int { return cmp.Compare(a.Message, b.Message) })
	if len(p.Loadings) > 1 {
		p.Unknowns, o.violations = slices.Compact(p.Unknowns), onceEach(o.violations)
		o.cautions = slices.DeleteFunc(onceEach(o.cautions), func(f finding) bool {
			return slices.ContainsFunc(o.violations, f.readsLike)
		})
	}
	for _, f := range o.violations {
		f.Message += j.scope(&f, p).Refused(f.Rule)
		p.Violations = append(p.Violations, f.Violation)
	}
	for _, f := range o.cautions {
		f.Message += j.scope(&f, p).Doubted()
		p.Cautions = append(p.Cautions, f.Violation)
	}
	if o.condition != nil {
		p.Condition = o.condition.String()
	}
}

// onceEach leaves out what other loadings add that reads like an earlier finding, as the copies of one access do.
func onceEach(findings []finding) (kept []finding) {
	for _, f := range findings {
		at := slices.IndexFunc(kept, f.readsLike)
		if at >= 0 {
			kept[at].absorb(f)
		}
		if at < 0 || !f.joined {
			kept = append(kept, f)
		}
	}
	return kept
}

func (f *finding) readsLike(other finding) bool {
	return f.Rule == other.Rule && f.Function == other.Function && f.Message == other.Message
}

// scope says where a finding holds.
func (j *judge) scope(f *finding, p *model.Program) wording.Scope {
	some := f.periods & j.judged
	s := wording.Scope{
		Releases: j.name(some), All: some == j.judged, Oldest: some == j.judged&(1<<some.end()-1),
		Loaders: p.Loaders, Loader: f.loader,
	}
	isHit := false
	for at, next := range j.history[1:] {
		isHit = (isHit || some.has(at)) && f.periods.has(at) && next.since.point > 0
		if isHit && !f.periods.has(at+1) {
			s.MendedBy = append(s.MendedBy, next.since.String())
		}
	}
	if f.byBackports {
		s.Enterprise, s.Backported = j.kernel.enterprise, lastBackported.String()
	}
	return s
}

// name words some of the judged periods, to follow "Linux".
func (j *judge) name(some periods) string {
	if some == j.judged {
		return Spell(j.kernel.String())
	}
	var runs []string
	for some != 0 {
		first := some.first()
		end := first + (^(some >> first)).first()
		some &^= 1<<end - 1
		from := j.history[first].since
		if !from.atLeast(j.kernel.version) {
			from = j.kernel.version
		}
		if end == len(j.history) {
			runs = append(runs, from.String()+" and later")
		} else {
			runs = append(runs, run(from, j.history[end].since))
		}
	}
	return phrase.List(runs, len(runs))
}

// run words the releases from one up to another, which is left out.
func run(from, until version) string {
	switch last := until.previous(); {
	case from == last && until.point == 0:
		return from.String()
	case from == until.series():
		return fmt.Sprintf("%s before %s", from, until)
	case from.series() == last:
		return fmt.Sprintf("%s from %s", last, from)
	default:
		return fmt.Sprintf("%s to %s", from, last)
	}
}
