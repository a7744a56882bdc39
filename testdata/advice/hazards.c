/* Programs in which a change saves nothing, breaks the program, or needs user space to follow. */
#include "../cases.h"

#define PROG(name) SEC("tc") int name(struct __sk_buff *skb)
#define HOLEY(name) struct name { __u8 a; __u64 b; __u8 c; __u64 d; __u8 e; }
/* A function that fills the members one by one, and keeps the struct in memory. */
#define FILLER(name) \
	static __noinline void fill_##name(struct __sk_buff *skb, struct name *v) \
	{ v->a = skb->len; v->b = skb->mark; v->c = skb->hash; v->d = skb->priority; v->e = skb->ifindex; }
#define MAP(name, kind, K, V) struct { __uint(type, kind); __uint(max_entries, 8); __type(key, K); __type(value, V); } name SEC(".maps")

struct { __uint(type, BPF_MAP_TYPE_RINGBUF); __uint(max_entries, 4096); } ring SEC(".maps");

/* Scopes */

PROG(jump_over_declaration)
{
	int r = 0;
	if (skb->mark) {
		if (skb->len > 99)
			goto over;
		BUFFER(skb, a, 120);
		r = a[3];
over:		r++;
	} else {
		char b[120];
		bpf_get_current_comm(b, sizeof(b));
		r = b[5];
	}
	return r;
}

PROG(label_before_declaration)
{
	int r = 0;
	{ first: r++; BUFFER(skb, a, 120); if ((r += a[3]) == 5) goto first; }
	{ second: r++; BUFFER(skb, b, 120); if ((r += b[3]) == 9) goto second; }
	return r;
}

/* Nothing in it moves, as at -O0. */
SEC("tc") int only_buffers(void)
{
	char a[120], b[120];
	bpf_get_current_comm(a, sizeof(a));
	bpf_get_current_comm(b, sizeof(b));
	return 0;
}

/* What must stay on the stack */

struct tally { char seen[96]; };
static long count(__u32 i, struct tally *t) { t->seen[i & 63]++; return 0; }
static long load(__u32 i, struct tally *t) { return bpf_get_current_comm(t->seen, sizeof(t->seen)); }
static long ignore(__u32 i, struct tally *t) { return 0; }
#define LOOP_BELOW(callback) \
	static __noinline int loop_##callback(struct tally *t) { return bpf_loop(4, callback, t, 0); } \
	static __noinline int run_##callback(struct tally *t) { return loop_##callback(t) + 1; } \
	PROG(context_##callback) { struct tally t = {}; return run_##callback(&t) + t.seen[1]; }
LOOP_BELOW(count)
LOOP_BELOW(load)
LOOP_BELOW(ignore)

typedef struct __sk_buff *context_t;
#define HOLDER(name, member, path) \
	struct name { member; char text[96]; }; \
	static __noinline int use_##name(struct name *h) { return h->path->len + h->text[1]; } \
	PROG(name) { struct name h; h.path = skb; bpf_skb_load_bytes(skb, 0, h.text, sizeof(h.text)); return use_##name(&h); }
HOLDER(pointer_member, struct __sk_buff *skb, skb)
HOLDER(pointer_nested, struct { struct __sk_buff *skb; } in[1], in[0].skb)
HOLDER(pointer_typedef, context_t skb, skb)

static __noinline int second_length(context_t *all) { return all[1]->len; }
PROG(pointer_array) { context_t all[12] = { 0, skb }; return second_length(all); }

/* Pointers that are read in with the whole struct are only numbers, but one member is not the whole. */
struct remote { char *name; __u64 counts[11]; };
PROG(pointer_read_in) { struct remote r; bpf_probe_read_kernel(&r, sizeof(r), (void *)(long)skb->mark); return r.counts[3]; }
PROG(pointer_beside_read)
{
	struct pointer_member h;
	h.skb = skb;
	bpf_probe_read_kernel(h.text, sizeof(h.text), (void *)(long)skb->mark);
	return use_pointer_member(&h);
}

typedef struct bpf_dynptr view_t;
PROG(dynptr_nested)
{
	struct { struct { view_t view; } in; char text[96]; } h;
	bpf_ringbuf_reserve_dynptr(&ring, 96, 0, &h.in.view);
	bpf_dynptr_read(h.text, sizeof(h.text), &h.in.view, 0, 0);
	bpf_ringbuf_discard_dynptr(&h.in.view, 0);
	return h.text[1];
}

/* Layouts that user space shares */

HOLEY(sent);
static __noinline int emit(void *record) { return bpf_ringbuf_output(&ring, record, sizeof(struct sent), 0); }
PROG(sent_by_callee) { struct sent v = { .b = skb->len }; return emit(&v); }

FILLER(sent)
PROG(sent_elsewhere) { struct sent v; fill_sent(skb, &v); return v.a; }

HOLEY(reserved);
FILLER(reserved)
PROG(copied_to_record)
{
	struct reserved v = {}, *record;
	fill_reserved(skb, &v);
	if (!(record = bpf_ringbuf_reserve(&ring, sizeof(v), 0)))
		return 0;
	*record = v;
	bpf_ringbuf_submit(record, 0);
	return 0;
}

HOLEY(stats) latest;
FILLER(stats)
PROG(type_of_global) { struct stats v = {}; fill_stats(skb, &v); latest = v; return 0; }

HOLEY(private);
FILLER(private)
PROG(not_shared) { struct private v = {}; fill_private(skb, &v); return v.a; }

HOLEY(event);
PROG(member_from_packet)
{
	struct event v = {};
	bpf_skb_load_bytes(skb, 0, &v.b, sizeof(v.b));
	return bpf_ringbuf_output(&ring, &v, sizeof(v), 0);
}

/* Layouts that are not the program's to choose */

HOLEY(loaded);
static __noinline int read_header(struct __sk_buff *skb, void *to) { return bpf_skb_load_bytes(skb, 0, to, sizeof(struct loaded)); }
PROG(wire_by_callee) { struct loaded v; read_header(skb, &v); return v.b + v.e; }

HOLEY(copied);
static __noinline int sum(struct copied *v) { return v->a + v->b + v->c + v->d + v->e; }
PROG(wire_by_copy)
{
	void *data = (void *)(long)skb->data;
	struct copied v;
	if (data + sizeof(v) > (void *)(long)skb->data_end)
		return 0;
	__builtin_memcpy(&v, data, sizeof(v));
	return sum(&v);
}

HOLEY(logged);
PROG(wire_then_sent)
{
	struct { __u64 time; struct logged header; } v = {};
	bpf_skb_load_bytes(skb, 0, &v.header, sizeof(v.header));
	return bpf_ringbuf_output(&ring, &v, sizeof(v), 0);
}

struct prefix { __u32 length; __u8 family; __u64 address; __u16 port; };
MAP(routes, BPF_MAP_TYPE_LPM_TRIE, struct prefix, __u32);
PROG(trie_key) { struct prefix key = { 64, .address = skb->len }; return !!bpf_map_lookup_elem(&routes, &key); }

HOLEY(overlaid);
PROG(inside_union)
{
	union { struct overlaid s; __u64 words[2]; } v = { .s.b = skb->len };
	return bpf_ringbuf_output(&ring, &v, sizeof(v), 0);
}
