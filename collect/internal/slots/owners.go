package slots

import (
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// assignWebs gives every web an owner, and each owner the lifetimes of its webs.
func (f *frame) assignWebs() {
	f.claimWebs()
	// Objects whose address is taken come first, since stray stores to their bytes belong to them.
	for _, addressed := range [...]bool{true, false} {
		for _, w := range f.webs {
			if w.owners == nil && w.addressed == addressed {
				f.adopt(w)
			}
		}
	}
	for _, w := range f.webs {
		for _, t := range w.owners {
			t.live = append(t.live, w.live...)
		}
	}
}

// claimWebs gives each web to the variables that its touches point to.
func (f *frame) claimWebs() {
	for i := range f.touches {
		if t := &f.touches[i]; t.owner != nil {
			t.owner.end = max(t.owner.end, t.end)
			t.claimFor(t.owner)
		}
	}
	// A touch that no variable of its web has room for shows that an unnamed object shares their bytes.
	extras := map[*web]*tenant{}
	for i := range f.touches {
		t := &f.touches[i]
		hasRoom := func(owner *tenant) bool { return owner.contains(t.span) }
		if t.owner != nil || t.web.owners == nil || isPeek(t.Access) || slices.ContainsFunc(t.web.owners, hasRoom) {
			continue
		}
		if extras[t.web] == nil {
			extras[t.web] = f.addUnnamed(model.KindTemporary, t.span, t.At)
		}
		t.claimFor(extras[t.web])
		t.owner.span = t.owner.hull(t.span)
	}
}

// claimFor makes a tenant the owner of a touch, and one of those of its web.
func (t *touch) claimFor(owner *tenant) {
	t.owner = owner
	owner.use(model.Interval{t.At, t.At + 1})
	if !slices.Contains(t.web.owners, owner) {
		t.web.owners = append(t.web.owners, owner)
		if first := t.web.owners[0]; first != owner {
			first.uncertain, first.sharesWeb, owner.uncertain, owner.sharesWeb = true, true, true, true
		}
	}
}

func (f *frame) addUnnamed(kind model.Kind, bytes span, birth code.Index) *tenant {
	t := &tenant{span: bytes, kind: kind, birth: birth}
	f.tenants = append(f.tenants, t)
	if kind == model.KindTemporary {
		f.temporaries = append(f.temporaries, t)
	}
	return t
}

// adopt finds or makes an owner for a web that no scope explains.
func (f *frame) adopt(w *web) {
	var owner *tenant
	if w.end <= f.spillTop {
		owner = f.addUnnamed(model.KindSpill, w.span, w.birth)
	} else {
		owner = f.nearestWithRoom(w)
	}
	if owner == nil {
		owner = f.addUnnamed(model.KindTemporary, w.span, w.birth)
	}
	w.owners = []*tenant{owner}
	owner.use(w.used)
}

// maxSearch bounds the tenants that all searches for an owner may look at in one function.
const maxSearch = 1 << 24

// maySearch counts steps towards [maxSearch], and reports whether they are within it.
func (f *frame) maySearch(steps int) bool {
	f.searched += steps
	return f.searched <= maxSearch
}

// nearestWithRoom returns the nearest tenant that has room for a web, and doubts it if others have too. Compilers
// move and merge instructions across scopes, but a separate object that is passed to a call may also reuse
// a variable's bytes.
func (f *frame) nearestWithRoom(w *web) (nearest *tenant) {
	if !f.maySearch(len(f.variables) + len(f.temporaries)) {
		return nil
	}
	least, rivals := code.Index(0), 0
	for _, tenants := range [...][]*tenant{f.variables, f.temporaries} {
		for _, t := range tenants {
			if !t.contains(w.span) {
				continue
			}
			home := t.used
			if t.kind == model.KindVariable && (w.addressed || !t.isUsed()) {
				home = f.Debug.Scopes[t.scope].Span
			}
			distance := lifetime.Gap(home, w.used)
			if w.addressed && t.isUsed() && (distance > 0 || t.span != w.span && t.kind != model.KindVariable) {
				continue
			}
			rivals++
			if nearest == nil || distance < least {
				nearest, least = t, distance
			}
		}
	}
	if rivals > 1 {
		nearest.uncertain = true
	}
	return nearest
}

// usersOf returns the tenants whose access a touch may be, and says whether it is certainly theirs.
func (f *frame) usersOf(n int) (users []*tenant, certain bool) {
	t := &f.touches[n]
	if owners := t.web.owners; len(owners) == 1 {
		return owners, t.owner != nil || !isPeek(t.Access) || owners[0].kind != model.KindVariable
	}
	if t.owner != nil {
		return []*tenant{t.owner}, true
	}
	if partner := f.partnerOf(n); partner != nil {
		return []*tenant{partner}, true
	}
	// A call is most likely given a whole variable.
	anyWhole := slices.ContainsFunc(t.web.owners, func(owner *tenant) bool { return owner.span == t.span })
	for _, owner := range t.web.owners {
		if owner.span == t.span || !anyWhole && owner.overlaps(t.span) {
			users = append(users, owner)
		}
	}
	return users, false
}

// partnerOf returns the tenant that a touch's own block pairs it with: the one that is next used after a write,
// or was last written before any other touch.
func (f *frame) partnerOf(n int) *tenant {
	t := &f.touches[n]
	block, writes, step := &f.Flow.Graph.Blocks[f.Flow.Graph.BlockAt(t.At)], t.use == flow.Write, -1
	if writes {
		step = 1
	}
	for i := n + step; i >= max(0, n-lookBack) && i < min(len(f.touches), n+lookBack); i += step {
		other := &f.touches[i]
		if other.At < block.Start || other.At >= block.End {
			break
		}
		if other.owner != nil && (writes || other.use.Writes()) && other.web == t.web && other.owner.contains(t.span) {
			return other.owner
		}
	}
	return nil
}
