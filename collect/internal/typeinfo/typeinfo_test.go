package typeinfo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/bpfstack/bpfstack/collect/internal/elffile"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// handmade builds BTF that no compiler would. Its names are at the offsets below.
type handmade struct {
	words []uint32
	count uint32
	names string
}

const (
	unnamed = 0
	nameInt = 1
	nameTop = 5
	nameM   = 9
	intID   = 1
)

func newHandmade() *handmade {
	h := &handmade{names: "\x00int\x00top\x00m\x00"}
	h.add(nameInt, kindInt, 0, 4, 32)
	return h
}

func (h *handmade) add(name uint32, kind btfKind, items int, rest ...uint32) uint32 {
	h.words = append(append(h.words, name, uint32(kind)<<24|uint32(items)), rest...)
	h.count++
	return h.count
}

func (h *handmade) holder(member uint32) { h.add(nameTop, kindStruct, 1, 8, nameM, member, 0) }

// chain adds n links on top of int, and a struct that holds the last.
func (h *handmade) chain(n int, link func(previous uint32) uint32) {
	last := uint32(intID)
	for range n {
		last = link(last)
	}
	h.holder(last)
}

func (h *handmade) bytes() []byte {
	size := uint32(4 * len(h.words))
	data, _ := binary.Append(nil, binary.LittleEndian,
		append([]uint32{0x1eb9f, fileHeader, 0, size, size, uint32(len(h.names))}, h.words...))
	return append(data, h.names...)
}

func TestImpossibleBTFIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, want string
		build      func(*handmade)
	}{
		{"struct that holds itself", "contains itself", func(h *handmade) { h.holder(2) }},
		{"typedef of itself", "contains itself", func(h *handmade) { h.add(nameTop, kindTypedef, 0, 2) }},
		{"pointer to itself", "contains itself", func(h *handmade) { h.holder(h.add(unnamed, kindPointer, 0, 2)) }},
		{"tag on itself", "endless", func(h *handmade) { h.holder(h.add(nameM, kindTypeTag, 0, 2)) }},
		{"variable as a type", "used as a type", func(h *handmade) { h.holder(h.add(nameM, kindVar, 0, intID, 0)) }},
		{"dangling reference", "type 2 refers to type 99", func(h *handmade) { h.holder(99) }},
		{"dangling index", "type 2 refers to type 99", func(h *handmade) {
			h.holder(h.add(unnamed, kindArray, 0, 0, intID, 99, 1))
		}},
		{"unknown kind", "unknown kind 30", func(h *handmade) { h.add(nameTop, 30, 0, 0) }},
		{"missing member", "cut short", func(h *handmade) { h.add(nameTop, kindStruct, 2, 8, nameM, intID, 0) }},
		{"member past the end", "outside", func(h *handmade) { h.add(nameTop, kindStruct, 1, 4, nameM, intID, 4096) }},
		{"name within a name", "where none starts", func(h *handmade) { h.add(nameTop+1, kindTypedef, 0, intID) }},
		{"stray name", "where none starts", func(h *handmade) { h.add(nameTop, kindStruct, 1, 4, 99, intID, 0) }},
		{"name without an end", "last name", func(h *handmade) { h.names += "x" }},
		{"huge name", "name of more than", func(h *handmade) {
			h.names = h.names[:nameM] + strings.Repeat("m", maxName+1) + "\x00"
			h.holder(intID)
		}},
		{"deep nest", "256 levels", func(h *handmade) {
			h.chain(300, func(id uint32) uint32 { return h.add(unnamed, kindStruct, 1, 4, nameM, id, 0) })
		}},
		{"chain that would exhaust the stack", "256 levels", func(h *handmade) {
			h.chain(400_000, func(id uint32) uint32 { return h.add(unnamed, kindPointer, 0, id) })
		}},
		{"doubling members", "MiB", func(h *handmade) {
			h.chain(60, func(id uint32) uint32 { return h.add(nameM, kindUnion, 2, 4, nameM, id, 0, nameM, id, 0) })
		}},
		{"doubling parameters", "MiB", func(h *handmade) {
			h.chain(60, func(id uint32) uint32 {
				return h.add(unnamed, kindPointer, 0, h.add(unnamed, kindFuncProto, 2, id, unnamed, id, unnamed, id))
			})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := newHandmade()
			c.build(h)
			set, err := FromBTF(h.bytes(), nil, Selection{})
			if err == nil {
				_, err = set.Ask(ctype.Query{Question: ctype.Layouts, Names: []string{"top"}, Expand: true})
			}
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("error %v, want one with %q", err, c.want)
			}
		})
	}
}

