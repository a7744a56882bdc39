#include "../cases.h"

struct { __uint(type, BPF_MAP_TYPE_PERCPU_ARRAY); __uint(max_entries, 1); __uint(key_size, 4); __uint(value_size, 512); } scratch SEC(".maps");

/* A pointer to an object on the stack, and one to an object in the per-CPU map. */
#define ON_STACK(type, name) typeof(type) name __attribute__((aligned(8))), *name##_p = &name
#define IN_MAP(type, name) \
	__u32 name##_key = 0; \
	typeof(type) *name##_p = bpf_map_lookup_elem(&scratch, &name##_key); \
	if (!name##_p) \
		return 0

#if AFTER
#define MOVED IN_MAP
#else
#define MOVED ON_STACK
#endif

#define LOAD(name) bpf_skb_load_bytes(skb, 0, name##_p, sizeof(*name##_p))
