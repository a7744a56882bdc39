/* Programs that Linux 6.1 rejects. AFTER makes the changes of each one's plan. */
#include "scratch.h"

#if AFTER
#define FLATTENED static __always_inline
#else
#define FLATTENED static __noinline
#endif

/* A buffer that can move to a map, and one that cannot, since it holds pointers. */
#define LOOSE(n, then) { MOVED(char[n], buf); LOAD(buf); return (then) + (*buf_p)[0]; }
#define PINNED(n, then) { void *volatile pins[n / 8]; pins[0] = skb; pins[skb->mark & 1] = skb; return (then) + !pins[0]; }

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 2);
	__uint(key_size, 4);
	__uint(value_size, 4);
} jumps SEC(".maps");

/* Two calls are too heavy, and the program's own frame cannot shrink. */
static __noinline int worst(struct __sk_buff *skb) LOOSE(320, 0)
static __noinline int next_worst(struct __sk_buff *skb) LOOSE(288, 0)
static __noinline int harmless(struct __sk_buff *skb) { BUFFER(skb, buf, 128); return buf[0]; }
SEC("tc") int two_chains(struct __sk_buff *skb) PINNED(256, worst(skb) + next_worst(skb) + harmless(skb))

/* One change to the frame that both chains share beats two larger ones. */
static __noinline int left(struct __sk_buff *skb) { BUFFER(skb, buf, 416); return buf[0]; }
static __noinline int right(struct __sk_buff *skb) { BUFFER(skb, buf, 416); return buf[1]; }
SEC("tc") int shared_frame(struct __sk_buff *skb) LOOSE(128, left(skb) + right(skb))

/* 488 and 16 bytes count as 512 and 32. */
FLATTENED int small_leaf(struct __sk_buff *skb) PINNED(16, 0)
SEC("tc") int rounding(struct __sk_buff *skb) PINNED(488, small_leaf(skb))

FLATTENED int jumper(struct __sk_buff *skb) PINNED(16, (bpf_tail_call(skb, &jumps, 0), 0))
SEC("tc") int before_tail_call(struct __sk_buff *skb) PINNED(288, jumper(skb))

FRAME(d8, 8, 0) FRAME(d7, 8, d8(skb)) FRAME(d6, 8, d7(skb)) FRAME(d5, 8, d6(skb))
FRAME(d4, 8, d5(skb)) FRAME(d3, 8, d4(skb)) FRAME(d2, 8, d3(skb))
FLATTENED int d1(struct __sk_buff *skb) { BUFFER(skb, buf, 8); return d2(skb) + buf[0]; }
PROGRAM(too_deep, 8, d1(skb))

#if AFTER
SEC("tc") int second_half(struct __sk_buff *skb) PINNED(320, 0)
SEC("tc") int too_heavy(struct __sk_buff *skb) PINNED(352, (bpf_tail_call(skb, &jumps, 1), 0))
#else
static __noinline int second_half(struct __sk_buff *skb) PINNED(320, 0)
SEC("tc") int too_heavy(struct __sk_buff *skb) PINNED(352, second_half(skb))
#endif

/* A callback can be neither inlined nor split off, and moving its buffer is not enough. */
static long step(__u32 i, struct __sk_buff **context)
{
	struct __sk_buff *skb = *context;
	MOVED(char[64], buf);
	LOAD(buf);
	PINNED(320, (*buf_p)[0])
}
SEC("tc") int hopeless(struct __sk_buff *skb) PINNED(320, ({ struct __sk_buff *context = skb; bpf_loop(2, step, &context, 0); }))
