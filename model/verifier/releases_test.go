package verifier

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/dialect"
)

func kernels(runs string) (s dialect.Set) {
	if err := s.UnmarshalText([]byte(runs)); err != nil {
		panic(err)
	}
	return s
}

func narrowed(runs string, bytes model.Bytes) model.Narrowings {
	return model.Narrowings{{Kernels: kernels(runs), Bytes: bytes}}
}

func TestDialectsOfReleases(t *testing.T) {
	newest := dialect.Dialect(dialect.Count - 1).String()
	for release, want := range map[string]string{
		"4.14": "4.19", "5.4": "4.19", "5.9": "5.5", "5.10.223": "5.10.223", "5.15": "5.10-6.1.170",
		"6.1": "6.1.170-6.1.195", "6.1.0-47": "6.1.170-6.1.195", "6.1.194": "6.1.170-6.1.195", "6.1.200": "6.1.195",
		"6.6.300": "6.1.170-6.12.100", "6.8": "6.1.195-6.12.100", "6.12.116": "6.12.100-6.12.122",
		"6.12.117": "6.12.122", "6.14": "6.12.100-6.16", "6.18": "6.18", "7.3": "7.3", "9.0": newest,
		"6.1+": "6.1.170-", "5.14.0-1.el9": "5.10-6.12.122",
	} {
		if got := kernelNamed(release).Dialects(); got != kernels(want) {
			t.Errorf("%s has %s, want %s", release, got, want)
		}
	}
	if got := kernelNamed("4.19+").Dialects(); got != dialect.All {
		t.Errorf("no release has %s", dialect.All&^got)
	}
}

func TestFindingsNameTheirReleases(t *testing.T) {
	// pair is two frames, of which some dialects count less of the second.
	pair := func(first, second model.FrameSize, runs string, less model.Bytes) []model.Function {
		functions := ladder(first, second)
		functions[1].Narrowed = narrowed(runs, less)
		return functions
	}
	newerKnowsLess, earlyCountsMore := pair(200, 400, "4.19-6.1.195,7.0-", 400), pair(256, 400, "6.1.195-", 200)
	passing := []model.Function{function("p0", 8, "f"), function("f", 8)}
	passing[1].StackArguments = true
	jumping, beside := slices.Clone(passing), append(slices.Clone(passing), function("g", 8, "tail:"))
	jumping[1].TailCalls, beside[0] = beside[2].TailCalls, function("p0", 8, "g", "f")
	private := ladder(400, 400)
	private[0].StackArguments, private[1].StackArguments = true, true

	for _, c := range []struct {
		target          string
		functions       []model.Function
		depth           model.Bytes
		verdict         model.Verdict
		oldest, message string
	}{
		{"6.1", newerKnowsLess, 224 + 32, model.Accepted, "7.0", ""},
		{"6.1+", newerKnowsLess, 224 + 416, model.Rejected, "7.0", "512. That is on Linux 6.2 to 6.19."},
		{"6.17+", newerKnowsLess, 208 + 400, model.Rejected, "7.0", "limit of 512."},
		// 6.12's frames would not fit with the rounding of 6.1, but no release from 6.9 on has that.
		{"6.1+", pair(200, 296, "4.19-6.12.100", 200), 208 + 304, model.Accepted, "6.1", ""},
		{"6.1", earlyCountsMore, 672, model.Rejected, "6.8", "6.1 before 6.1.195. An update to 6.1.195 mends it."},
		{"6.1.170", earlyCountsMore, 672, model.Rejected, "6.8", "512. An update to 6.1.195 mends it."},
		{"6.1.195", earlyCountsMore, 256 + 224, model.Accepted, "6.8", ""},
		{"6.1+", earlyCountsMore, 672, model.Rejected, "6.8", "6.1.195 and 6.2 to 6.7. An update to 6.1.195 mends it."},
		{"5.14.0-1.el9", ladder(24, 440, 0, 32), 512, model.Accepted, "6.9",
			"Linux 5.14 to 6.8, and an el9 kernel may have any up to that of 6.12."},
		{"5.14.0-1.el9", ladder(400, 400), 832, model.Rejected, "7.4", "limit of 512."},
		{"6.1+", passing, 64, model.Rejected, "7.2", "That is on Linux 6.1 to 7.1."},
		{"7.2 riscv64", passing, 32, model.Rejected, "", "__always_inline."},
		{"7.2 no-jit", passing, 64, model.Rejected, "", "__always_inline."},
		{"7.2", jumping, 32, model.Rejected, "", "__always_inline."},
		{"7.2", beside, 32, model.Accepted, "7.2", ""},
		{"7.2", private, 800, model.Rejected, "7.4", "limit of 512."},
		{"7.2 arm64", private, 400, model.Accepted, "7.2", ""},
	} {
		section, kernel := "tc", target(t, c.target)
		if c.functions[0].StackArguments {
			section = "kprobe/f"
		}
		report := reportOf(section, c.functions)
		Judge(report, kernel)
		p, message := report.Objects[0].Programs[0], ""
		for _, v := range slices.Concat(p.Violations, p.Cautions) {
			message += v.Message
		}
		if p.Depth != c.depth || p.Verdict != c.verdict || p.OldestKernel != c.oldest ||
			!strings.HasSuffix(message, c.message) || c.message == "" && message != "" {
			t.Errorf("%s: %d, %s, from %q: %s\nwant %d, %s, from %q: %s", c.target,
				p.Depth, p.Verdict, p.OldestKernel, message, c.depth, c.verdict, c.oldest, c.message)
		}
		if recorded, err := KernelOf(report); err != nil || recorded != kernel {
			t.Errorf("the report records %s (%v), want %s", recorded.Label(), err, kernel.Label())
		}
	}
}

