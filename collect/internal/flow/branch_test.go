package flow

import (
	"math/rand/v2"
	"testing"

	"github.com/cilium/ebpf/asm"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/collect/internal/constants"
)

// The tests are drawn from so few that many repeat the last one, or differ from it in just one thing.
func TestForksOnAFlagKeepEachValueOnItsEdge(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	r := &run{analysis: &analysis{scratch: &scratch{}, memory: newMemory(), Outcome: &Outcome{}}}
	ops := []asm.JumpOp{asm.JNE, asm.JGT, asm.JLT}
	for range 5000 {
		op, against, most := ops[random.IntN(len(ops))], 2+random.Int64N(2), 4+random.Int64N(2)
		register := asm.R6 + asm.Register(random.IntN(2))
		insn := code.Instruction(op.Op(asm.ImmSource)) | code.Instruction(register)<<8 | code.Instruction(against)<<32
		flag, immediate := r.from(origin{load: constants.Load{Width: 1}}, between(0, most)), constant(against)
		next := &entry{}
		next.reset()
		next.registers[register] = flag
		taken, mayJump, mayGoOn := r.fork(next, insn, &flag, &immediate)
		for n := range most + 1 {
			edge, possible := next, mayGoOn
			if jumps(op, true, n, against) {
				edge, possible = taken, mayJump
			}
			if !possible || !holds(edge.registers[register], n) {
				t.Fatalf("%v %d on 0 to %d leaves %v, which lacks %d", op, against, most, edge.registers[register], n)
			}
		}
	}
}
