package slots

import (
	"slices"
	"sort"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/lifetime"
)

// tenant is an occupant in the making.
type tenant struct {
	span
	kind        model.Kind
	declaration *debuginfo.Declaration
	align       model.Bytes

	// When DWARF places only parts of a variable, wholeStart is where the whole would start,
	// and limit is how far it may turn out to reach.
	wholeStart, limit model.Offset
	scope             debuginfo.ScopeID

	// used reaches from the first instruction that is known to touch the tenant to the last.
	used model.Interval
	// birth is the instruction whose line stands for a tenant that has no declaration.
	birth               code.Index
	feeds, reaches      []model.Feed
	copiedIn, copiedOut bool
	wideLoads           model.Bytes
	live                []model.Interval
	// uncertain says that live is only a bound, and sharesWeb that the reason is a web with other owners too.
	uncertain, sharesWeb bool
	// reached is how far the touches go whose end is known. passedWhole says that one is a call's, of just
	// these bytes, and escapes that the address leaves the stack.
	reached              model.Offset
	passedWhole, escapes bool
	// stores and reloads hold the touches of a spill. They have up to [maxTouches] in all, of which stores go first.
	stores, reloads []*touch
	// writes counts the touches that write it.
	writes int
	// contents is what its bytes are given, while no write that was met stores anything but the same constants.
	contents []content
	// givers holds the first few lines that give it a value: those that write an object, or make what a spill holds.
	givers []giver
	// piece is a variable that DWARF places in a spill.
	piece *debuginfo.Piece
	// occupant is what the tenant became.
	occupant *model.Occupant
}

func (t *tenant) isUsed() bool { return t.used.End() > 0 }

func (t *tenant) use(during model.Interval) {
	if t.isUsed() {
		during = model.Interval{min(t.used.Start(), during.Start()), max(t.used.End(), during.End())}
	}
	t.used = during
}

// couldBeSpill reports whether a register allocator could have written the instruction.
func (f *frame) couldBeSpill(a *flow.Access) bool {
	i := f.Function.Insn(a.At)
	return a.Direct && i.IsPlain() && (i.Kind() == insn.Load || storesRegister(i)) &&
		i.Width() >= 4 && a.Start%cellSize == 0
}

func (f *frame) findSpillTop() {
	for i := range f.Flow.Accesses {
		if a := &f.Flow.Accesses[i]; a.Start < f.spillTop && !f.couldBeSpill(a) {
			f.spillTop = a.Start
		}
	}
	for i := range f.Debug.Pieces {
		if p := &f.Debug.Pieces[i]; model.Offset(p.Object)+f.bias < f.spillTop && f.provesObject(p) {
			f.spillTop = model.Offset(p.Object) + f.bias
		}
	}
}

// provesObject reports whether a piece cannot be a spill, though the code treats its bytes like one.
func (f *frame) provesObject(p *debuginfo.Piece) bool {
	if p.Loaded {
		return false
	}
	if p.Offset-p.Object+int64(pieceSize(p)) > cellSize || !f.Debug.Optimized || p.Declaration.Type.Volatile {
		return true
	}
	// A spill has one location for a whole scope only if it was stored before that began, or on entry.
	return p.Fixed && !p.Parameter && f.writtenWithin(p.Scope, model.Offset(p.Offset)+f.bias)
}

func (f *frame) writtenWithin(id debuginfo.ScopeID, offset model.Offset) bool {
	scope, accesses := &f.Debug.Scopes[id], f.Flow.Accesses
	first := sort.Search(len(accesses), func(i int) bool { return accesses[i].At >= scope.Span.Start() })
	for i := first; i < len(accesses) && accesses[i].At < scope.Span.End() && f.searched < maxSearch; i++ {
		f.searched++
		if a := &accesses[i]; a.Start == offset && a.Use.Writes() {
			if inner := f.Debug.ScopeAt(a.At); id <= inner && inner < scope.End {
				return true
			}
		}
	}
	return false
}

// placeVariables makes a tenant of each stack object that holds a variable or a part of one.
func (f *frame) placeVariables() {
	f.inScope = make([][]*tenant, len(f.Debug.Scopes))
	first := 0
	for i := range f.Debug.Pieces {
		p := &f.Debug.Pieces[i]
		if i == 0 || p.Variable != f.Debug.Pieces[i-1].Variable {
			first = len(f.tenants)
		}
		bytes := span{model.Offset(p.Object) + f.bias, (model.Offset(p.Offset) + f.bias).Add(pieceSize(p))}
		if p.Loaded || bytes.start < f.spillTop || bytes.end > 0 || bytes.size() <= 0 {
			continue
		}
		wholeStart := model.Offset(p.Offset) + f.bias - model.Offset(p.Start)
		isSameObject := func(t *tenant) bool { return t.start == bytes.start || t.wholeStart == wholeStart }
		if same := slices.IndexFunc(f.tenants[first:], isSameObject); same >= 0 {
			t := f.tenants[first+same]
			t.span, t.limit = t.hull(bytes), max(t.limit, bytes.end)
			continue
		}
		rest := p.Declaration.Type.Size - model.Bytes(p.Start) - pieceSize(p)
		t := &tenant{
			span: bytes, kind: model.KindVariable, declaration: p.Declaration,
			align:      max(p.Declaration.Align, p.Declaration.Type.Align),
			wholeStart: wholeStart, limit: min(bytes.end.Add(max(rest, 0)), 0),
			scope: p.Scope, birth: f.Debug.Scopes[p.Scope].Span.Start(),
		}
		f.tenants, f.inScope[p.Scope] = append(f.tenants, t), append(f.inScope[p.Scope], t)
	}
	f.variables = f.tenants
}

// variableAt returns the innermost variable in scope at an instruction that holds the bytes.
// Variables that share bytes are never alive together, so an outer one has not begun its life yet.
func (f *frame) variableAt(at code.Index, bytes span) *tenant {
	for scope := f.Debug.ScopeAt(at); ; scope = f.Debug.Scopes[scope].Parent {
		var partly *tenant
		for _, t := range slices.Backward(f.inScope[scope]) {
			if t.contains(bytes) {
				return t
			} else if (span{t.start, t.limit}).contains(bytes) {
				partly = t
			}
		}
		if partly != nil || scope == 0 {
			return partly
		}
	}
}

// nearestVariable returns, of the variables that hold a byte, the one whose scope is nearest to an instruction.
func (f *frame) nearestVariable(at code.Index, offset model.Offset) (nearest *tenant) {
	if !f.maySearch(len(f.variables)) {
		return nil
	}
	var least code.Index
	for _, t := range f.variables {
		distance := lifetime.Gap(f.Debug.Scopes[t.scope].Span, model.Interval{at, at})
		if t.contains(span{offset, offset + 1}) && (nearest == nil || distance < least) {
			nearest, least = t, distance
		}
	}
	return nearest
}
