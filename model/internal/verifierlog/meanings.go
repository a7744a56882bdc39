package verifierlog

import (
	"slices"

	"github.com/bpfstack/bpfstack/model"
)

// Meaning is what leads to a message, and what mends it. The sentences have these blanks:
//
//	{it}      the variable that the message is about
//	{callee}  what the refused instruction calls, or for a leak, what acquired the reference, and {where}
//	{access}  "a load", "a store" or the callee, and {size} its bytes
//	{from}    where the access starts, and {first} its first unwritten byte
//	{frames}  the length of a chain, {weight} its bytes, and {over} those of them that must go
type Meaning struct {
	About       About
	Cause, Cure string
}

// About says how the variable is found that a message is about.
type About int

// Messages that are AboutOperand, AboutReload or AboutRange are also said of other memory than the stack.
const (
	// AboutProgram needs no instruction.
	AboutProgram About = iota
	// AboutAccess is what a load, a store or a helper is given the address of.
	AboutAccess
	// AboutHeld is the dynptr, iterator or IRQ flag among the arguments.
	AboutHeld
	// AboutValue is the address that is stored or returned.
	AboutValue
	// AboutOperand is the address in the register that the message names.
	AboutOperand
	// AboutReload is the slot that this register was loaded from.
	AboutReload
	// AboutRange is the slot that a number with too wide a range was loaded from.
	AboutRange
	// AboutLeak is what an earlier instruction acquired.
	AboutLeak
	// AboutBuild is a compiler's error, and no verifier's.
	AboutBuild
)

// The meanings of the wordings, whose figures lead to an access or a chain.
var (
	unwritten = &Meaning{AboutAccess,
		"{access} reads {size} of {it}, and nothing on this path has written the byte at {first}. That is usually a " +
			"struct's padding, or a variable that only one branch sets.",
		"Clear the whole variable with __builtin_memset first: an initializer may skip the padding. If it is " +
			"a dynptr, an iterator or an IRQ flag, do not read it at all."}
	misaligned = &Meaning{AboutAccess,
		"{access} uses {size} at {from}, which is no multiple of that size. The usual cause is a char buffer or " +
			"a packed struct that is read in words.",
		"Copy the bytes with a narrower type. Or declare the variable with __attribute__((aligned(8))), which helps " +
			"only if they start at a multiple of their size within it."}
	overrun = &Meaning{AboutAccess,
		"{access} uses {size} from {from}, and so leaves the frame, which ends at R10. A length is larger than " +
			"its buffer, or CO-RE has moved a member of a kernel struct that was copied to the stack.",
		"Limit the length to sizeof the buffer. Read a kernel struct's members one by one with BPF_CORE_READ."}
	belowLimit = &Meaning{AboutAccess,
		"{access} uses {from}, so this function's frame is over the limit of 512 bytes by at least {over}. " +
			"It was built with the compiler's limit raised, or by a compiler that only warns.",
		"Move its largest variable to a per-CPU array map, or build the record in place in a ring buffer."}
	wideIndex = &Meaning{AboutAccess,
		"An index into {it} can lead out of the frame, for all that the verifier knows of its range.",
		boundIt}
	forbiddenIndex = &Meaning{AboutAccess,
		"The index into {it} varies, which on the stack takes CAP_PERFMON and Linux 5.12.",
		"Keep the array in a per-CPU map, or unroll the loop so that each index is a constant."}
	partialSpill = &Meaning{AboutAccess,
		"The verifier holds the value to be a pointer, and only a part of it is stored in {it}.",
		"Store it in 8 bytes, or store a difference of two pointers, which is a number. " +
			"The data and data_end of a context are pointers, whatever their type."}
	partialFill = &Meaning{AboutAccess,
		"A pointer was stored over {it}, and only a part of it is loaded.",
		"Load all 8 bytes, or keep the pointer in a variable of its own."}
	overwrittenSpill = &Meaning{AboutAccess,
		"The store to {it} changes a part of 8 bytes that hold a saved register, which takes CAP_PERFMON.",
		"Load the program with it, or write the 8 bytes in one store."}
	heavyChain = &Meaning{AboutProgram,
		"The frames of {frames} that call one another take {weight} together, {over} over the limit of 512. " +
			"Each is rounded up to 16 or 32 bytes, and the kernel stops counting once it is over.",
		shrinkIt + " Inlining a callee also saves its rounding."}
	heavyFrame = &Meaning{AboutProgram,
		"One function's frame takes {weight}, {over} over the limit of 512. The kernel itself adds up to 40 for " +
			"bpf_loop and may_goto.",
		shrinkIt}
	heavyBeforeTailCall = &Meaning{AboutProgram,
		"A function makes a tail call while its callers' frames take {weight}, and they must stay under 256.",
		"Make the tail call in the program's own function, or make the function that has it __always_inline."}
	tailCallWithCalls = &Meaning{AboutProgram,
		"The program has both calls and tail calls, which this kernel's JIT or interpreter does not allow.",
		"Turn on net.core.bpf_jit_enable, or make its functions __always_inline."}
	deepChain = &Meaning{AboutProgram,
		"Calls nest to {frames}, which is one more than this kernel allows. A callback counts as a frame, " +
			"and some kernels say the same of recursion.",
		"Make one of the functions on the way __always_inline, or turn the recursion into a loop."}
	recursion = &Meaning{AboutProgram,
		"A function calls itself, directly or through others, so the stack has no bound.",
		"Turn the recursion into a bounded loop, with what it must remember in an array."}
)

