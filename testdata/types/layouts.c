/* Types that pahole 1.24 prints correctly, so that tests can compare with it line by line. */
typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef u32 token_t;
typedef struct { u32 count; u8 tag; } counter_t;
typedef int (*visit_t)(void *, int, ...);
typedef char label_t[16];

enum colour { RED, GREEN = 5, BLUE = 255 };
struct opaque;

struct loose { u8 first; u64 wide; u8 last; };

union value { u32 word; struct loose loose; char text[3]; struct loose *link; };

struct flags {
	u8 low:1, mid:3;
	u32 span:20;
	u32 :0;
	u32 next:9, :3, after:2;
	u64 big:40;
	short tail;
	enum colour colour:8;
};

struct __attribute__((packed)) wire { u8 kind; u32 length; u64 stamp; };

struct isolated { u8 cold; u32 hot __attribute__((aligned(64))); } __attribute__((aligned(64)));

struct message { u8 kind; u64 length; u8 channel; u32 body[]; };

struct session {
	token_t token;
	counter_t counter;
	const char *name;
	label_t label;
	struct loose loose;
	struct loose history[3];
	struct loose *newest, *oldest;
	struct opaque *handle;
	u8 *bytes;
	void *context;
	void (*close)(struct session *, int);
	visit_t visit;
	union value value;
	enum colour colour;
	struct flags flags;
	struct wire wire;
};

struct isolated isolated;
struct message *message;
unsigned long ticks; /* Without a long, pahole gives the pointers in raw BTF no size. */

int advance(struct session *session, struct loose *from, struct loose *to, union value *value) { return 0; }
int reset(struct session *session) { return 1; }
