package dwarf

import (
	"bytes"
	std "debug/dwarf"
	"debug/elf"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
)

// The examples are those of the DWARF 5 standard, section 7.6.
func TestLEB128(t *testing.T) {
	for want, encoded := range map[uint64][]byte{2: {2}, 127: {127}, 128: {0x80, 1}, 12857: {0x80 + 57, 100}} {
		c := cursor{data: encoded}
		if got := c.uleb(); got != want || !c.done() || c.failed {
			t.Errorf("% x is %d unsigned, want %d", encoded, got, want)
		}
	}
	for want, encoded := range map[int64][]byte{2: {2}, -2: {0x7e}, 127: {0xff, 0}, -129: {0xff, 0x7e}} {
		c := cursor{data: encoded}
		if got := c.sleb(); got != want || !c.done() || c.failed {
			t.Errorf("% x is %d signed, want %d", encoded, got, want)
		}
	}
	c := cursor{data: []byte{0x80}}
	c.uleb()
	if !c.failed {
		t.Error("a number that is cut short is taken")
	}
}

func locationOf(expression []byte) (l Location) {
	l.Read(expression)
	return l
}

func TestFramePieces(t *testing.T) {
	const opReg1, opAnd, opLit1 = 0x51, 0x1a, 0x31
	for name, test := range map[string]struct {
		expression []byte
		want       []FramePiece
	}{
		"in memory": {[]byte{opFbreg, 16}, []FramePiece{{Object: 16, Offset: 16}}},
		"from gcc":  {[]byte{opBreg10, 0x78}, []FramePiece{{Object: -8, Offset: -8}}},
		"one piece of two": {
			[]byte{opReg1, opPiece, 8, opBreg10, 16, opPlusUconst, 4, opPiece, 2},
			[]FramePiece{{Object: 16, Offset: 20, Size: 2, Start: 8}},
		},
		"computed from a spill": {
			[]byte{opBreg10, 8, opDerefSize, 4, opLit1, opAnd, opStackValue},
			[]FramePiece{{Object: 8, Offset: 8, Size: 4, Loaded: true, Derived: true}},
		},
		"a pointer to the frame": {[]byte{opFbreg, 16, opStackValue}, nil},
		"cut short":              {[]byte{opFbreg, 0x80}, nil},
	} {
		if got := locationOf(test.expression).InFrame; !slices.Equal(got, test.want) {
			t.Errorf("%s: %+v, want %+v", name, got, test.want)
		}
	}
}

func TestLocationIsReadAnew(t *testing.T) {
	l := locationOf([]byte{opReg0 + 6, opPiece, 8, opBreg10, 16, opPiece, 4, opReg0 + 7, opPiece, 2})
	inFrame := []FramePiece{{Object: 16, Offset: 16, Size: 4, Start: 8}}
	inRegisters := []RegisterPiece{{Register: 6, Size: 8}, {Register: 7, Size: 2, Start: 12}}
	if !slices.Equal(l.InFrame, inFrame) || !slices.Equal(l.InRegisters, inRegisters) {
		t.Errorf("%+v, want %+v and %+v", l, inFrame, inRegisters)
	}
	l.Read([]byte{opConstu, 1, opStackValue})
	if len(l.InFrame)+len(l.InRegisters) > 0 {
		t.Errorf("a constant is at %+v", l)
	}
}

func TestRegisterPieces(t *testing.T) {
	for name, test := range map[string]struct {
		expression []byte
		want       []RegisterPiece
	}{
		"a register": {[]byte{opReg0 + 6}, []RegisterPiece{{Register: 6}}},
		"a narrowed member": {
			[]byte{opPiece, 12, opBreg0 + 7, 0, opConvert, 0x27, opStackValue, opPiece, 1},
			[]RegisterPiece{{Register: 7, Size: 1, Start: 12}},
		},
		"in memory that a register points to": {[]byte{opBreg0 + 7, 0}, nil},
		"a register plus a constant":          {[]byte{opBreg0 + 7, 8, opStackValue}, nil},
		"the frame's bottom":                  {[]byte{opReg0 + 10}, nil},
	} {
		if got := locationOf(test.expression).InRegisters; !slices.Equal(got, test.want) {
			t.Errorf("%s: %+v, want %+v", name, got, test.want)
		}
	}
}

