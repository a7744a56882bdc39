package model

// Program is a function that the kernel loads and verifies as a whole, with all that it calls.
// A collector sets the fields up to Faults. The rest depends on the kernel.
type Program struct {
	Name string `json:"name"`
	// ID is that of the program's own function.
	ID      FunctionID `json:"id"`
	Section string     `json:"section"`
	// Loaders names the loaders that take the function for a program, where not all do.
	Loaders []string `json:"loaders,omitempty"`
	// Loadings is empty where every way to load the program gives its functions' own frames.
	Loadings []Loading `json:"loadings,omitempty"`
	// Mischarges has the deepest for each root.
	Mischarges []Mischarge `json:"mischarges,omitempty"`
	Faults     []Fault     `json:"faults,omitempty"`

	// Depth is the weight of the heaviest chain, which is a lower bound if there are Unknowns.
	Depth Bytes `json:"depth"`
	Limit Bytes `json:"limit"`
	// Headroom is Limit less Depth, so it is negative over the limit.
	Headroom Bytes   `json:"headroom"`
	Verdict  Verdict `json:"verdict"`
	// Margin is the fewest bytes of room under any rule about bytes, or minus the excess if MarginRule is broken.
	Margin     Bytes `json:"margin"`
	MarginRule Rule  `json:"margin_rule"`
	// MarginChain is the chain that leaves only Margin, unless that is the heaviest chain or a violation's.
	MarginChain *Chain `json:"margin_chain,omitempty"`
	// DependsOn names the constants whose values can change Depth or Verdict. Both are then the worst that some give.
	DependsOn []string `json:"depends_on"`
	// Condition says, where it matters, which constants or which loader Depth and Verdict hold for.
	Condition string `json:"condition,omitempty"`
	// Chain is the heaviest chain. It starts at the program, or at a callback that starts its own.
	Chain
	Violations []Violation `json:"violations"`
	// Cautions are refusals that the kernel may give. They leave the verdict alone.
	Cautions []Violation `json:"cautions"`
	// Unknowns say why Depth cannot be bounded.
	Unknowns []Unbounded `json:"unknowns,omitempty"`
	// OldestKernel is the first release from which on all are known to accept the program, 6.1 at the earliest.
	// It is empty if there is none.
	OldestKernel string `json:"oldest_kernel"`

	// TailCallDepth is the length of the longest run of tail calls that the object resolves.
	TailCallDepth int `json:"tail_call_depth"`
	// TailCallBytes is what stays on the stack along TailCallRun, the run that leaves most.
	// The run starts with the program itself, and is empty if no tail call is resolved.
	TailCallBytes Bytes        `json:"tail_call_bytes"`
	TailCallRun   []FunctionID `json:"tail_call_run"`
	// TailCallCycle says that some run can go on until the kernel ends it.
	TailCallCycle bool `json:"tail_call_cycle"`
	// TailCallUnresolved says that some run reaches a target that user space fills in,
	// which makes TailCallDepth and TailCallBytes lower bounds.
	TailCallUnresolved bool `json:"tail_call_unresolved"`
	// TailCalls holds the sites in the program and in all that it calls.
	TailCalls []TailCallSite `json:"tail_calls"`

	// Advice has the largest saving first.
	Advice []Advice `json:"advice"`
	// Plan is nil unless the program is rejected.
	Plan *Plan `json:"plan,omitempty"`

	// OnKernels is set where several kernels were named and all were asked for. The first is the one that the fields
	// above hold for. A saved report does not hold it.
	OnKernels []OnKernel `json:"-"`
}

// OnKernel is a program as one kernel judges it, without advice.
type OnKernel struct {
	// Kernel is a label, such as "6.8 on arm64".
	Kernel string
	*Program
}

// Verdict is what the kernel's stack rules make of a program.
type Verdict string

// The verdicts.
const (
	Accepted Verdict = "accepted"
	Rejected Verdict = "rejected"
	// Undecided means that no rule is known to be broken, but the depth cannot be bounded.
	Undecided Verdict = "unknown"
)

// Chain is a path through the call graph, outermost function first.
type Chain struct {
	// Names holds the symbol of each step.
	Names []string `json:"chain"`
	Steps []Step   `json:"steps"`
}

// Step is one function of a [Chain].
type Step struct {
	Function FunctionID `json:"function"`
	Frame    Bytes      `json:"frame"`
	// Counted is what the step adds to the chain: Frame as the kernel rounds it, or 0 if Private.
	// A private frame that outweighs every chain is a chain by itself, and is then counted.
	Counted Bytes `json:"counted"`
	// Private says that the frame is on a private stack.
	Private bool `json:"private,omitempty"`
}

// Violation is a broken rule, with the chain that breaks it worst.
type Violation struct {
	Rule Rule `json:"rule"`
	// Bytes is the figure that the rule looks at, or the chain's weight for a rule that is not about bytes.
	Bytes Bytes `json:"bytes"`
	// Excess is how many bytes must go, or 0 for a rule that is not about bytes.
	Excess Bytes `json:"excess"`
	// For [RuleCallDepth], Frames is how many of the chain's last steps count, and FrameLimit how many may.
	Frames     int `json:"frames,omitempty"`
	FrameLimit int `json:"frame_limit,omitempty"`
	Chain
	// Message says what is wrong, and for a rule about one access, how to mend it.
	Message string `json:"message"`
	// For a rule about one access, Function, Instruction and Position say where it is, and Subject names the variable.
	Function    FunctionID        `json:"function,omitempty"`
	Instruction *InstructionIndex `json:"instruction,omitempty"`
	Position
	Subject string `json:"subject,omitempty"`
	// Variables holds each name of Subject, which may offer several. It is not saved.
	Variables []string `json:"-"`
	// Path is that of the [Fault].
	Path []Branch `json:"path,omitempty"`
	// Root is not saved.
	Root Root `json:"-"`
	// Waived is the reason that a project file gives for a caution that someone has reviewed.
	Waived string `json:"waived,omitempty"`
}

// Root is equal for the findings of one rule that one change would mend, in whatever programs.
type Root struct {
	// Position is the line that declares the variable, or else that of the access.
	Position
	Subject string
	// Cause and Speculative are as in a [Fault].
	Cause       Cause
	Speculative bool
	// Absent is what the kernel's types lack, for that cause. It needs no position.
	Absent string
}

// IsKnown is false where the object does not tell which findings belong together.
func (r Root) IsKnown() bool { return r.Line > 0 || r.Absent != "" }

// TailCallSite is a [TailCall] as one program reaches it.
type TailCallSite struct {
	Function FunctionID `json:"function"`
	// Kept is the most that stays on the stack: the frames of Function's callers.
	Kept Bytes `json:"kept"`
	TailCall
}