func TestAMischargeIsACaution(t *testing.T) {
	for release, cautions := range map[string]int{"6.1": 1, "6.1.195": 0, "6.18": 1, "7.1": 0, "6.1+": 1} {
		report := reportOf("tc", ladder(32, 304))
		p := &report.Objects[0].Programs[0]
		p.Mischarges = []model.Mischarge{{Root: "p0", Frame: 304, Function: "f1", Instruction: 7}}
		Judge(report, kernelNamed(release))
		if p.Verdict != model.Accepted || len(p.Cautions) != cautions || p.OldestKernel != "6.1" {
			t.Errorf("%s gives %+v", release, *p)
		}
		for _, v := range p.Cautions {
			if v.Rule != model.RuleCombinedStack || v.Bytes < 608 || v.Function != "f1" || *v.Instruction != 7 {
				t.Errorf("%s gives %+v", release, v)
			}
		}
	}
}

func TestAnUnknownOfSomeDialects(t *testing.T) {
	for release, verdict := range map[string]model.Verdict{
		"6.1": model.Undecided, "6.1+": model.Undecided, "6.12": model.Accepted,
	} {
		functions := ladder(8)
		functions[0].Unknowns = []model.Unknown{{Reason: "unbounded", Kernels: kernels("4.19-6.1.195")}}
		p := judged(release, "tc", functions...)[0]
		if p.Verdict != verdict || p.OldestKernel != "6.12" ||
			functions[0].Unbounded() != (verdict == model.Undecided) {
			t.Errorf("%s gives %+v", release, p)
		}
	}
}

// Only a few variants are tried for many releases, which must lose nothing against trying each release.
func TestManyReleasesGiveTheWorstOfEach(t *testing.T) {
	random := rand.New(rand.NewPCG(23, 1))
	for range 150 {
		report, arch := randomReport(random), Arches()[random.IntN(len(architectures))]
		object := &report.Objects[0]
		for i := range object.Functions {
			if f := &object.Functions[i]; random.IntN(6) == 0 {
				some := dialect.Set(random.Uint32()) & dialect.All
				f.Narrowed = model.Narrowings{{Kernels: some, Bytes: f.FullFrame.Bytes()}}
			}
		}
		Judge(report, DefaultKernel.On(arch))
		all := slices.Clone(object.Programs)
		want := make([]model.Program, len(all))
		for n, kernel := range slices.Concat(Kernels(), kernelNamed("6.1").Later()) {
			Judge(report, kernel.On(arch))
			for i, p := range object.Programs {
				if n == 0 || p.Headroom < want[i].Headroom {
					want[i].Headroom = p.Headroom
				}
				if n == 0 || p.Verdict == model.Rejected {
					want[i].Verdict = p.Verdict
				}
				if p.OldestKernel != all[i].OldestKernel {
					t.Fatalf("%s gives %q as the oldest, not %q", kernel, p.OldestKernel, all[i].OldestKernel)
				}
			}
		}
		for i, p := range all {
			if p.Headroom != want[i].Headroom || p.Verdict != want[i].Verdict {
				t.Fatalf("%d and %s, want %d and %s", p.Headroom, p.Verdict, want[i].Headroom, want[i].Verdict)
			}
		}
	}
}

// Debian's kernels gave these answers to tail_call_in_callback and to the programs of stack_arguments.c.
func TestArchitecturesAsTheyAnswered(t *testing.T) {
	mixed := []model.Function{function("p0", 8, "callback:f"), function("f", 0, "tail:")}
	notPrivate, withTailCall := ladder(408, 400), []model.Function{function("p0", 8, "f", "tail:"), function("f", 400)}
	for i := range 2 {
		notPrivate[i].StackArguments, withTailCall[i].StackArguments = true, true
	}
	for _, c := range []struct {
		target    string
		functions []model.Function
		broken    string
	}{
		{"6.12.122", mixed, ""},
		{"6.12.122 arm64", mixed, ""},
		{"6.12.122 riscv64", mixed, "tail-call-with-calls 16 0"},
		{"7.2 riscv64", mixed, "tail-call-with-calls 16 0"},
		{"7.1", notPrivate, "stack-arguments 0 0"},
		{"7.2", notPrivate, "combined-stack 816 304"},
		{"7.3", notPrivate, "combined-stack 816 304"},
		{"7.2 arm64", notPrivate, ""},
		{"7.2 arm64", withTailCall, "stack-arguments 16 0"},
		{"7.3", withTailCall, "stack-arguments 16 0"},
	} {
		report := reportOf("kprobe/x", c.functions)
		Judge(report, target(t, c.target))
		if got := broken(report.Objects[0].Programs[0]); got != c.broken {
			t.Errorf("%s breaks %q, want %q", c.target, got, c.broken)
		}
	}
}