// Cures that several meanings share.
const (
	boundIt = "Just before its use, put barrier_var() on the number, and after that mask it or check both of its " +
		"ends. Without the barrier the compiler may drop the check, or apply it to another copy."
	shrinkIt = "Move the largest variable to a per-CPU array map, or build the record in place in a ring buffer."
	packIt   = "Put the arguments after the fourth into a struct and pass its address, " +
		"or make the function __always_inline."
	assembledIt = "If it is not your own assembly, check that the function's declaration matches its definition."
	addToIt     = "Work the offset out as a number, and add it to a pointer to the variable. If the source does " +
		"just that, put barrier_var() on the pointer first: the compiler can turn a sum into an OR."
)

// said is for a message that has no figures to find an access by.
func said(pattern string, rule model.Rule, about About, cause, cure string) wording {
	return worded(Other, rule, &Meaning{about, cause, cure}, pattern)
}

// sayings are looked for in the lines that end a log. The first line that has one decides.
var sayings = slices.Concat(addressSayings, spillSayings, callSayings, heldSayings)

var addressSayings = []wording{
	said(`cannot return stack pointer to the caller`, model.RuleStackAddress, AboutValue,
		"A function returns the address of {it}. None may return a stack address, even one in its caller's frame.",
		"Let the caller pass the buffer and return an offset into it, or make the function __always_inline."),
	said(`cannot spill pointers to stack into stack frame of the caller`, model.RuleStackAddress, AboutValue,
		"A function stores the address of {it} in a caller's frame, where it could outlive the variable.",
		"Store an offset, or make the function __always_inline."),
	said(`REGISTER (?:subtraction from stack pointer prohibited)`, model.RuleStackAddress, AboutAccess,
		"A number is subtracted from the address of {it}, and the kernel takes only sums.",
		"Work the offset out as a number, and add it to the start of the variable."),
	said(`REGISTER (?:bitwise operator \S+ on pointer|pointer arithmetic with \S+ operator|32-bit pointer arithmetic|`+
		`pointer arithmetic|pointer \S+ pointer) prohibited|REGISTER tried to subtract pointer from scalar`,
		model.RuleStackAddress, AboutOperand,
		"The address of {it} is given an operation other than a 64-bit sum.", addToIt),
	said(`REGISTER (?:partial copy of pointer|sign-extension part of pointer|leaks addr (?:into|as) [a-z ]+|`+
		`pointer comparison prohibited)`, model.RuleStackAddress, AboutOperand,
		"The address of {it} is used as a number, which takes CAP_PERFMON.",
		"Use an index into the variable in its place, or load the program with that capability."),
	said(`REGISTER type=fp expected=[\w, ]*\w`, model.RuleStackAddress, AboutAccess,
		"{callee} is given the address of {it}, where it takes no stack address.",
		"Check the order of the arguments. If they are right, keep the data in a map value or a global."),
	said(`Unsupported reg type fp for bpf_dynptr_from_mem data`, model.RuleStackAddress, AboutAccess,
		"A dynptr is made over {it}, and this kernel makes none over the stack.",
		"Keep the bytes in a per-CPU array map or a global."),
	said(`frame pointer is read only`, "", AboutProgram,
		"An instruction changes R10, which only assembly or a variable-length array can ask for.",
		"Copy R10 to another register and change that. Give every array a constant size."),
	said(`(?:REGISTER )?invalid zero-sized read(?:: u64=\[\d+,\d+\])?`, model.RuleEmptyBuffer, AboutRange,
		"The length that {callee} is given can be 0, and it takes no empty buffer.",
		"Just before the call, put barrier_var() on the length, and after that check it against both ends."),
	said(`REGISTER (?:min value is negative|unbounded memory access|m(?:in|ax) value is outside of the)[^"]*`,
		"", AboutRange,
		"The verifier knows no tight enough bound for a length or an index that {access} uses.", boundIt),
	said(`variable offset stack pointer cannot be passed into helper[^"]*`,
		model.RuleVariableOffset, AboutAccess,
		"An atomic operation or a helper reads {it} at an index, and must be given a fixed place.",
		"No other CPU sees the stack, so use a plain operation. For a helper, copy the element to a variable first."),
}