func TestOldBitFieldsAndSignedEnumsInBTF(t *testing.T) {
	const flag = 1 << 31
	h := newHandmade()
	threeBitsAfterTwo := h.add(nameInt, kindInt, 0, 4, 2<<16|3)
	enum := h.add(unnamed, kindEnum, 1, 4, nameM, 0xffffffff)
	h.words[len(h.words)-4] |= flag
	top := h.add(nameTop, kindStruct, 2, 8, nameM, threeBitsAfterTwo, 8, nameM, enum, 32)
	graph, err := OfBTF(h.bytes())
	if err != nil {
		t.Fatal(err)
	}
	read, err := graph.Read(Key(top))
	if err != nil {
		t.Fatal(err)
	}
	if m := read.Members[0]; m.Start != 10 || m.BitSize != 3 {
		t.Errorf("the bit field has %d bits at %d, want 3 at 10", m.BitSize, m.Start)
	}
	if got := read.Members[1].Type.Enumerators[0].Decimal(); got != "-1" {
		t.Errorf("the enumerator is %s, want -1", got)
	}
}

func TestADamagedStructCostsOnlyWhatHoldsIt(t *testing.T) {
	h := newHandmade()
	damaged := h.add(nameTop, kindStruct, 1, 4, nameM, 99, 0)
	pointer := h.add(unnamed, kindPointer, 0, damaged)
	graph, err := OfBTF(h.bytes())
	if err != nil {
		t.Fatal(err)
	}
	for range 100 {
		if read, err := graph.Read(Key(pointer)); err != nil || read.Spelling() != "struct top *" {
			t.Fatalf("the pointer is %v, with error %v", read, err)
		}
		if _, err := graph.Read(Key(damaged)); err == nil {
			t.Fatal("the damaged struct was read")
		}
	}
}

func TestModuleBTFNeedsItsBase(t *testing.T) {
	base := newHandmade()
	module := &handmade{names: "extra\x00"}
	module.add(uint32(len(base.names)), kindStruct, 1, 4, nameM, intID, 0)
	if _, err := FromBTF(module.bytes(), nil, Selection{}); !errors.Is(err, ErrSplit) {
		t.Errorf("without the base: %v", err)
	}
	set, err := FromBTF(module.bytes(), base.bytes(), Selection{})
	if err != nil {
		t.Fatal(err)
	}
	answer, err := set.Ask(ctype.Query{Question: ctype.Containers, Subject: "int"})
	if err != nil || len(answer.Entries) != 1 || answer.Entries[0].Type.Name != "extra" {
		t.Errorf("answer %+v, error %v", answer, err)
	}
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/types/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTruncatedBTFIsRefused(t *testing.T) {
	data := fixture(t, "layouts.btf")
	for length := range data {
		if _, err := FromBTF(data[:length], nil, Selection{}); err == nil {
			t.Fatalf("%d of %d bytes were accepted", length, len(data))
		}
	}
}

// askEverything demands a set or an error, and that whatever a set answers can be spelled.
func askEverything(t *testing.T, set *ctype.Set, err error) {
	t.Helper()
	if (set == nil) == (err == nil) {
		t.Fatalf("set %v with error %v", set, err)
	} else if err != nil {
		return
	}
	for _, question := range []ctype.Question{ctype.Layouts, ctype.Sizes, ctype.MethodCounts, ctype.PointersTo} {
		answer, err := set.Ask(ctype.Query{Question: question, Subject: "void", Expand: true, Reorder: true})
		if err != nil || question != ctype.Layouts {
			continue
		}
		for _, entry := range answer.Entries {
			if entry.Saved < 0 {
				t.Errorf("reordering %s saves %d bytes", entry.Type.Name, entry.Saved)
			}
			for _, member := range entry.Type.Members {
				member.Type.Spelling()
			}
		}
	}
}

func FuzzBTF(f *testing.F) {
	f.Add(fixture(f, "layouts.btf"))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, selection := range []Selection{{Functions: true}, {Names: map[string]bool{"session": true}}} {
			set, err := FromBTF(data, nil, selection)
			askEverything(t, set, err)
		}
	})
}

func FuzzDWARF(f *testing.F) {
	for _, name := range []string{"layouts_big_endian.o", "layouts_gcc.o", "stack.o", "classes.o"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := elffile.Open(bytes.NewReader(data), int64(len(data))); err == nil {
			set, err := FromDWARF(file, Selection{Functions: true})
			askEverything(t, set, err)
		}
	})
}

func BenchmarkOneKernelType(b *testing.B) {
	data, err := os.ReadFile("/sys/kernel/btf/vmlinux")
	if err != nil {
		b.Skip(err)
	}
	b.ReportAllocs()
	for b.Loop() {
		if _, err := FromBTF(data, nil, Selection{Names: map[string]bool{"tcp_sock": true}}); err != nil {
			b.Fatal(err)
		}
	}
}
