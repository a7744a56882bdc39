/* Built at -O0, where blocks make no difference. */
#include "../cases.h"

SEC("tc") int one_block(struct __sk_buff *skb)
{
	BUFFER(skb, a, 120);
	BUFFER(skb, b, 120);
	return 0;
}

SEC("tc") int two_blocks(struct __sk_buff *skb)
{
	{ BUFFER(skb, a, 120); }
	{ BUFFER(skb, b, 120); }
	return 0;
}

SEC("tc") int no_parameters(void)
{
	char a[120], b[120];
	bpf_get_current_comm(a, sizeof(a));
	bpf_get_current_comm(b, sizeof(b));
	return 0;
}
