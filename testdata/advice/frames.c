/* One program for each change to a frame. AFTER makes the change that bpfstack advises. */
#include "scratch.h"

#if AFTER
struct flow { __u8 proto, flags, state; __u64 packets, bytes; };
struct sample { __u8 cpu, kind; __u64 time; };
#else
struct flow { __u8 proto; __u64 packets; __u8 flags; __u64 bytes; __u8 state; };
struct sample { __u8 cpu; __u64 time; __u8 kind; };
#endif
struct session { __u64 keys[32]; __u32 id; };

struct { __uint(type, BPF_MAP_TYPE_HASH); __uint(max_entries, 8); __type(key, __u32); __type(value, struct flow); } flows SEC(".maps");
struct { __uint(type, BPF_MAP_TYPE_HASH); __uint(max_entries, 8); __type(key, __u32); __type(value, struct session); } sessions SEC(".maps");
struct { __uint(type, BPF_MAP_TYPE_RINGBUF); __uint(max_entries, 4096); } events SEC(".maps");

SEC("tc") int reorder_value(struct __sk_buff *skb)
{
	__u32 key = skb->hash;
	struct flow flow = { .proto = skb->protocol, .packets = 1, .bytes = skb->len };
	return bpf_map_update_elem(&flows, &key, &flow, BPF_ANY);
}

SEC("tc") int reorder_array(struct __sk_buff *skb)
{
	volatile struct sample samples[4];
	samples[0].cpu = 1;
	samples[skb->mark & 3].time = skb->len;
	return samples[skb->hash & 3].kind;
}

/* The struct shrinks by 16 bytes, but its slot only down to the 32 of the other occupant. */
SEC("tc") int reorder_shared_slot(struct __sk_buff *skb)
{
	{
		struct flow flow = { .proto = skb->protocol };
		bpf_ringbuf_output(&events, &flow, sizeof(flow), 0);
	}
	BUFFER(skb, tail, 32);
	return tail[0];
}

SEC("tc") int scope_of_three(struct __sk_buff *skb)
{
	int next;
#if AFTER
	{ BUFFER(skb, first, 120); next = first[3]; }
	{ BUFFER(skb, second, 64); next += second[3]; }
	{ BUFFER(skb, third, 40); next += third[3]; }
#else
	BUFFER(skb, first, 120); next = first[3];
	BUFFER(skb, second, 64); next += second[3];
	BUFFER(skb, third, 40); next += third[3];
#endif
	return next;
}

static __always_inline int checksum(struct __sk_buff *skb) { BUFFER(skb, words, 56); return words[0] + words[55]; }

/* The header is dead by the time that the inlined function needs its buffer. */
SEC("tc") int scope_around_call(struct __sk_buff *skb)
{
	int kind;
#if AFTER
	{ BUFFER(skb, header, 24); kind = header[9]; }
#else
	BUFFER(skb, header, 24); kind = header[9];
#endif
	return kind + checksum(skb);
}

SEC("tc") int map_staged(struct __sk_buff *skb)
{
	__u32 key = skb->hash;
	MOVED(struct session, fresh);
	*fresh_p = (struct session){ .id = skb->mark };
	return bpf_map_update_elem(&sessions, &key, fresh_p, BPF_ANY);
}

SEC("tc") int map_ring(struct __sk_buff *skb)
{
#if AFTER
	char *record = bpf_ringbuf_reserve(&events, 160, 0);
	if (!record)
		return 0;
	bpf_skb_load_bytes(skb, 0, record, 160);
	bpf_ringbuf_submit(record, 0);
#else
	BUFFER(skb, record, 160);
	bpf_ringbuf_output(&events, record, 160, 0);
#endif
	return 0;
}

/* The slot shrinks from 200 bytes to 120, not to nothing. */
SEC("tc") int map_shared_slot(struct __sk_buff *skb)
{
	int kind;
	{
		MOVED(char[200], large);
		LOAD(large);
		kind = (*large_p)[0];
	}
	BUFFER(skb, small, 120);
	return kind + small[0];
}

/* Neither saves a byte without the other. */
SEC("tc") int map_both(struct __sk_buff *skb)
{
	int kind;
	{
		MOVED(char[120], request);
		LOAD(request);
		kind = (*request_p)[0];
	}
	MOVED(char[120], reply);
	LOAD(reply);
	return kind + (*reply_p)[0];
}

#if AFTER
struct label { __u64 text[6]; } labels[4];
#else
struct label { char text[48]; } labels[4];
#endif
SEC("tc") int spill_line(struct __sk_buff *skb)
{
	__builtin_memmove(&labels[skb->mark & 3], &labels[skb->hash & 3], sizeof(struct label));
	return 0;
}

volatile __u64 counters[12], totals[12];
static __always_inline void snapshot(void)
{
#if AFTER
	for (int i = 0; i < 12; i++)
		totals[i] = counters[i] + bpf_get_prandom_u32();
#else
	__u64 a = counters[0], b = counters[1], c = counters[2];
	__u64 d = counters[3], e = counters[4], f = counters[5];
	__u64 g = counters[6], h = counters[7], i = counters[8];
	__u64 j = counters[9], k = counters[10], l = counters[11];
#define ADD(n, value) totals[n] = value + bpf_get_prandom_u32()
	ADD(0, a); ADD(1, b); ADD(2, c); ADD(3, d); ADD(4, e); ADD(5, f);
	ADD(6, g); ADD(7, h); ADD(8, i); ADD(9, j); ADD(10, k); ADD(11, l);
#endif
}
SEC("tc") int spill_inlined(struct __sk_buff *skb)
{
	snapshot();
	return 0;
}

