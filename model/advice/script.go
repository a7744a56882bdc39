package advice

import (
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/wording"
)

// trimScript offers what a bpftrace script can do about its frame. It has no say in where its values are kept.
func (a *Adviser) trimScript(f *frame) {
	const mostDivisor = 16
	if slices.ContainsFunc(f.variables, (*variable).holdsString) {
		c, divisor := f.shortened(2), 2
		for divisor < mostDivisor && f.function.Frame.Bytes()-f.saving(c) > a.kernel.Limit() {
			divisor *= 2
			c = f.shortened(model.Bytes(divisor))
		}
		c.Kind, c.Subject, c.Message = model.AdviceShortenStrings, "strings", wording.ShorterStrings(divisor)
		f.offerScript(c)
	}
	// Without names, a record cannot be told from a map's key in the same bytes, which may be what sets their size.
	records := f.usedAs(helper.PerfRecord, helper.RingRecord)
	if records != nil && !records[0].isUsedAs(helper.MapKey) {
		c := &change{target: string(f.function.ID)}
		c.shrinking(records[:1], (records[0].Size / 2).RoundUp(word))
		c.Kind, c.Subject, c.Message = model.AdviceLogging, "printf", wording.FewerValues
		f.offerScript(c)
	}
}

// offerScript claims all that the change may end, since the object does not tell one value from the next.
// The plan counts only on the share that is likely.
func (f *frame) offerScript(c *change) {
	c.Function, c.Position, c.UpTo, c.likely = f.function.ID, f.function.Position, true, f.saving(c)
	c.Bytes = min(c.likely+f.pressure.bytes-c.unspilled+worthwhile, f.function.Frame.Bytes())
	if c.likely >= worthwhile {
		c.expect(c.likely)
		f.changes = append(f.changes, c)
	}
}

func (v *variable) holdsString() bool {
	return slices.ContainsFunc(v.feeds, func(feed model.Feed) bool {
		return strings.HasSuffix(feed.Callee, "_str") || feed.Callee == "bpf_d_path"
	})
}

// shortened takes every large object for strings, and the spills for their bytes on the way from one to another.
func (f *frame) shortened(divisor model.Bytes) *change {
	c := &change{unspilled: (f.pressure.bytes - f.pressure.bytes/divisor) / word * word}
	for _, v := range f.variables {
		c.resizes = append(c.resizes, resize{v, (v.Size / divisor).RoundUp(word), noSlot})
	}
	return c
}
