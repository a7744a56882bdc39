package slots

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
	"github.com/bpfstack/bpfstack/model/lists"
)

// A spill lists so many lines that store it, as many that reload it, and so many callees. No more than maxTouches
// of its touches or calls are looked at for them.
const (
	maxLines   = 2
	maxSites   = 3
	maxTouches = 64
)

// stay is a stretch of the life of a spill.
type stay struct {
	during model.Interval
	tenant *tenant
}

// nameSpills gives each spill the outermost variable that DWARF places there.
func (f *frame) nameSpills() {
	byCell := f.spillStays()
	for i := range f.Debug.Pieces {
		p := &f.Debug.Pieces[i]
		start := (model.Offset(p.Offset) + f.bias) &^ (cellSize - 1)
		if p.Derived || start >= f.spillTop || p.Declaration.Name == "" {
			continue
		}
		stays := byCell[start/cellSize]
		next := sort.Search(len(stays), func(i int) bool { return stays[i].during.End() > p.During.Start() })
		if next == len(stays) || stays[next].during.Start() > p.During.Start() {
			continue
		}
		if t := stays[next].tenant; t.piece == nil && !f.isForeign(p.Declaration) {
			t.piece = p
		}
	}
}

// spillStays returns those in each cell of the frame, in the order of time.
func (f *frame) spillStays() map[model.Offset][]stay {
	byCell := map[model.Offset][]stay{}
	for _, t := range f.tenants {
		if t.kind == model.KindSpill {
			for _, during := range t.live {
				byCell[t.start/cellSize] = append(byCell[t.start/cellSize], stay{during, t})
			}
		}
	}
	for _, stays := range byCell {
		slices.SortFunc(stays, func(a, b stay) int { return int(a.during.Start() - b.during.Start()) })
	}
	return byCell
}

// spillAt returns the spill that an instruction stores or reloads, or nil.
func (f *frame) spillAt(at code.Index) *tenant {
	i := sort.Search(len(f.touches), func(i int) bool { return f.touches[i].At >= at })
	if i < len(f.touches) && f.touches[i].At == at && f.touches[i].web.owners[0].kind == model.KindSpill {
		return f.touches[i].web.owners[0]
	}
	return nil
}

// heldBy returns the value in a spill. A name that it has after a reload holds whichever store came before.
func (f *frame) heldBy(t *tenant) value {
	if t.piece == nil && t.writes > 1 && len(t.reloads) > 0 {
		reload := t.reloads[0].At
		if v := f.namedValue(f.Function.Insn(reload).Dst(), reload+1); v.isKnown() {
			return v
		}
	}
	s := &originSearch{frame: f, named: true}
	s.fromSpill(t, value{})
	v := f.settled(s.value(t.birth, 0), t.birth)
	if v.kind == model.ValueField && v.root != nil && len(s.found) == 1 {
		return cmp.Or(f.assignedTo(s.found[0].at, v.root.Name), v)
	}
	return v
}

// plainCopy matches a line that does nothing but load into a variable or a member, such as "h.ttl = ip->ttl;".
var plainCopy = regexp.MustCompile(`^\s*(\w+)((?:\.\w+|\[\d+\])*) = (?:\*(\w+)|(\w+)(?:\[\w+\]|->[\w.]+));`)

// assignedTo returns the variable that takes the result of a load through a pointer, going by the source.
// The compiler keeps no record of a struct whose members only pass through registers.
func (f *frame) assignedTo(load code.Index, pointer string) value {
	line := f.Debug.QuoteExactly(load)
	if !strings.Contains(line, " = "+pointer) && !strings.Contains(line, " = *"+pointer) {
		return value{}
	}
	match := plainCopy.FindStringSubmatch(line)
	if match == nil || match[3]+match[4] != pointer {
		return value{}
	}
	d := f.Debug.Variable(match[1], load)
	switch {
	case d == nil:
		return value{}
	case match[2] == "":
		return value{kind: model.ValueVariable, text: d.Name, root: d}
	}
	return value{kind: model.ValueMember, text: d.Name + match[2], root: d}
}

