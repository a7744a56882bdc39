/* What no analysis of the object can bound, and tail calls whose operands vary. */
#include "../samples/common.h"

extern int elsewhere(void *);

SEC("tc") int any_index(long *c) { volatile char a[32]; a[0] = 1; return a[*c]; }
SEC("tc") int unsigned_index(u32 *c) { volatile char a[32]; a[0] = 1; return a[*c]; }
SEC("tc") int calls_extern(void *c) { return elsewhere(c); }

SEC("tc") int zero(void *c) { return 0; }
SEC("tc") int one(void *c) { return 1; }
#define PROG_ARRAY(name, n) struct { __uint(type, 3); __uint(max_entries, n); __uint(key_size, 4); __array(values, int (void *)); } name SEC(".maps")
PROG_ARRAY(full, 2) = { .values = { zero, one } };
PROG_ARRAY(sparse, 300) = { .values = { [200] = one } };

SEC("tc") int from_a_set(u32 *c) { tail_call(c, &sparse, *c ? 200 : 7); return 0; }
SEC("tc") int from_a_mask(u32 *c) { tail_call(c, &full, *c & 1); return 0; }
SEC("tc") int anywhere_in_full(u32 *c) { tail_call(c, &full, *c); return 0; }
SEC("tc") int anywhere_in_sparse(u32 *c) { tail_call(c, &sparse, *c); return 0; }
SEC("tc") int either_map(u32 *c) { tail_call(c, *c ? (void *)&full : (void *)&sparse, 1); return 0; }

static NOINLINE int jump(void *c, void *array, u32 index) { tail_call(c, array, index); return rnd(); }
SEC("tc") int hands_over_zero(void *c) { return jump(c, &full, 0) + 1; }
SEC("tc") int hands_over_200(void *c) { return jump(c, &sparse, 200) + 1; }

static INLINE void tail_call_static(void *c, void *array, u32 index) { tail_call(c, array, index); }
SEC("tc") int through_inline_wrapper(void *c) { tail_call_static(c, &full, 1); return 0; }

/* As compiled the field exists, but a loader may find that it does not. */
struct task { int field; } __attribute__((preserve_access_index));
SEC("tc") int index_depends_on_loader(u32 *c)
{
	volatile char a[64];
	u64 index = (*c & 7) + 56;
	if (!__builtin_preserve_field_info(((struct task *)0)->field, 2))
		index = rnd() & 7;
	a[index] = 1;
	return 0;
}

/* clang 22 turns this into a jump table at -mcpu=v4. Only one case forms the deepest address. */
SEC("tc") int jump_table(u32 *c)
{
	char a[96], *p = a + 64;
	switch (*c) {
#define CASE(n) case n: c[n + 1] = rnd();
	CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) break;
	case 7: p = a; ktime();
	CASE(8) CASE(9) CASE(10) CASE(11) CASE(12) CASE(13) CASE(14)
	}
	return get_comm(p, 16);
}