var spillSayings = []wording{
	said(`REGISTER invalid mem access '\w+_or_null_?'`, "", AboutReload,
		"A pointer is loaded from {it}, and may be NULL. A check of another copy does not always hold for this one.",
		"Check it after the load and just before its use. If the check is there, put barrier_var() before it."),
	said(`REGISTER invalid mem access '(?:scalar|inv)'`, "", AboutReload,
		"An address is loaded from {it}, where the verifier sees only a number. On this path the slot was given "+
			"NULL or a number, or its pointer was written over in part, by a helper or at an index, or was released.",
		"Keep the pointer apart from any buffer, set it on every path, and check it just before its use. "+
			"If it is an address in the kernel or in user space, read through it with bpf_probe_read_kernel or _user."),
	said(`leaking pointer from stack off OFFSET`, "", AboutAccess,
		"An atomic operation takes the pointer in {it} for a number, which takes CAP_PERFMON.",
		"Keep the pointer in a variable of its own, and count in another."),
	said(`spilled ptr in range of var-offset stack write[^"]*`, "", AboutAccess,
		"A store at an index into {it} may reach a saved register or unwritten bytes, which takes CAP_PERFMON.",
		"Clear the array first and mask the index to its length, or keep it in a per-CPU map."),
	said(`uninit stack in range of var-offset write prohibited for !root[^"]*`, "", AboutAccess,
		"A store at an index into {it} may reach unwritten bytes, which takes CAP_PERFMON.",
		"Clear the whole array with __builtin_memset first."),
	said(`reading from stack .*slot poisoned by dead code elimination|allocated_stack too small`, "", AboutAccess,
		"The verifier took {it} to be unused, and then met a read of it. That is a fault of the kernel's.",
		"Report it with the object. Meanwhile move the variable to a map, or inline what reads it."),
}