SEC("tc") int log_format(struct __sk_buff *skb)
{
#if AFTER
	static const
#endif
	char format[] = "a packet of %u bytes came in on interface %u";
	return bpf_trace_printk(format, sizeof(format), skb->len, skb->ifindex);
}

/* The two prints share a slot. */
SEC("tc") int log_values(struct __sk_buff *skb)
{
	BUFFER(skb, head, 16);
#if !AFTER
	bpf_printk("%u %u %u %u %u", skb->ifindex, skb->len, skb->mark, skb->hash, skb->priority);
	bpf_printk("%u %u %u %u", skb->cb[0], skb->cb[1], skb->cb[2], skb->cb[3]);
#endif
	return head[0];
}

char line[128];
SEC("tc") int log_output(struct __sk_buff *skb)
{
#if AFTER
	BPF_SNPRINTF(line, 64, "%u %u %u", skb->ifindex, skb->len, skb->mark);
	return BPF_SNPRINTF(line + 64, 64, "%u %u %u", skb->hash, skb->priority, skb->protocol);
#else
	return BPF_SNPRINTF(line, 128, "%u %u %u %u %u %u", skb->ifindex, skb->len, skb->mark, skb->hash, skb->priority, skb->protocol);
#endif
}

/* Each of the three elements shrinks, two levels down. */
#if AFTER
struct reading { __u8 cpu, kind; __u64 time; };
#else
struct reading { __u8 cpu; __u64 time; __u8 kind; };
#endif
struct window { __u32 id; struct { struct reading readings[3]; __u8 count; } recent; };
struct { __uint(type, BPF_MAP_TYPE_HASH); __uint(max_entries, 8); __type(key, __u32); __type(value, struct window); } windows SEC(".maps");

SEC("tc") int reorder_nested(struct __sk_buff *skb)
{
	struct window window = { .id = skb->hash, .recent.readings[1].time = skb->len };
	return bpf_map_update_elem(&windows, &window.id, &window, BPF_ANY);
}

/* The inner struct loses 4 bytes, and the alignment of the member after it makes 8 of them in each element. */
#if AFTER
struct tag { __u8 kind, flags; __u32 id; };
#else
struct tag { __u8 kind; __u32 id; __u8 flags; };
#endif
SEC("tc") int reorder_nested_aligned(struct __sk_buff *skb)
{
	volatile struct { struct tag tag; __u64 time; } entries[8];
	entries[skb->mark & 7].time = skb->len;
	return entries[skb->hash & 7].tag.id;
}

/* With a label before them, the buffers share a slot only once each has a block without one. */
SEC("tc") int scope_after_label(struct __sk_buff *skb)
{
	int sum = 0;
again:
	if (++sum < 3 && bpf_get_prandom_u32())
		goto again;
#if AFTER
	{ BUFFER(skb, first, 120); sum += first[3]; }
	{ BUFFER(skb, second, 120); sum += second[3]; }
#else
	BUFFER(skb, first, 120); sum += first[3];
	BUFFER(skb, second, 120); sum += second[3];
#endif
	return sum;
}

/* In the programs below, the obvious change would break the program. */

struct wire { __u8 version; __u64 cookie; __u8 flags; };
SEC("tc") int keep_wire_format(struct __sk_buff *skb)
{
	struct wire header;
	bpf_skb_load_bytes(skb, 0, &header, sizeof(header));
	return header.flags;
}

SEC("tc") int keep_scope_across_loop(struct __sk_buff *skb)
{
	char inner[40];
	BUFFER(skb, outer, 40);
	int sum = 0;
#pragma nounroll
	for (int i = 0; i < 32; i++) {
		sum += outer[i];
		bpf_skb_load_bytes(skb, i, inner, sizeof(inner));
		sum += inner[0];
	}
	return sum;
}

struct walk { char *text; __u64 seen[9]; };
static long visit(__u32 i, struct walk *walk) { return (walk->seen[i & 7] = walk->text[i & 31]) == 0; }

/* The callback reads text through the context, which the verifier wants on the stack. */
SEC("tc") int keep_loop_context(struct __sk_buff *skb)
{
	BUFFER(skb, text, 40);
	struct walk walk = { text };
	return bpf_loop(8, visit, &walk, 0);
}

struct cursor { char *at, *end; __u64 marks[8]; };
static __noinline int peek(struct cursor *cursor, int i) { return cursor->at + 1 > cursor->end ? cursor->marks[i & 7] : *cursor->at; }

/* In a map, the packet pointers would become plain numbers. */
SEC("tc") int keep_pointers(struct __sk_buff *skb)
{
	struct cursor cursor = { (char *)(long)skb->data, (char *)(long)skb->data_end };
	return peek(&cursor, skb->mark);
}
