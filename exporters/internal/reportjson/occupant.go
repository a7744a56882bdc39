package reportjson

import (
	"strconv"

	"github.com/bpfstack/bpfstack/model"
)

// occupant writes what encoding/json would, without its reflection. Occupants are nearly all of a large report, so
// this saves a fifth of the processor time of "report --format json" on the large object of docs/speed.md. For slots
// and source lines it would save 1%. TestOccupantIsEncodedAsByReflection fails when a field is forgotten.
func (b *jsonBuffer) occupant(o *model.Occupant) {
	if o.Name != "" {
		b.text(`{"name":`, o.Name)
		b.text(`,"kind":`, string(o.Kind))
	} else {
		b.text(`{"kind":`, string(o.Kind))
	}
	b.number(`,"offset":`, int64(o.Offset))
	b.number(`,"size":`, int64(o.Size))
	b.optionalText(`,"size_bound":`, string(o.SizeBound))
	b.optionalText(`,"type":`, o.Type)
	if o.Purpose != (model.Purpose{}) {
		b.text(`,"purpose":{"role":`, string(o.Purpose.Role))
		b.text(`,"of":`, o.Purpose.Of)
		b.optionalText(`,"parameter":`, o.Purpose.Parameter)
		b.add("}")
	}
	if o.Spill != nil {
		b.spill(o.Spill)
	}
	b.optionalNumber(`,"layout":`, int(o.Layout))
	b.flag(`,"holds_pointer":true`, o.HoldsPointer)
	b.flag(`,"copied_in":true`, o.CopiedIn)
	b.flag(`,"copied_out":true`, o.CopiedOut)
	b.flag(`,"constant":true`, o.Constant)
	b.optionalNumber(`,"wide_loads":`, int(o.WideLoads))
	if o.Block != (model.Block{}) {
		b.number(`,"block":{"number":`, int64(o.Block.Number))
		b.number(`,"last":`, int64(o.Block.Last))
		b.add("}")
	}
	b.position(o.Position)
	b.optionalText(`,"library":`, o.Library)
	b.optionalText(`,"text":`, o.Text)
	optionalList(b, `,"inlined":[`, o.Inlined, func(call *model.InlinedCall) {
		b.text(`{"function":`, call.Function)
		b.position(call.Position)
	})
	optionalList(b, `,"writes":[`, o.Writes, b.barePosition)
	optionalList(b, `,"feeds":[`, o.Feeds, b.feed)
	optionalList(b, `,"reaches":[`, o.Reaches, b.feed)
	b.add(`,"live":[`)
	for i, live := range o.Live {
		if i > 0 {
			b.add(",")
		}
		b.number("[", int64(live.Start()))
		b.number(",", int64(live.End()))
		b.add("]")
	}
	b.add("]")
	b.flag(`,"live_uncertain":true`, o.LiveUncertain)
	b.add("}")
}

func (b *jsonBuffer) feed(feed *model.Feed) {
	b.text(`{"callee":`, feed.Callee)
	b.number(`,"argument":`, int64(feed.Argument))
	b.optionalText(`,"map":`, feed.Map)
	b.optionalNumber(`,"size":`, int(feed.Size))
	b.flag(`,"uncertain":true`, feed.Uncertain)
}

func (b *jsonBuffer) spill(s *model.Spill) {
	b.text(`,"spill":{"holds":`, string(s.Holds))
	b.optionalText(`,"value":`, s.Value)
	if s.Root != (model.Variable{}) {
		b.text(`,"root":{"name":`, s.Root.Name)
		b.optionalText(`,"type":`, s.Root.Type)
		b.optionalNumber(`,"size":`, int(s.Root.Size))
		b.position(s.Root.Position)
		b.add("}")
	}
	b.optionalNumber(`,"loaded":`, int(s.Loaded))
	b.flag(`,"joined":true`, s.Joined)
	optionalList(b, `,"origins":[`, s.Origins, b.barePosition)
	optionalList(b, `,"stores":[`, s.Stores, b.barePosition)
	optionalList(b, `,"reloads":[`, s.Reloads, b.barePosition)
	if s.Loop != (model.Position{}) {
		b.add(`,"loop":`)
		b.barePosition(&s.Loop)
		b.add("}")
	}
	b.optionalNumber(`,"calls":`, s.Calls)
	optionalList(b, `,"across":[`, s.Across, func(call *model.CallSite) {
		b.text(`{"callee":`, call.Callee)
		b.position(call.Position)
	})
	b.add("}")
}

// barePosition opens an object that holds nothing else, so that its first field has no comma before it.
func (b *jsonBuffer) barePosition(p *model.Position) {
	start := len(b.data)
	b.position(*p)
	if len(b.data) == start {
		b.add("{")
	} else {
		b.data[start] = '{'
	}
}

func (b *jsonBuffer) flag(field string, set bool) {
	if set {
		b.add(field)
	}
}

func (b *jsonBuffer) position(p model.Position) {
	if p.File != b.plainFile && isPlain(p.File) {
		b.plainFile = p.File
	}
	b.optionalText(`,"file":`, p.File)
	b.optionalNumber(`,"line":`, p.Line)
	b.optionalNumber(`,"column":`, p.Column)
}

// optionalList writes a list of structs, each of which open writes up to its closing brace.
func optionalList[T any](b *jsonBuffer, before string, entries []T, open func(*T)) {
	for i := range entries {
		b.add(before)
		open(&entries[i])
		before = "},"
	}
	if len(entries) > 0 {
		b.add("}]")
	}
}

func (b *jsonBuffer) number(before string, n int64) {
	b.data = strconv.AppendInt(append(b.data, before...), n, 10)
}

func (b *jsonBuffer) optionalNumber(before string, n int) {
	if n != 0 {
		b.number(before, int64(n))
	}
}

// text leaves all escaping to encoding/json. Hardly any name needs it.
func (b *jsonBuffer) text(before, text string) {
	b.add(before)
	if text != b.plainFile && !isPlain(text) {
		b.line(text)
		return
	}
	b.add(`"`)
	b.add(text)
	b.add(`"`)
}

var needsEscape = func() (all [256]bool) {
	for c := range all {
		all[c] = c < ' ' || c > '~' || c == '"' || c == '\\'
	}
	return all
}()

func isPlain(text string) bool {
	for i := range len(text) {
		if needsEscape[text[i]] {
			return false
		}
	}
	return true
}

func (b *jsonBuffer) optionalText(before, text string) {
	if text != "" {
		b.text(before, text)
	}
}
