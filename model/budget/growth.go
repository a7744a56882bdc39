package budget

import (
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/pairing"
	"github.com/bpfstack/bpfstack/model/wording"
)

// baselineDepth is nil for a new program. For unchanged code it is what the present analysis gives.
func (c *candidate) baselineDepth() *model.Bytes {
	switch {
	case c.before == nil:
		return nil
	case c.sameness == pairing.Same || c.sameness == pairing.Alike:
		return new(c.program().Depth)
	}
	return new(c.before.program().Depth)
}

// growth returns a finding, without its chain, if the program has or may have grown by more than is allowed.
func (p *Policy) growth(c *candidate) *Finding {
	if c.before == nil {
		return p.growthOverNamesakes(c)
	}
	depth, before := c.program().Depth, c.before.program().Depth
	excess := depth - before - p.MaxGrowth
	countedDeadCode := c.sameness != pairing.OneAnalysis && c.before.object.Analysis == model.AnalysisWithDeadCode
	g := wording.Growth{Kind: wording.Grew, Before: before, Depth: depth, Allowed: p.MaxGrowth}
	switch {
	case c.sameness == pairing.Same:
		return nil
	case c.sameness == pairing.Alike && excess > 0:
		g.Kind = wording.GrewByAnalysis
	case c.sameness != pairing.Changed && excess <= 0 && p.Strict && countedDeadCode:
		g.Kind = wording.MayHideDeadCode
	case excess > 0:
		if c.sameness != pairing.OneAnalysis {
			g.Kind = wording.GrewAcrossAnalyses
		}
		return &Finding{Rule: RuleGrowth, Status: Fail, Excess: excess, growth: g}
	case c.sameness != pairing.Changed || depth <= p.MaxGrowth:
		return nil
	case countedDeadCode:
		g.Kind = wording.ChangedOverDeadCode
	default:
		g.Kind = wording.ChangedAcrossAnalyses
	}
	return p.doubt(g.Kind == wording.ChangedOverDeadCode, g)
}

// growthOverNamesakes fails a program that has grown too much whichever of them it once was.
func (p *Policy) growthOverNamesakes(c *candidate) *Finding {
	g := wording.Growth{Kind: wording.OutgrewNamesakes, Depth: c.program().Depth}
	for _, old := range c.namesakes {
		if before := old.program().Depth; g.Depth-before > p.MaxGrowth {
			g.Outgrown = append(g.Outgrown, wording.Namesake{Object: old.object.Path, Depth: before})
		}
	}
	if g.Outgrown == nil {
		return nil
	}
	return p.doubt(len(g.Outgrown) == len(c.namesakes), g)
}

// doubt is about growth that cannot be measured. Unless it is grave, it is a caution.
func (p *Policy) doubt(grave bool, g wording.Growth) *Finding {
	return &Finding{Rule: RuleBaseline, Status: failIf(grave || p.Strict), Caution: !grave, growth: g}
}