// describeSpill says what a spill holds, where it is used, and which calls it outlives.
func (f *frame) describeSpill(t *tenant, o *model.Occupant) {
	v := f.heldBy(t)
	o.Spill = &model.Spill{Holds: cmp.Or(v.kind, model.ValueUnknown), Value: v.text}
	if d := v.root; d != nil {
		o.Spill.Root = model.Variable{Name: d.Name, Type: d.Type.Name, Size: d.Type.Size, Position: d.Position}
		if t.piece != nil || v.kind == model.ValueVariable && v.text == d.Name {
			o.Name, o.Type = d.Name, d.Type.Name
		}
	}
	o.Spill.Stores, o.Spill.Reloads, o.Spill.Loop = f.linesOf(t.stores), f.linesOf(t.reloads), f.hoistedFrom(t)
	f.noteCallsAcross(t, o.Spill)

	origins := &originSearch{frame: f}
	origins.fromSpill(t, value{})
	width, _ := origins.sameFigure(f.widthLoadedBy)
	o.Spill.Loaded = model.Bytes(width)
	if o.Spill.Holds == model.ValueComputed {
		_, o.Spill.Joined = origins.sameFigure(func(at code.Index) (int64, bool) { return 0, f.joinsPieces(at) })
	}
	f.findMakers(t, origins)
	o.Spill.Origins = t.giverLines()
}

// joinsPieces reports whether an instruction is an OR that closely follows narrow loads and a shift by bytes.
func (f *frame) joinsPieces(at code.Index) bool {
	const reach = 64
	if i := f.Function.Insn(at); !i.Computes(insn.Or) || !i.UsesSrc() {
		return false
	}
	loaded, shifted := false, false
	for before := max(0, at-reach); before < at; before++ {
		i := f.Function.Insn(before)
		loaded = loaded || loadsFromOutside(i) && i.Width() <= 2
		shifted = shifted || i.Computes(insn.ShiftLeft) && i.Immediate()%8 == 0
	}
	return loaded && shifted
}

func loadsFromOutside(i insn.Instruction) bool {
	return i.Kind() == insn.Load && i.Src() != insn.FramePointer
}

// widthLoadedBy returns the width of a load from outside the frame.
func (f *frame) widthLoadedBy(at code.Index) (int64, bool) {
	i := f.Function.Insn(at)
	return i.Width(), loadsFromOutside(i)
}

// linesOf returns the first few lines of some touches.
func (f *frame) linesOf(touches []*touch) (lines []model.Position) {
	for i := 0; i < len(touches) && len(lines) < maxLines; i++ {
		if line := f.Debug.OwnLine(touches[i].At); line.Line != 0 {
			lines = lists.AppendNew(lines, line)
		}
	}
	return lines
}

func (f *frame) findCalls() {
	for at := range f.Function.Len() {
		if f.Function.Insn(at).IsCall() {
			f.calls = append(f.calls, at)
		}
	}
}

func (f *frame) noteCallsAcross(t *tenant, spill *model.Spill) {
	looked := 0
	for _, during := range t.live {
		first, _ := slices.BinarySearch(f.calls, during.Start())
		end, _ := slices.BinarySearch(f.calls, during.End())
		spill.Calls += end - first
		for i := first; i < end && len(spill.Across) < maxSites && looked < maxTouches; i, looked = i+1, looked+1 {
			callee := f.calleeName(f.calls[i])
			isSame := func(c model.CallSite) bool { return c.Callee == callee }
			if callee != "" && !slices.ContainsFunc(spill.Across, isSame) {
				site := model.CallSite{Callee: callee, Position: f.Debug.OwnLine(f.calls[i])}
				spill.Across = append(spill.Across, site)
			}
		}
	}
}
