package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/flow"
)

// TailCall is a call of bpf_tail_call.
type TailCall struct {
	At code.Index
	flow.Jump
	// Programs holds the numbers of the programs that make the call with these operands, or is nil for all.
	Programs []int
}

func (c TailCall) sameOperands(other TailCall) bool {
	return c.AnyMap == other.AnyMap && c.AnyIndex == other.AnyIndex &&
		slices.Equal(c.Maps, other.Maps) && slices.Equal(c.Indexes, other.Indexes)
}

// settleTailCalls gives each site what its function alone knows of it, or if that is vague, what each program does.
func (p *planner) settleTailCalls(entries []entry, explored []bool, found *Findings) {
	found.TailCalls, found.liveJumps = make([][]TailCall, len(p.alone)), map[int][]*flow.Jump{}
	made := map[flow.Site][]TailCall{}
	for _, e := range entries {
		jumps := flow.Jumps{}
		for _, leaf := range e.leaves {
			for site, jump := range leaf.jumps {
				jumps.Add(site, jump)
			}
		}
		found.liveJumps[e.function] = slices.Collect(maps.Values(jumps))
		for site, jump := range jumps {
			call := TailCall{At: site.At, Jump: *jump}
			same := slices.IndexFunc(made[site], call.sameOperands)
			if same < 0 {
				same, made[site] = len(made[site]), append(made[site], call)
			}
			made[site][same].Programs = append(made[site][same].Programs, e.function)
		}
	}
	for function := range p.alone {
		jumps := p.alone[function].seen.Jumps
		for _, site := range slices.SortedFunc(maps.Keys(jumps), compareSites) {
			calls := []TailCall{{At: site.At, Jump: *jumps[site]}}
			if (jumps[site].AnyMap || jumps[site].AnyIndex) && explored[function] && len(made[site]) > 0 {
				calls = made[site]
			}
			if source := p.Code.Functions[function]; len(calls) == 1 && (source.Global || source.IsProgram()) {
				calls[0].Programs = nil
			}
			found.TailCalls[function] = append(found.TailCalls[function], calls...)
		}
	}
}

// LiveJumps returns the tail calls that a program's live code makes. It is for values that settings have narrowed.
func (f *Findings) LiveJumps(program int) []*flow.Jump { return f.liveJumps[program] }

func compareSites(a, b flow.Site) int {
	return cmp.Or(cmp.Compare(a.Function, b.Function), cmp.Compare(a.At, b.At))
}
