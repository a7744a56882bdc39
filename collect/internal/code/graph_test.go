package code

import (
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/model/insn"
)

func slot(op uint8, dst insn.Register, offset int16, immediate int32) insn.Instruction {
	return insn.Instruction(op) | insn.Instruction(dst)<<8 |
		insn.Instruction(uint16(offset))<<16 | insn.Instruction(uint32(immediate))<<32
}

var (
	move = slot(0xb7, 0, 0, 0)
	exit = slot(0x95, 0, 0, 0)
)

func branch(distance int16) insn.Instruction { return slot(0x15, 1, distance, 0) }
func jumpBy(distance int16) insn.Instruction { return slot(0x05, 0, distance, 0) }

func assemble(instructions ...insn.Instruction) []byte {
	code, _ := binary.Append(nil, binary.LittleEndian, instructions)
	return code
}

// describeBlocks writes each block as its instructions, its successors and its marks.
func describeBlocks(g *Graph) []string {
	var texts []string
	for id, b := range g.Blocks {
		text := fmt.Sprint(b.Start, "-", b.End, " ", slices.Collect(g.Successors(BlockID(id))))
		if b.Root {
			text += " root"
		}
		if b.LoopHead {
			text += " head"
		}
		if b.InLoop {
			text += " loop"
		}
		texts = append(texts, text)
	}
	return texts
}

func TestGraph(t *testing.T) {
	for _, c := range []struct {
		name  string
		code  []insn.Instruction
		table []Index
		want  []string
	}{
		{name: "no code"},
		{"a call ends no block", []insn.Instruction{slot(0x85, 0, 0, 1), exit}, nil, []string{"0-2 [] root"}},
		{
			"diamond", []insn.Instruction{branch(2), move, jumpBy(1), move, exit}, nil,
			[]string{"0-1 [1 2] root", "1-3 [3]", "3-4 [3]", "4-5 []"},
		},
		{
			"loop", []insn.Instruction{move, branch(2), move, jumpBy(-3), exit}, nil,
			[]string{"0-1 [1] root", "1-2 [2 3] head loop", "2-4 [1] loop", "4-5 []"},
		},
		{
			"a long jump takes its distance from the immediate",
			[]insn.Instruction{slot(0x06, 0, 0, 1), move, exit}, nil,
			[]string{"0-1 [2] root", "1-2 [2] root", "2-3 []"},
		},
		{
			"a jump out of the function leads nowhere", []insn.Instruction{branch(9), jumpBy(-9)}, nil,
			[]string{"0-1 [1] root", "1-2 []"},
		},
		{
			"jump table", []insn.Instruction{slot(0x0d, 1, 0, 0), move, move, exit}, []Index{1, 3},
			[]string{"0-1 [1 2] root", "1-3 [2]", "3-4 []"},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := Function{code: assemble(c.code...), tableTargets: c.table}
			g := f.Graph()
			if got := describeBlocks(g); !slices.Equal(got, c.want) {
				t.Errorf("blocks %q, want %q", got, c.want)
			}
			for id, b := range g.Blocks {
				if g.Order[b.Rank] != BlockID(id) || g.BlockAt(b.Start) != BlockID(id) ||
					g.BlockAt(b.End-1) != BlockID(id) {
					t.Errorf("block %d is not found by its rank or by its instructions", id)
				}
				for next := range g.Successors(BlockID(id)) {
					if after := g.Blocks[next]; after.Rank <= b.Rank && !after.LoopHead {
						t.Errorf("block %d is ranked before block %d, which leads to it", next, id)
					}
				}
			}
		})
	}
}
