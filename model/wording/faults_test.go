package wording

import (
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/internal/placetest"
)

func TestFaultsNameTheVariableTheLineAndTheCure(t *testing.T) {
	const unwritten, misaligned = model.RuleUninitializedRead, model.RuleMisalignedAccess
	const outside = model.RuleOutOfBounds
	extent := func(offset model.Offset, size model.Bytes) model.Extent {
		return model.Extent{Offset: offset, Size: size}
	}
	address := func(cause model.Cause) model.Fault {
		return model.Fault{Rule: model.RuleStackAddress, Cause: cause, Anchor: -60}
	}
	indexed := func(cause model.Cause) model.Fault {
		return model.Fault{Rule: model.RuleVariableOffset, Cause: cause, Anchor: -64, Indexed: true}
	}
	for _, test := range []struct {
		fault   model.Fault
		subject string
		says    []string
	}{
		{
			model.Fault{
				Rule: unwritten, Unwritten: extent(-70, 6), Callee: "bpf_map_lookup_elem", Argument: 2, Map: "m",
			},
			"wanted",
			[]string{
				"6 bytes of padding after wanted.slot are never written, and bpf_map_lookup_elem reads them " +
					"(misuse.c:14). Clear the struct with __builtin_memset first.",
				"Older kernels", "CAP_PERFMON", "bug on every kernel", "key of the map m",
			},
		},
		{
			model.Fault{
				Rule: unwritten, Unwritten: extent(-72, 2), Sometimes: true, Callee: "bpf_ringbuf_output", Argument: 2,
			},
			"wanted",
			[]string{"wanted.slot is not written on every path", "Set it on every path", "go to user space"},
		},
		{
			model.Fault{Rule: unwritten, Unwritten: extent(-72, 2), Speculative: true, Callee: "bpf_ringbuf_output"},
			"wanted",
			[]string{"wanted.slot is written on every real path", "no bug", "CAP_PERFMON", "where it is declared"},
		},
		{
			model.Fault{Rule: unwritten, Unwritten: extent(-100, 16), Writes: true, Callee: "bpf_probe_read"},
			"peer",
			[]string{"peer is not written before bpf_probe_read fills a varying number", "Clear peer", "Older kernels"},
		},
		{
			model.Fault{Rule: unwritten, Unwritten: extent(-64, 64), OwnerInstruction: 27},
			"grid or twin",
			[]string{"grid or twin is never written"},
		},
		{model.Fault{Rule: unwritten, Unwritten: extent(-84, 4)}, "count", []string{"Give count a value"}},
		{
			model.Fault{Rule: unwritten, Owner: "bare", Unwritten: extent(-70, 6)},
			"",
			[]string{"6 bytes at R10-70 are never written, and the program reads them (misuse.c:14)"},
		},
		{
			model.Fault{Rule: misaligned, Anchor: -100, Reach: extent(-100, 8), Align: 8, Writes: true},
			"peer",
			[]string{"store of 8 bytes in peer is at R10-100", "Declare peer with __attribute__((aligned(8)))"},
		},
		{
			model.Fault{Rule: misaligned, Anchor: -62, Reach: extent(-62, 4), Align: 4},
			"moves",
			[]string{"starts 2 bytes into moves"},
		},
		{
			model.Fault{Rule: outside, Indexed: true, Anchor: -64, Reach: extent(-64, 256)},
			"moves",
			[]string{"moves, which has 16 elements, can reach element 63", "Mask it with 15"},
		},
		{
			model.Fault{Rule: outside, Indexed: true, Unbounded: true, Anchor: -32, OwnerInstruction: 15},
			"flow",
			[]string{"flow.held, which has 2 elements, has no bound"},
		},
		{
			model.Fault{Rule: outside, Indexed: true, Anchor: -120, Reach: extent(-120, 256)},
			"",
			[]string{"the buffer at R10-120 can lead up to R10+135"},
		},
		{
			model.Fault{Rule: outside, Anchor: -64, Reach: extent(-64, 65), Callee: "bpf_probe_read"},
			"moves",
			[]string{"bpf_probe_read can use 65 bytes of moves", "no more than the 64 bytes"},
		},
		{
			model.Fault{Rule: outside, Unbounded: true, Anchor: -64, Callee: "bpf_skb_load_bytes"},
			"moves",
			[]string{"from 1 to the 64 bytes"},
		},
		{
			model.Fault{Rule: outside, Doubt: model.DoubtSize, Anchor: -64, Callee: "bpf_map_lookup_elem"},
			"moves",
			[]string{"bpf_map_lookup_elem is given moves"},
		},
		{address(model.CauseReturned), "moves", []string{"returns the address of moves", "Return an offset"}},
		{address(model.CauseStoredInCaller), "moves", []string{"of moves in a caller's frame", "Store an offset"}},
		{address(model.CauseSubtracted), "moves", []string{"subtraction", "add it to the start"}},
		{address(model.CauseArithmetic), "moves", []string{"other than a 64-bit sum", "barrier_var()"}},
		{address(model.CauseCut), "moves", []string{"Only a part of", "all 8 bytes"}},
		{address(model.CauseArgument), "moves", []string{"is given the address of moves", "map value"}},
		{
			model.Fault{Rule: model.RuleEmptyBuffer, Anchor: -64, Callee: "bpf_skb_load_bytes"},
			"moves",
			[]string{"bpf_skb_load_bytes is given for moves can be 0", "mask it and add 1"},
		},
		{indexed(""), "moves", []string{"load in moves has an index", "per-CPU map"}},
		{indexed(model.CauseAtomic), "moves", []string{"atomic operation on moves", "plain operation"}},
		{indexed(model.CauseObject), "moves", []string{"element of moves", "variable of its own"}},
		{model.Fault{Rule: model.RuleTailCallInCallback}, "", []string{"after the helper returns"}},
		{model.Fault{Rule: model.RuleRelocatedAccess, Anchor: -100}, "peer", []string{"in peer", "BPF_CORE_READ"}},
	} {
		fault := test.fault
		fault.Position = model.Position{File: "/src/misuse.c", Line: 14}
		if fault.Owner == "" {
			fault.Owner = "f"
		}
		resolved := Resolve(placetest.Object(), &fault)
		subject, message := resolved.subject(), resolved.Message()
		for _, want := range append(test.says, "(misuse.c:14)") {
			if subject != test.subject || !strings.Contains(message, want) {
				t.Errorf("got %q: %s\nwant %q: %s", subject, message, test.subject, want)
			}
		}
		harmful := fault.Argument != 0
		if strings.Contains(message, "every kernel") != harmful {
			t.Errorf("wrong about the harm: %s", message)
		}
	}
}
