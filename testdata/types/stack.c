/* Which types occupy stack, and declarations that are hard to spell. */
struct part { char a; long b; char c; };
struct local { int id; struct part parts[2]; struct pointed *pointer; };
struct pointed { int x; };
struct global { int y; };
typedef struct { char tag; long total; char flag; } tally_t;

struct awkward {
	char *const fixed;
	const char *const *list;
	int grid[2][3];
	int (*row)[4];
	int (*table[3])(int);
	void (**hook)(const char *, ...);
	union { int as_int; struct { short low, high; } halves; };
	enum { BELOW = -1, ABOVE = 1 } sign;
};

struct global global;
struct awkward awkward;
static long (*read_kernel)(void *, unsigned, const void *) = (void *)113;

__attribute__((section("kprobe/fill"))) int fill(void *context)
{
	struct local local;
	tally_t tallies[2];

	read_kernel(&local, sizeof(local), context);
	read_kernel(tallies, sizeof(tallies), context);
	return local.id + tallies[1].flag;
}
