package constants

import (
	"debug/elf"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

func TestAliasHidesNoConstant(t *testing.T) {
	global := elf.ST_INFO(elf.STB_GLOBAL, elf.STT_OBJECT)
	table := NewTable(&elffile.File{
		File: &elf.File{Sections: []*elf.Section{{}, {SectionHeader: elf.SectionHeader{Name: ".rodata"}}}},
		Symbols: []elf.Symbol{
			{Name: "level", Info: global, Section: 1, Size: 4},
			{Name: "level.alias", Info: global, Section: 1, Size: 4},
			{Name: "run.format", Info: global, Section: 1, Value: 4, Size: 4},
		},
	}, new(btfinfo.Info))
	if level, format := table.IsSettable(addressOf(1, 0)), table.IsSettable(addressOf(1, 4)); !level || format {
		t.Errorf("level is settable: %t, run.format: %t", level, format)
	}
}