var callSayings = []wording{
	said(`cannot tail call within callback`, model.RuleTailCallInCallback, AboutProgram,
		"A tail call is made while a callback runs.",
		"Let the callback note the index and stop, and make the tail call after the helper returns."),
	said(`tail_call is (?:not allowed in subprogs without BTF|only allowed in functions that return 'int')`,
		"", AboutProgram,
		"A called function makes a tail call, and no BTF says that it returns an int.",
		"Build with -g and let the function return int, or make it __always_inline."),
	said(`back-edge from insn \d+ to \d+`, "", AboutProgram,
		"Control comes back to an earlier instruction: by recursion, or by a loop where the kernel or the "+
			"loader's privileges allow none.",
		"Turn recursion into a bounded loop. Unroll a loop, or load with CAP_BPF on Linux 5.3 or later."),
	said(`stack depth \d+ exceeds interpreter stack depth limit`, model.RuleFrameSize, AboutProgram,
		"A called function's frame, with what the kernel adds to it, is more than the interpreter has room for.",
		"Turn on net.core.bpf_jit_enable. "+shrinkIt),
	said(`Private stack not supported by jit`, "", AboutProgram,
		"This member of a struct_ops must run on a private stack, and this architecture's JIT has none.",
		"Leave the member unset on this machine, or use a kernel whose JIT has private stacks."),
	said(`R11 is invalid`, model.RuleStackArguments, AboutProgram,
		"The compiler passes a sixth argument on the stack, through R11, and this kernel is too old for that.", packIt),
	said(`stack args are not supported in non-JITed programs|JIT does not support (?:kfunc|function) \S+ with \d+ args`,
		model.RuleStackArguments, AboutProgram,
		"A function has more than five arguments, and the JIT is off or has no stack arguments on this architecture.",
		packIt),
	said(`tail_calls are not allowed in programs with stack args`, model.RuleStackArguments, AboutProgram,
		"The program makes a tail call, and also calls a function with more than five arguments.", packIt),
	said(`[gG]lobal function \S+ (?:has|with) \d+ > \d+ args[^"]*`, model.RuleStackArguments, AboutProgram,
		"A global function has more than five arguments, which only a static one may.", "Make it static. "+packIt),
	said(`callback subprog cannot have stack args`, model.RuleStackArguments, AboutProgram,
		"A callback is declared with more than five arguments.",
		"Give it the arguments that the helper documents, and pass the rest in its context."),
	said(`stack arg write offset -?\d+ exceeds max \d+ stack args|kernel supports at most \d+ parameters[^"]*`,
		model.RuleStackArguments, AboutProgram, "A call has more arguments than the kernel's limit of 12.", packIt),
	said(`r11 load must be before any r11 store or call insn`, model.RuleStackArguments, AboutProgram,
		"A function loads a stack argument after it has made or prepared a call, which may have replaced it.",
		"Copy every argument after the fifth to a variable at the start of the function."),
	said(`invalid read from stack arg off -?\d+ depth \d+`, model.RuleStackArguments, AboutProgram,
		"A function loads a stack argument that its BTF does not declare.", "Build with -g. "+assembledIt),
	said(`invalid read from uninitialized stack arg off -?\d+|callee expects \d+ args, stack arg\d+ is not initialized`,
		model.RuleStackArguments, AboutProgram,
		"A call leaves out an argument after the fifth. Each call needs its own, and the compiler drops an unused one.",
		"Remove the parameters that the function does not use. "+assembledIt),
	said(`func#\d+ writes \d+ stack arg slots, but calls only require \d+`, model.RuleStackArguments, AboutProgram,
		"A function stores more stack arguments than any of its callees declares.", "Build with -g. "+assembledIt),
	said(`\S+ (?:arena pointer|prog->aux) cannot be a stack argument`, model.RuleStackArguments, AboutProgram,
		"A kfunc takes an arena pointer or the program itself after its fifth argument, which no JIT can pass.",
		"Use another kfunc, or if it is your module's, move that parameter among the first five."),
}

// The words for an argument differ from kernel to kernel, and only some of them name its register.
const argument = `(?:REGISTER|arg ?#? ?\d+|\*\(R11-\d+\))`

