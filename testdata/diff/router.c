/* One program before and after a change. With -DCHANGED, each function differs in one way. */
#include "../cases.h"

#ifdef CHANGED
#define SCRATCH 256
#else
#define SCRATCH 128
#endif

static __noinline int parse(struct __sk_buff *skb)
{
	BUFFER(skb, header, SCRATCH);
	return header[0];
}

/* A variable of its callee grows, which takes it over the limit. */
SEC("tc") int route(struct __sk_buff *skb)
{
	BUFFER(skb, key, 288);
	return parse(skb) + key[0];
}

/* A small variable appears and tips the rounding over. */
SEC("tc") int count(struct __sk_buff *skb)
{
	BUFFER(skb, totals, 64);
#ifdef CHANGED
	BUFFER(skb, stamp, 8);
	return totals[0] + stamp[0];
#else
	return totals[0];
#endif
}

/* A call joins the chain. */
FRAME(audit, 96, 0)
SEC("tc") int forward(struct __sk_buff *skb)
{
	BUFFER(skb, hop, 32);
#ifdef CHANGED
	return audit(skb) + hop[0];
#else
	return hop[0];
#endif
}

/* Lines move and the variables swap places, which is no change. */
SEC("tc") int reorder(struct __sk_buff *skb)
{
#ifdef CHANGED
	BUFFER(skb, second, 40);
	BUFFER(skb, first, 24);
#else
	BUFFER(skb, first, 24);
	BUFFER(skb, second, 40);
#endif
	return first[0] + second[0];
}

#ifdef CHANGED
PROGRAM(fresh, 48, 0)
#else
PROGRAM(retired, 16, 0)
#endif
