package slots

import (
	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/insn"
)

// content is what the code stores in one byte.
type content struct {
	value  byte
	stored bool
}

// findConstants finds the tenants in which each byte is only ever given one constant.
func (f *frame) findConstants() {
	total := 0
	for _, t := range f.tenants {
		if t.kind != model.KindSpill && t.writes > 0 && !t.escapes && t.size() <= maxCells && total < maxContents {
			t.contents, total = make([]content, t.size()), total+int(t.size())
		}
	}
	for i := range f.touches {
		if touch := &f.touches[i]; touch.use.Writes() && touch.start >= f.spillTop {
			users, _ := f.usersOf(i)
			for _, t := range users {
				if t.contents != nil && !f.staysConstant(t, touch) {
					t.contents = nil
				}
			}
		}
	}
}

// maxContents bounds the bytes of all tenants that are looked at for constants.
const maxContents = 1 << 20

// staysConstant reports whether a write stores a constant, and the same as any other to those bytes.
func (f *frame) staysConstant(t *tenant, write *touch) bool {
	if write.use != flow.Write || !t.contains(write.span) {
		return false
	}
	number, ok := f.numberStoredBy(write.At)
	if !ok {
		return false
	}
	contents := t.contents[write.start-t.start:][:write.size()]
	for i, old := range contents {
		contents[i] = content{byte(number >> (8 * i)), true}
		if old.stored && old != contents[i] {
			return false
		}
	}
	return true
}

// numberStoredBy returns the constant that an instruction stores, if it is a store of one.
func (f *frame) numberStoredBy(at code.Index) (int64, bool) {
	i := f.Function.Insn(at)
	if i.Kind() != insn.Store || !i.IsPlain() {
		return 0, false
	} else if !i.UsesSrc() {
		return i.Immediate(), true
	}
	return f.originsOf(holder{i.Src(), at}).sameFigure(f.numberLoadedBy)
}
