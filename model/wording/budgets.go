package wording

import (
	"fmt"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// mostListed is how many reasons or programs the finding of a check gives.
const mostListed = 3

// OverBudget words a depth that is over a budget, or only over the level that warns of it.
func OverBudget(depth, excess model.Bytes, warning bool) string {
	what := "budget"
	if warning {
		what = "warning level"
	}
	return fmt.Sprintf("The call chain takes %d bytes, %d over the %s of %d.", depth, excess, what, depth-excess)
}

// NoBound words a depth that is only a lower bound.
func NoBound(p *model.Program) string {
	return fmt.Sprintf("The depth is at least %d bytes and cannot be bounded (%s).",
		p.Depth, Reasons(p.Unknowns, mostListed))
}

// Growth is what a baseline tells of a program's growth from Before to Depth, of which some bytes are Allowed.
type Growth struct {
	Kind                   GrowthKind
	Before, Depth, Allowed model.Bytes
	// Outgrown holds the programs that it is too far above, for [OutgrewNamesakes].
	Outgrown []Namesake
	// OldCompiler and Compiler may be empty. A change from one to the other is a cause that no line of source shows.
	OldCompiler, Compiler string
}

// Namesake is a program of a baseline that another may once have been.
type Namesake struct {
	Object string
	Depth  model.Bytes
}

// GrowthKind says how much a baseline tells.
type GrowthKind int

// Only the first two are sure.
const (
	Grew GrowthKind = iota
	GrewAcrossAnalyses
	GrewByAnalysis
	MayHideDeadCode
	ChangedOverDeadCode
	ChangedAcrossAnalyses
	OutgrewNamesakes
)

// Message words the growth.
func (g Growth) Message() string {
	switch g.Kind {
	case GrewByAnalysis:
		return fmt.Sprintf("The baseline gives %d bytes where there are %d. The code seems unchanged, "+
			"so that is put down to the analysis.", g.Before, g.Depth)
	case MayHideDeadCode:
		return fmt.Sprintf("The baseline does not tell its code, and its %d bytes may count dead code.", g.Before)
	case ChangedOverDeadCode:
		return fmt.Sprintf("The code has changed, and the baseline's %d bytes may count dead code, "+
			"so they can hide any growth. Renew the baseline.", g.Before)
	case ChangedAcrossAnalyses:
		return fmt.Sprintf("The code has changed, and the baseline's %d bytes are of another analysis, "+
			"so the growth is not exact. Renew the baseline.", g.Before)
	case OutgrewNamesakes:
		var took []string
		for _, old := range g.Outgrown {
			took = append(took, fmt.Sprintf("%d in %s", old.Depth, old.Object))
		}
		return fmt.Sprintf("Its name does not tell which program of the baseline it was. "+
			"It takes %d bytes, where one that has vanished took %s.", g.Depth, phrase.List(took, mostListed))
	}
	text := fmt.Sprintf("The depth grew by %d bytes, from %d to %d: %d more than is allowed.",
		g.Depth-g.Before, g.Before, g.Depth, g.Depth-g.Before-g.Allowed)
	if g.Kind == GrewAcrossAnalyses {
		text += " The baseline is of another analysis, which may account for some of that."
	}
	if g.OldCompiler != "" && g.Compiler != "" && g.OldCompiler != g.Compiler {
		text += fmt.Sprintf(" The compiler changed from %s to %s.", g.OldCompiler, g.Compiler)
	}
	return text
}
