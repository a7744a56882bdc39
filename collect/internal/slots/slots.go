package slots

import (
	"cmp"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/debuginfo"
	"github.com/bpfstack/bpfstack/collect/internal/plan"
	"github.com/bpfstack/bpfstack/model"
)

// Input is what is known of one function.
type Input struct {
	Object   *code.Object
	Function *code.Function
	Flow     *plan.Function
	Debug    *debuginfo.Function
	// LayoutID numbers the layout of a variable's type.
	LayoutID func(*debuginfo.Layout) model.LayoutID
	// Trace is nil, or has an entry for each instruction, which is given its accesses and live bytes.
	Trace []model.Instruction
}

// span is the bytes from start up to end.
type span struct{ start, end model.Offset }

func (s span) size() model.Bytes        { return model.Bytes(s.end - s.start) }
func (s span) contains(other span) bool { return s.start <= other.start && other.end <= s.end }
func (s span) overlaps(other span) bool { return s.start < other.end && other.start < s.end }
func (s span) hull(other span) span     { return span{min(s.start, other.start), max(s.end, other.end)} }

// frame is the work on one function.
type frame struct {
	Input
	// bias turns a DWARF offset into one from R10.
	bias model.Offset
	// spillTop is the lowest byte of any object in memory. Compilers put the spills below those.
	spillTop model.Offset
	// calls and touches are in the order of their instructions, and webs in that of their first touches.
	calls   []code.Index
	touches []touch
	webs    []*web
	// tenants holds the variables, and then the temporaries and the spills.
	tenants, variables, temporaries []*tenant
	// inScope holds the variables of each scope.
	inScope [][]*tenant
	// liveBytes is by instruction. While it is being counted, it holds the change from the one before.
	liveBytes []model.Bytes
	// blocks and loops are nil until they are needed. walks counts those that have gone through the blocks.
	blocks []blockFacts
	loops  []loop
	walks  int
	// searched counts towards [maxSearch], and traced towards [maxTraced].
	searched, traced int
}

// Result describes one frame.
type Result struct {
	Slots []model.Slot
	// Peak is nil if the function is too large to follow its lifetimes.
	Peak   *model.Peak
	Source []model.SourceFile
}

// Build tiles the function's frame.
func Build(in Input) Result {
	f := &frame{Input: in}
	f.findCalls()
	f.bias = f.inferBias()
	f.findSpillTop()
	f.placeVariables()
	f.findTouches()
	followed := f.joinWebs()
	f.assignWebs()
	f.noteUses()
	for _, t := range f.tenants {
		t.uncertain = t.uncertain || !followed
		f.settleLifetime(t)
	}
	f.nameSpills()
	f.findConstants()
	result := Result{Slots: f.tile()}
	if f.Function.Len() == 0 {
		return result
	}
	f.countLiveBytes(result.Slots)
	if followed {
		result.Peak = f.peak()
	}
	result.Source = f.sourceLines(result.Peak)
	if f.Trace != nil {
		f.fillTrace()
	}
	return result
}

// tile groups the tenants that overlap into slots, and fills the gaps.
func (f *frame) tile() []model.Slot {
	order, widestAlign := slices.Clone(f.tenants), model.Bytes(cellSize)
	for _, t := range order {
		widestAlign = max(widestAlign, t.align)
	}
	slices.SortStableFunc(order, func(a, b *tenant) int { return cmp.Compare(a.start, b.start) })

	slots := []model.Slot{}
	edge := model.Offset(-f.Flow.Frame)
	fillUpTo := func(end model.Offset) {
		if gap := (span{edge, end}); gap.size() > 0 {
			// Alignment cannot explain a wider gap. It is a part of some object that is never used.
			kind := model.KindUnknown
			if gap.size() < widestAlign {
				kind = model.KindPadding
			}
			slots = append(slots, newSlot(gap, kind, []model.Occupant{}))
		}
	}
	for len(order) > 0 {
		bytes, count := order[0].span, 1
		for ; count < len(order) && order[count].start < bytes.end; count++ {
			bytes = bytes.hull(order[count].span)
		}
		fillUpTo(bytes.start)
		slot := f.slotOf(bytes, order[:count])
		order = order[count:]
		if slot.Kind == model.KindSpill {
			// A spill of half a register is aligned like a whole one, so it costs the other half too.
			next := model.Offset(0)
			if len(order) > 0 {
				next = order[0].start
			}
			slot.Size = max(slot.Size, min(cellSize, model.Bytes(next-slot.Offset)))
		}
		slots, edge = append(slots, slot), slot.Offset.Add(slot.Size)
	}
	fillUpTo(0)
	slices.Reverse(slots)
	return slots
}

func newSlot(bytes span, kind model.Kind, occupants []model.Occupant) model.Slot {
	return model.Slot{Base: model.BaseR10, Offset: bytes.start, Size: bytes.size(), Kind: kind, Occupants: occupants}
}

func (f *frame) slotOf(bytes span, tenants []*tenant) model.Slot {
	slices.SortStableFunc(tenants, func(a, b *tenant) int { return cmp.Compare(a.live[0].Start(), b.live[0].Start()) })
	kind, occupants := tenants[0].kind, make([]model.Occupant, len(tenants))
	for i, t := range tenants {
		if kind == model.KindSpill || t.kind == model.KindVariable {
			kind = t.kind
		}
		f.describe(t, &occupants[i])
	}
	return newSlot(bytes, kind, occupants)
}

func (f *frame) describe(t *tenant, o *model.Occupant) {
	t.occupant = o
	o.Kind, o.Offset, o.Size, o.SizeBound = t.kind, t.start, t.size(), t.sizeBound()
	o.Feeds, o.Reaches, o.Live = t.feeds, t.reaches, t.live
	o.CopiedIn, o.CopiedOut, o.Constant = t.copiedIn, t.copiedOut, t.contents != nil
	o.Writes, o.WideLoads = t.giverLines(), t.wideLoads
	o.LiveUncertain = t.uncertain || t.escapes || o.SizeBound == model.AtMost
	switch t.kind {
	case model.KindVariable:
		f.describeVariable(t, o)
	case model.KindSpill:
		f.describeSpill(t, o)
	default:
	}
	if o.Line == 0 {
		o.Position, o.Inlined = f.Debug.Locate(t.birth)
	}
	if !o.InLibrary() {
		return
	}
	inlined := o.Inlined
	if len(inlined) == 0 && t.kind != model.KindVariable {
		o.Position, _ = f.Debug.LocateOwn(t.birth)
		return
	}
	o.Position, o.Inlined = model.OwnLine(o.Position, inlined)
	if len(o.Inlined) < len(inlined) {
		o.Library = inlined[len(o.Inlined)].Function
	}
}

func (f *frame) describeVariable(t *tenant, o *model.Occupant) {
	d, scope := t.declaration, &f.Debug.Scopes[t.scope]
	o.Name, o.Type, o.HoldsPointer = d.Name, d.Type.Name, d.Type.HoldsPointer
	o.Position, o.Inlined = d.Position, f.Debug.Inlined(t.scope)
	if layout := t.layout(); layout != nil {
		o.Layout = f.LayoutID(layout)
	}
	if t.scope != 0 {
		o.Block = model.Block{Number: int(t.scope), Last: int(scope.End) - 1}
	}
	if o.Name == "" {
		o.Kind = model.KindTemporary
	}
}