var heldSayings = []wording{
	said(`Unreleased reference id=\d+ alloc_insn=ACQUIRER`, "", AboutLeak,
		"{it} still holds what {callee} acquired{where}.", "Release it on every path, also before a tail call."),
	said(`Leaking reference id=\d+ alloc_insn=ACQUIRER[^"]*`, "", AboutLeak,
		"{it} still holds what {callee} acquired{where}, when the object that it was derived from is released.",
		"Release the two in the reverse order of acquiring them."),
	said(`(?:dynptr|iter|irq_flag) has to be at a constant offset`, model.RuleVariableOffset, AboutHeld,
		"{callee} is given an element of {it} by an index, but a dynptr, an iterator or an IRQ flag must lie at a "+
			"fixed place.", "Give each a variable of its own."),
	said(`cannot pass in (?:dynptr|iter|irq_flag) at an offset(?:=-?\d+)?`, "", AboutHeld,
		"{callee} is given an address in {it} that is off a boundary of 8 bytes, or too near the frame's end.",
		"Declare it with its own type, outside any packed struct, and pass its address with no cast."),
	said(`cannot overwrite referenced dynptr`, "", AboutHeld,
		"{it} still holds a ring buffer's record or another reference when {access} writes over it. "+
			"A reservation that failed holds one too.",
		"Submit or discard it first, or use a second variable."),
	said(`Dynptr has to be an uninitialized dynptr`, "", AboutHeld,
		"{callee} is to make a dynptr in {it}, which already holds one, or is one that the kernel has lent.",
		"Submit or discard the earlier one first, or use a second variable."),
	said(`Expected an initialized dynptr as `+argument, "", AboutHeld,
		"{callee} is given {it}, which holds no dynptr on this path: it was not made, or was copied, written over "+
			"or released.", "Make it on every path that leads here, and pass on its address and never a copy."),
	said(`Expected a dynptr of type \w+ as `+argument+`|arg \d is an unacquired reference`, "", AboutHeld,
		"{callee} is given {it}, which is a dynptr of another kind than it takes, or was already released.",
		"Use the functions that go with the one that made it, and release it once."),
	said(`CONST_PTR_TO_DYNPTR cannot be released|cannot release unowned const bpf_dynptr`, "", AboutProgram,
		"{callee} releases a dynptr that this function was only lent.",
		"Leave that to the kernel, or to the function that made it."),
	said(argument+` expected pointer to stack or const struct bpf_dynptr|`+
		`REGISTER type=\w+ expected=fp(?:, dynptr_ptr)?(?:$|")`,
		"", AboutProgram,
		"{callee} is given an address outside the stack for a dynptr, or for something else that can only live there.",
		"Declare it as a local variable, also where the rest has been moved to a map."),
	said(argument+` expected pointer to an iterator on stack`, "", AboutProgram,
		"{callee} is given an iterator that is not on the stack, and can live nowhere else.",
		"Declare it as a local variable, also where the rest has been moved to a map."),
	said(`expected valid iter pointer as `+argument, "", AboutHeld,
		"{callee} declares an iterator argument whose type is no struct bpf_iter_*.",
		"Correct the kfunc in the module that defines it."),
	said(`expected uninitialized iter_\w+ as `+argument, "", AboutHeld,
		"{callee} is to start an iterator in {it}, which already holds one.",
		"Destroy the earlier one first, also if starting it failed, or use a second variable."),
	said(`expected an initialized iter_\w+ as `+argument, "", AboutHeld,
		"{callee} is given {it}, which holds no iterator of its kind on this path: it was not started, or was "+
			"copied, written over or destroyed.",
		"Call its _new function on every path that leads here, and its _destroy function once, at the end."),
	said(`expected an RCU CS when using \w+|kernel func bpf_iter_\w+ requires RCU critical section protection`,
		"", AboutHeld,
		"{callee} needs an RCU read lock to be held from start to end of the iteration.",
		"Put bpf_rcu_read_lock() before the iterator is started, and the unlock after it is destroyed."),
	said(`css_task_iter is only allowed in [^"]*`, "", AboutProgram,
		"This iterator takes a lock that this type of program may not.",
		"Use it in an LSM, iterator or sleepable program."),
	said(argument+` doesn't point to an irq flag on stack`, "", AboutProgram,
		"{callee} is given an IRQ flag that is not on the stack, and can live nowhere else.",
		"Declare it as a local unsigned long."),
	said(`expected uninitialized irq flag as `+argument, "", AboutHeld,
		"{callee} is to save the IRQ state in {it}, which already holds one.",
		"Restore the earlier state first, or give each level of nesting a variable of its own."),
	said(`expected an initialized irq flag as `+argument, "", AboutHeld,
		"{callee} is given {it}, which holds no saved IRQ state on this path: it was not saved, or was copied, "+
			"written over or restored.",
		"Save into that very variable on every path that leads here, and restore once."),
	said(`cannot restore irq state out of order[^"]*`, "", AboutHeld,
		"The IRQ state in {it} is restored while one that was saved later is still held.",
		"Restore in the reverse order of saving."),
	said(`irq flag acquired by \w+ kfuncs cannot be restored with \w+ kfuncs`, "", AboutHeld,
		"{callee} is given {it}, which the other family of functions has saved.",
		"Pair bpf_local_irq_save with bpf_local_irq_restore, and a lock's _irqsave with its _irqrestore."),
	said(`(?:BPF_EXIT instruction(?: in main prog)?|\S+) cannot be used inside bpf_local_irq_save-ed region`,
		"", AboutProgram,
		"The program ends or jumps away while an IRQ flag on its stack still holds a saved state.",
		"Call bpf_local_irq_restore on every path before that."),
}

var buildSayings = []wording{
	said(`Looks like the BPF stack limit (?:of \d+ bytes )?is exceeded|eBPF stack limit exceeded`,
		model.RuleFrameSize, AboutBuild,
		"One function's frame is over 512 bytes, so the compiler wrote no object. The frame takes in all that is "+
			"inlined, so the line need not be where the bytes go.", ""),
	said(`stack arguments are not supported|too many function arguments for eBPF|too many args to 0x|`+
		`defined with too many args|GlobalAddress<.* too many arguments`, model.RuleStackArguments, AboutBuild,
		"A function has more than five arguments, and this compiler passes none on the stack.", packIt),
	said(`[uU]nsupported dynamic stack allocation|BPF does not support dynamic stack allocation`, "", AboutBuild,
		"An array's size is not a constant, or alloca is called.",
		"Give the array the largest size that it needs, or keep it in a per-CPU array map."),
}
