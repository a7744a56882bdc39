/* Ways in which a stack pointer travels before it is used. In each, the deepest byte is reached
 * only at the end of that way. frames.jsonl holds what real kernels count. */
#include "../samples/common.h"

#define NAKED __attribute__((naked))
#define PROGRAM(name, code) SEC("tc") NAKED int name(void) { asm volatile(code "; r0 = 0; exit"); }
#define FUNCTION(name, code) static NAKED NOINLINE __attribute__((used)) int name(void) { asm volatile(code "; exit"); }
#define RANDOM "call 7;"
#define ADDRESS(r, offset) #r " = r10;" #r " += " #offset ";"
#define STORE(r) "r0 = 0; *(u8 *)(" #r " + 0) = r0;"

char LICENSE[] SEC("license") = "GPL";

PROGRAM(copied, ADDRESS(r1, -400) "r2 = r1; r2 += 96;" STORE(r2))
PROGRAM(never_used, ADDRESS(r1, -400) ADDRESS(r2, -8) STORE(r2))
PROGRAM(spilled_and_reloaded, ADDRESS(r1, -200) "*(u64 *)(r10 - 8) = r1;" RANDOM "r2 = *(u64 *)(r10 - 8); r2 += -16;" STORE(r2))
PROGRAM(spill_overwritten, ADDRESS(r1, -200) "*(u64 *)(r10 - 8) = r1;" ADDRESS(r1, -24) "*(u64 *)(r10 - 8) = r1; r2 = *(u64 *)(r10 - 8);" STORE(r2))
PROGRAM(either_branch, RANDOM ADDRESS(r6, -16) "if r0 > 5 goto 1f;" ADDRESS(r6, -104) "1:" STORE(r6))
PROGRAM(scalar_plus_pointer, "r1 = -72; r1 += r10;" STORE(r1))
PROGRAM(masked_index, RANDOM "r0 &= 63; r0 += -127; r1 = r10; r1 += r0;" STORE(r1))
PROGRAM(negated_index, RANDOM "r0 &= 31; r0 = -r0;" ADDRESS(r1, -17) "r1 += r0;" STORE(r1))
PROGRAM(tested_index, "call 5; if r0 s< -40 goto 1f; if r0 s> 0 goto 1f;" ADDRESS(r1, -8) "r1 += r0;" STORE(r1) "1:")
PROGRAM(copy_is_tested, "call 5; r2 = r0; if r0 > 15 goto 1f;" ADDRESS(r1, -32) "r1 += r2;" STORE(r1) "1:")
PROGRAM(pointer_walks_down, ADDRESS(r1, -8) "r2 = 10; 1:" STORE(r1) "r1 += -8; r2 += -1; if r2 != 0 goto 1b")
PROGRAM(index_steps_down, "r2 = 60; 1:" ADDRESS(r1, -64) "r1 += r2;" STORE(r1) "r2 += -4; if r2 != -4 goto 1b")
PROGRAM(low_half_is_tested, "call 5; if w0 s< 0 goto 1f; if w0 s> 3 goto 1f; r0 <<= 32; r0 s>>= 29;" ADDRESS(r1, -32) "r1 += r0;" STORE(r1) "1:")
PROGRAM(scaled_count_runs_out, RANDOM "r2 = r0; r2 &= 7; if r2 == 0 goto 2f; r2 <<= 3; 1:" ADDRESS(r1, -64) "r1 += r2;" STORE(r1)
	"r2 += -8; if r2 != 0 goto 1b; 2:")
PROGRAM(index_is_not_zero, RANDOM "r0 &= 1; if r0 == 0 goto 1f; r0 <<= 3;" ADDRESS(r1, -16) "r1 += r0;" STORE(r1) "1:")
PROGRAM(signed_half_spans_zero, "r1 = *(u32 *)(r1 + 0); if w1 s< -20 goto 1f; if w1 s> 20 goto 1f; w1 += 5; w2 = w1; w1 = w2; w1 += 95; r1 <<= 32; r1 s>>= 32;"
	ADDRESS(r2, -200) "r2 += r1;" STORE(r2) "1:")
PROGRAM(loop_stops_short, "r2 = 23; 1:" ADDRESS(r1, -24) "r1 += r2;" STORE(r1) "r3 = r2; r2 += -1; if r3 > 16 goto 1b")
PROGRAM(helper_buffer, ADDRESS(r1, -88) "r2 = 8; r3 = 0; call 113")
PROGRAM(helper_takes_a_number, ADDRESS(r1, -8) "r2 = 8;" ADDRESS(r3, -300) "call 113")

FUNCTION(below_argument, "r1 += -40;" STORE(r1))
PROGRAM(callee_reaches_lower, ADDRESS(r1, -16) "call below_argument")

FUNCTION(ignores_argument, "r0 = 0")
PROGRAM(callee_ignores_it, ADDRESS(r1, -160) "call ignores_argument")

FUNCTION(passes_on, "r1 += -8; *(u64 *)(r10 - 8) = r1; call below_argument; r0 = 0")
PROGRAM(two_calls_deep, ADDRESS(r1, -16) "call passes_on")

FUNCTION(follows_pointer, "r1 = *(u64 *)(r1 + 0); r1 += -24;" STORE(r1))
PROGRAM(pointer_inside_struct, ADDRESS(r2, -96) "*(u64 *)(r10 - 8) = r2;" ADDRESS(r1, -8) "call follows_pointer")

FUNCTION(returns_lower, "r0 = r1; r0 += -64")
PROGRAM(pointer_comes_back, ADDRESS(r1, -8) "call returns_lower; r1 = r0;" STORE(r1))

FUNCTION(stores_lower, "r2 = r1; r2 += -128; *(u64 *)(r1 + 0) = r2; r0 = 0")
PROGRAM(pointer_left_in_struct, ADDRESS(r1, -8) "call stores_lower; r1 = *(u64 *)(r10 - 8);" STORE(r1))

FUNCTION(indexes_argument, "r1 += r2;" STORE(r1))
PROGRAM(index_is_an_argument, ADDRESS(r1, -8) "r2 = -48; call indexes_argument")

FUNCTION(indexes_own_frame, ADDRESS(r2, -8) "r2 += r1;" STORE(r2))
PROGRAM(callers_bound_the_index, "r1 = -8; call indexes_own_frame; r1 = -56; call indexes_own_frame")

FUNCTION(returns_index, RANDOM "r0 &= 7; r0 += -23")
PROGRAM(index_is_returned, "call returns_index;" ADDRESS(r1, -1) "r1 += r0;" STORE(r1))

FUNCTION(step, "r2 += -32;" STORE(r2))
PROGRAM(callback_context, "r1 = 2; r2 = step ll;" ADDRESS(r3, -8) "r4 = 0; call 181")

PROGRAM(fastcall_spills, "r1 = 1; r2 = 2; *(u64 *)(r10 - 8) = r1; *(u64 *)(r10 - 16) = r2; *(u64 *)(r10 - 24) = r1;"
	"call 8; r1 = *(u64 *)(r10 - 24); r2 = *(u64 *)(r10 - 16)")
PROGRAM(fastcall_slot_reused, "r1 = 1; *(u64 *)(r10 - 16) = r1; call 8; r1 = *(u64 *)(r10 - 16); r2 = *(u64 *)(r10 - 16)")
PROGRAM(not_a_fastcall, "r1 = 1; *(u64 *)(r10 - 16) = r1; call 7; r1 = *(u64 *)(r10 - 16)")
