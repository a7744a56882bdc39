/* Reads of the stack that look unwritten until one looks closer, and some that are. */
#include "../cases.h"

#define OPAQUE(x) asm volatile("" : "+r"(x))
struct pair { __u32 first, second; };
#define SEND(p) bpf_skb_store_bytes(skb, 0, &p, sizeof(p), 0)
#define LOAD(member) (*(volatile __u32 *)&(member))

static __noinline int fill(struct __sk_buff *skb, struct pair *p)
{
	if (!skb->len)
		return -1;
	p->first = skb->mark, p->second = skb->hash;
	return 0;
}
SEC("tc") int callee_checked(struct __sk_buff *skb) { struct pair p; return fill(skb, &p) ? 0 : LOAD(p.first); }
SEC("tc") int callee_unchecked(struct __sk_buff *skb) { struct pair p; int r = fill(skb, &p); return r + SEND(p); }

/* A reload is judged by real paths alone. A buffer is also reported where only speculation reads it. */
#define TWICE(name, first_test, second_test, use) SEC("tc") int name(struct __sk_buff *skb) { \
	struct pair p; long on = bpf_ktime_get_ns(), other = bpf_ktime_get_ns(); \
	if (first_test) bpf_skb_load_bytes(skb, 0, &p, sizeof(p)); \
	bpf_get_prandom_u32(); OPAQUE(on); \
	return second_test ? use : 0; }
TWICE(tested_twice, on, on, LOAD(p.second))
TWICE(tested_twice_for_zero, !on, !on, LOAD(p.second))
TWICE(tested_twice_and_sent, on, on, SEND(p))
TWICE(two_conditions, on, other, LOAD(p.second))

SEC("tc") int filled_in_a_loop(struct __sk_buff *skb)
{
	char text[16];
	_Pragma("nounroll") for (int i = 0; i < 16; i++) { OPAQUE(i); text[i] = i; }
	return SEND(text);
}

static __noinline int maybe_clear(struct __sk_buff *skb, long clear)
{
	struct pair p;
	OPAQUE(clear);
	if (clear)
		p.second = 0;
	p.first = skb->mark;
	return SEND(p);
}
SEC("tc") int caller_clears(struct __sk_buff *skb) { return maybe_clear(skb, 1); }
SEC("tc") int caller_does_not(struct __sk_buff *skb) { return maybe_clear(skb, 0); }

/* CO-RE may move the member anywhere, yet its load is no read of the neighbour. */
struct task_struct { int prio, tgid; } __attribute__((preserve_access_index));
SEC("kprobe/x") int beside_a_relocation(void *ctx)
{
	struct pair p;
	struct task_struct copy;
	bpf_probe_read_kernel(&copy, sizeof(copy), ctx);
	if (copy.tgid)
		LOAD(p.second) = 3;
	return LOAD(p.second);
}
