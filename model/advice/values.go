package advice

import (
	"fmt"
	"path"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/lists"
	"github.com/bpfstack/bpfstack/model/phrase"
)

// longestValue is the longest expression that a sentence quotes.
const longestValue = 48

// valuesOf names a few of the values in some spills, and counts the rest.
func valuesOf(spills []*model.Occupant) string {
	const mostValues = 3
	var names []string
	unnamed := 0
	seen := map[string]bool{}
	for _, o := range spills {
		name := o.Name
		if o.Spill != nil && o.Spill.Value != "" {
			name = o.Spill.Value
		}
		isConstant := o.Spill != nil && o.Spill.Holds == model.ValueConstant
		if name == "" || isConstant || len(name) > longestValue || strings.Contains(name, "…") {
			unnamed++
		} else if !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	if names == nil {
		return phrase.Quantity(unnamed, "value")
	}
	shown := min(len(names), mostValues)
	return phrase.List(append(names, make([]string, unnamed)...), shown)
}

// heldAcross goes on from a list of spills to the calls that most of them are held across, if there are any.
func heldAcross(spills []*model.Occupant) string {
	const mostCallees = 2
	var sites []model.CallSite
	for _, o := range spills {
		if o.Spill != nil {
			sites = append(sites, o.Spill.Across...)
		}
	}
	if sites == nil {
		return ""
	}
	byCallee := lists.Commonest(sites, func(site model.CallSite) string { return site.Callee })
	calls := lists.Map(byCallee, func(same []model.CallSite) string {
		if same[0].Line <= 0 {
			return same[0].Callee
		}
		return same[0].Callee + " (" + placeOf(same[0].Position) + ")"
	})
	return ", held across calls to " + phrase.List(calls, mostCallees)
}

// rootTypesOf lists the types of the pointers that some spills were loaded through.
func rootTypesOf(spills []*model.Occupant) []string {
	var types []string
	for _, o := range spills {
		if strings.HasSuffix(o.Spill.Root.Type, "*") && (o.Spill.Holds == model.ValueField || o.Spill.Joined) {
			types = lists.AppendNew(types, o.Spill.Root.Type)
		}
	}
	return types
}

func placeOf(position model.Position) string {
	if position.Line == 0 {
		return "the code"
	}
	return fmt.Sprintf("%s:%d", path.Base(position.File), position.Line)
}