// both opens a fixture with this package and with the standard library, which reads it without its relocations.
// Those only tell the code sections apart, so the two agree on all but the upper half of an address.
func both(t *testing.T, name string) (*Data, *std.Data) {
	t.Helper()
	raw, err := os.ReadFile("../../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := elffile.Open(bytes.NewReader(raw), int64(len(raw)))
	if err != nil {
		t.Fatal(err)
	}
	ours, err := Load(file)
	if err != nil {
		t.Fatal(err)
	}
	plain, err := elf.NewFile(bytes.NewReader(raw))
	if err != nil {
		t.Fatal(err)
	}
	section := func(name string) []byte {
		if s := plain.Section(".debug_" + name); s != nil {
			return raw[s.Offset:][:s.Size]
		}
		return nil
	}
	theirs, err := std.New(
		section("abbrev"), nil, nil, section("info"), section("line"), nil, section("ranges"), section("str"))
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		if err == nil {
			err = theirs.AddSection(".debug_"+name, section(name))
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return ours, theirs
}

var versions4And5 = []string{"pointers/dwarf4.o", "pointers/pointers.o"}

func TestEntriesAgreeWithTheStandardLibrary(t *testing.T) {
	for _, name := range versions4And5 {
		ours, theirs := both(t, name)
		reader, reference, ranges := ours.Units[0].Reader(), theirs.Reader(), 0
		for got := reader.Next(); got != nil; got = reader.Next() {
			want, err := reference.Next()
			if want == nil {
				t.Fatalf("%s: the entry at %#x is one too many: %v", name, got.Offset, err)
			}
			wantName, _ := want.Val(std.AttrName).(string)
			wantType, _ := want.Val(std.AttrType).(std.Offset)
			gotType, _ := got.Reference(std.AttrType)
			if got.Tag != want.Tag || got.String(std.AttrName) != wantName || gotType != Offset(wantType) {
				t.Fatalf("%s: the entry at %#x is not %+v", name, got.Offset, want)
			}
			if !got.Has(std.AttrLowpc) && !got.Has(std.AttrRanges) {
				continue
			}
			var gotRanges [][2]uint64
			err = got.Ranges(func(r Range) {
				gotRanges = append(gotRanges, [2]uint64{uint64(uint32(r.Start)), uint64(uint32(r.End))})
			})
			if wantRanges, _ := theirs.Ranges(want); err != nil || !slices.Equal(gotRanges, wantRanges) {
				t.Errorf("%s: the scope at %#x covers %v, want %v: %v", name, got.Offset, gotRanges, wantRanges, err)
			}
			ranges += len(gotRanges)
		}
		if left, _ := reference.Next(); reader.Err() != nil || left != nil || ranges == 0 {
			t.Errorf("%s: stopped with %v before %+v, after %d ranges", name, reader.Err(), left, ranges)
		}
	}
}

func TestRowsAgreeWithTheStandardLibrary(t *testing.T) {
	type place struct{ offset, line, column int }
	for _, name := range versions4And5 {
		ours, theirs := both(t, name)
		var got, want []place
		err := ours.Units[0].Rows(func(r Row) {
			got = append(got, place{int(uint32(r.Address)), int(r.Line), int(r.Column)})
		})
		if err != nil {
			t.Fatal(err)
		}
		root, _ := theirs.Reader().Next()
		lines, err := theirs.LineReader(root)
		for err == nil {
			var row std.LineEntry
			err = lines.Next(&row)
			if err == nil && !row.EndSequence {
				want = append(want, place{int(row.Address), row.Line, row.Column})
			}
		}
		if !errors.Is(err, io.EOF) || len(want) == 0 || !slices.Equal(got, want) {
			t.Errorf("%s: %d rows differ from the %d wanted: %v", name, len(got), len(want), err)
		}
	}
}
