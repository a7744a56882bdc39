package model

import "slices"

// Rule names one of the verifier's checks.
type Rule string

// The rules. Each has a row in [Rules].
const (
	RuleCombinedStack Rule = "combined-stack"
	RuleTailCallStack Rule = "tail-call-stack"
	RuleCallDepth     Rule = "call-depth"
	RuleFrameSize     Rule = "frame-size"
	RuleRecursion     Rule = "recursion"

	RuleTailCallWithCalls Rule = "tail-call-with-calls"
	RuleMisalignedAccess  Rule = "misaligned-access"
	RuleOutOfBounds       Rule = "out-of-bounds"
	RuleUninitializedRead Rule = "uninitialized-read"

	RuleStackAddress       Rule = "stack-address"
	RuleEmptyBuffer        Rule = "empty-buffer"
	RuleVariableOffset     Rule = "variable-offset"
	RuleTailCallInCallback Rule = "tail-call-in-callback"
	RuleStackArguments     Rule = "stack-arguments"
	RuleRelocatedAccess    Rule = "relocated-access"
)

// RuleRow is what holds for every finding of a rule.
type RuleRow struct {
	Rule Rule
	// Local says that it is about one access, address or call, so that no saving of bytes mends it.
	Local bool
	// Title, Why and Cure describe it to code scanning.
	Title, Why, Cure string
}

// Rules holds all that a report may name. Validation, waivers and SARIF go by it.
var Rules = []RuleRow{
	{
		Rule: RuleCombinedStack, Title: "BPF call chain is over the stack limit",
		Why:  "The kernel rejects a program if the rounded frames of any call chain add up to more than its limit.",
		Cure: "Shrink the largest occupants of the chain, or move them to a per-CPU map.",
	},
	{
		Rule: RuleTailCallStack, Title: "Too much BPF stack in front of a tail call",
		Why: "The kernel rejects a program if the callers of a function that makes a tail call take " +
			"256 bytes or more.",
		Cure: "Shrink the callers' frames, or make the tail call from the program's own function.",
	},
	{
		Rule: RuleCallDepth, Title: "BPF calls nest too deeply",
		Why:  "The kernel bounds the number of frames in a call chain.",
		Cure: "Inline a function of the chain, or continue in another program with a tail call.",
	},
	{
		Rule: RuleFrameSize, Title: "BPF frame is over the stack limit",
		Why:  "The kernel rejects a function that accesses more stack than its limit.",
		Cure: "Move the largest occupants of the frame to a per-CPU map.",
	},
	{
		Rule: RuleRecursion, Title: "BPF function is recursive",
		Why:  "The kernel rejects a program in which a function can reach itself.",
		Cure: "Replace the recursion with a bounded loop.",
	},
	{
		Rule: RuleTailCallWithCalls, Title: "BPF program mixes tail calls with calls",
		Why: "This kernel, architecture or interpreter rejects a program that has both a tail call and " +
			"a BPF function.",
		Cure: "Inline the program's functions, or do without the tail call.",
	},
	{
		Rule: RuleMisalignedAccess, Local: true, Title: "BPF stack access is misaligned",
		Why:  "The kernel rejects a stack access that is off its natural boundary.",
		Cure: "Align the variable, or copy the bytes one by one.",
	},
	{
		Rule: RuleOutOfBounds, Local: true, Title: "BPF stack access can leave the frame",
		Why:  "The kernel rejects an access or a buffer that can reach R10 or above, or whose offset has no bound.",
		Cure: "Bound the index or the length just before it is used.",
	},
	{
		Rule: RuleUninitializedRead, Local: true, Title: "BPF stack is read before it is written",
		Why:  "Older kernels, and loaders without CAP_PERFMON, reject a read of stack bytes that were never written.",
		Cure: "Clear the whole variable with __builtin_memset first.",
	},
	{
		Rule: RuleStackAddress, Local: true, Title: "BPF stack address is misused",
		Why: "The kernel rejects a stack address that is returned, stored in a caller's frame, subtracted from, " +
			"given a bit operation, or passed where it takes none.",
		Cure: "Work with an offset, or inline the function.",
	},
	{
		Rule: RuleEmptyBuffer, Local: true, Title: "BPF helper's length can be 0",
		Why:  "The kernel rejects a length that can be 0 where the helper takes no empty buffer.",
		Cure: "Check the length against both ends, or mask it and add 1.",
	},
	{
		Rule: RuleVariableOffset, Local: true, Title: "BPF stack is indexed where it may not be",
		Why: "The kernel rejects an atomic operation or a dynptr at an index, and old kernels any " +
			"indexed stack access.",
		Cure: "Use a fixed place, or keep the array in a per-CPU map.",
	},
	{
		Rule: RuleTailCallInCallback, Local: true, Title: "BPF callback makes a tail call",
		Why:  "From 6.18 the kernel rejects a tail call that is made while a callback runs.",
		Cure: "Make the tail call after the helper returns.",
	},
	{
		Rule: RuleStackArguments, Local: true, Title: "BPF function has arguments on the stack",
		Why: "The kernel takes more than five arguments only from 7.2, on some architectures, and not " +
			"with a tail call.",
		Cure: "Pass the address of a struct, or inline the callee.",
	},
	{
		Rule: RuleRelocatedAccess, Local: true, Title: "BPF stack access is decided by CO-RE",
		Why:  "The running kernel's types decide an offset or a length on the stack, which may then leave the frame.",
		Cure: "Read each member with BPF_CORE_READ instead of copying the struct.",
	},
}

// LocalRules are those whose rows say Local, and ChainRules the others.
var (
	LocalRules = rulesWhere(true)
	ChainRules = rulesWhere(false)
)

func rulesWhere(local bool) (rules []Rule) {
	for _, row := range Rules {
		if row.Local == local {
			rules = append(rules, row.Rule)
		}
	}
	return rules
}

// IsLocal reports whether the rule is one of [LocalRules].
func (r Rule) IsLocal() bool { return slices.Contains(LocalRules, r) }
