package btfinfo

import (
	"fmt"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
)

// signature writes a word for each argument: what becomes of a stack address there.
func signature(buffers []helper.Buffer, noStack insn.Registers) string {
	words := strings.Fields("- - - - -")
	for n := range words {
		if noStack.Has(insn.Register(n + 1)) {
			words[n] = "no"
		}
	}
	for _, b := range buffers {
		word := "?"
		switch {
		case b.Unchecked:
			word = "number"
		case b.Size.In != 0:
			word = fmt.Sprint("r", b.Size.In)
		case b.Object:
			word = fmt.Sprint("object", int(b.Size.Bytes))
		case b.Size.Bytes != 0:
			word = fmt.Sprint(int(b.Size.Bytes))
		}
		words[b.Argument-1] = word
	}
	return strings.Join(words, " ")
}

func TestKfunc(t *testing.T) {
	_, info := link(t, "-g", `
		#define KSYM __attribute__((section(".ksyms")))
		struct bpf_dynptr { long a[2]; }; struct bpf_iter_mine { long a[5]; }; struct tuple { char a[36]; };
		extern int work(long *either, int n, long *out, void *tag, struct bpf_dynptr *d) KSYM;
		extern int bpf_iter_mine_new(struct bpf_iter_mine *it, int n) KSYM;
		extern int *bpf_iter_mine_next(struct bpf_iter_mine *it) KSYM;
		extern void *bpf_xdp_ct_lookup___mine(void *ctx, struct tuple *t, int size, void *opts, int n) KSYM;
		extern long *bpf_session_cookie(void) KSYM;
		int f(void) {
			bpf_iter_mine_new(0, 0), bpf_iter_mine_next(0), bpf_xdp_ct_lookup___mine(0, 0, 0, 0, 0);
			return work(0, 0, 0, 0, 0) + *bpf_session_cookie();
		}`)
	for _, c := range []struct {
		name, want string
		result     helper.Result
	}{
		{"work", "? no 8 ? object16", helper.Number},
		{"bpf_iter_mine_new", "object40 no - - -", helper.Number},
		{"bpf_iter_mine_next", "object40 - - - -", helper.Next},
		{"bpf_xdp_ct_lookup___mine", "no r3 no r5 no", helper.Opaque},
		{"bpf_session_cookie", "- - - - -", helper.Memory},
		{"bpf_strnlen", "number no - - -", helper.Number},
		{"undeclared", "? ? ? ? ?", helper.Opaque},
	} {
		kfunc := info.Kfunc(c.name)
		if got := signature(kfunc.Buffers, kfunc.NoStack); got != c.want || kfunc.Result != c.result {
			t.Errorf("%s takes %q and gives %d, want %q and %d", c.name, got, kfunc.Result, c.want, c.result)
		}
	}
}

func TestArgumentsOfGlobalFunctions(t *testing.T) {
	object, info := link(t, "-g", `
		#define TAG(name) __attribute__((btf_decl_tag("arg:" name)))
		struct bpf_dynptr { long a[2]; }; struct xdp_md { int data; }; struct pt_regs { long a[21]; }; struct empty {};
		int first(char (*row)[12], long n, int *c TAG("ctx"), void *v, struct bpf_dynptr *d) { return 1; }
		int second(struct xdp_md *x, void *u TAG("untrusted"), struct pt_regs *r, struct empty *e) { return 2; }`)
	for n, want := range []string{"12 no no no object16", "no number ? - -"} {
		linkage := info.Linkage(object.Functions[n])
		if got := signature(linkage.Buffers, linkage.NoStack); got != want {
			t.Errorf("%s takes %q, want %q", object.Functions[n].Name, got, want)
		}
	}
}

func TestInnerMaps(t *testing.T) {
	_, info := link(t, "-g", `
		#define MAP __attribute__((section(".maps")))
		struct inner { int (*type)[1]; char (*key)[24]; int (*value_size)[40]; };
		struct { int (*type)[12]; int *key; struct inner *values[]; } outer MAP;
		struct { int (*type)[3]; int *key; int (*values[])(void *); } programs MAP;
		struct nest { int (*type)[13]; struct nest *values[]; } nest MAP;
		int f(void) { return 0; }`)
	outer, _ := info.Map("outer")
	if outer.Type != 12 || outer.Inner == nil ||
		*outer.Inner != (Map{Type: 1, KeySize: 24, ValueSize: 40, Key: outer.Inner.Key}) {
		t.Errorf("outer is %+v, and holds %+v", outer, outer.Inner)
	}
	if programs, _ := info.Map("programs"); programs.Type != 3 || programs.Inner != nil {
		t.Errorf("programs is %+v", programs)
	}
	if nest, _ := info.Map("nest"); nest.Inner == nil || nest.Inner.Inner != nil {
		t.Errorf("nest is %+v", nest)
	}
}
