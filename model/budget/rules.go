package budget

import "github.com/bpfstack/bpfstack/model"

// The rules that a check adds to the kernel's.
const (
	RuleMax     model.Rule = "max"
	RuleWarn    model.Rule = "warn"
	RuleGrowth  model.Rule = "growth"
	RuleUnknown model.Rule = "unknown-depth"
	// RuleBaseline is about growth that the baseline does not let us measure.
	RuleBaseline model.Rule = "baseline"
)

// Rules has a row for each of them.
var Rules = []model.RuleRow{
	{
		Rule: RuleMax, Title: "BPF program is over its stack budget",
		Why:  "The program's depth is greater than --max allows.",
		Cure: "Shrink the largest occupants of the chain, or give the program a budget of its own.",
	},
	{
		Rule: RuleWarn, Title: "BPF program is short of stack",
		Why:  "The program's depth is greater than --warn.",
		Cure: "Shrink the largest occupants of the chain before the program reaches its limit.",
	},
	{
		Rule: RuleGrowth, Title: "BPF program takes more stack than before",
		Why:  "The program's depth grew from the baseline by more than --max-growth.",
		Cure: "Undo the causes that the message lists, or save a new baseline.",
	},
	{
		Rule: RuleBaseline, Title: "BPF program's growth cannot be measured",
		Why:  "The baseline is of another analysis, or has several programs that this one may have been.",
		Cure: "Save the baseline again, with this release and today's paths.",
	},
	{
		Rule: RuleUnknown, Title: "BPF stack depth cannot be bounded",
		Why:  "The program reaches a function that the object lacks, or a frame whose size is not known.",
		Cure: "Check the linked object, or pass --allow-unknown to check only the known part.",
	},
}
