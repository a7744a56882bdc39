package embedded

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("../../../testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func find(program []byte) ([]Member, error) {
	return Find(io.NewSectionReader(bytes.NewReader(program), 0, int64(len(program))))
}

func checkFound(t *testing.T, program []byte, names string, want ...[]byte) {
	t.Helper()
	objects, err := find(program)
	if err != nil || len(objects) != len(want) {
		t.Fatalf("%d objects and error %v, want %d", len(objects), err, len(want))
	}
	for i, name := range strings.Fields(names) {
		data, err := io.ReadAll(objects[i])
		if err != nil || objects[i].Name != name || !bytes.Equal(data, want[i]) {
			t.Errorf("object %d is %s of %d bytes (%v), want %s of %d",
				i, objects[i].Name, len(data), err, name, len(want[i]))
		}
	}
}

func TestObjectsAreCutOutExactly(t *testing.T) {
	waste, calls := fixture(t, "waste.o"), fixture(t, "samples/calls.o")
	decoy := []byte("\x7fELF\x7fELF\x02\x01\x01 is only a constant")
	checkFound(t, slices.Concat(decoy, waste, calls, decoy, waste, decoy), "waste.c calls.c waste.c#2", waste, calls,
		waste)
}

func TestObjectsAcrossWindows(t *testing.T) {
	waste := fixture(t, "waste.o")
	for _, before := range []int{
		len(waste) + 1, len(waste), 100, headerSize, 4, 3, 1, 0, -1, -3, -headerSize + 2, -headerSize,
	} {
		checkFound(t, slices.Concat(make([]byte, windowSize-before), waste, waste), "waste.c waste.c#2", waste, waste)
	}
}

func TestNameWithoutBTF(t *testing.T) {
	object := bytes.ReplaceAll(fixture(t, "oversize.o"), []byte(".BTF\x00"), []byte(".XXX\x00"))
	checkFound(t, object, "too_big", object)
}

func TestTruncatedObjectIsStillFound(t *testing.T) {
	waste := fixture(t, "waste.o")
	checkFound(t, waste[:len(waste)-1], "object", waste[:headerSize])
}

func TestTooManyObjects(t *testing.T) {
	header := slices.Clone(fixture(t, "waste.o")[:headerSize])
	header[0x2f] = 0x7f // The section table is out of reach, so each header stands alone.
	if objects, err := find(bytes.Repeat(header, maxObjects)); len(objects) != maxObjects {
		t.Errorf("%d objects, %v", len(objects), err)
	}
	if _, err := find(bytes.Repeat(header, maxObjects+1)); err == nil {
		t.Error("no error over the limit")
	}
}

func FuzzMembers(f *testing.F) {
	f.Add(fmt.Sprintf("%-48s%-10d`\n%s%-48s%-10d`\n%s", "//", 4, "a/\n\n", "#1/2", 3, "b\x00c"))
	f.Fuzz(func(t *testing.T, body string) {
		archive := strings.NewReader(ArchiveMagic + body)
		members, _ := Members(io.NewSectionReader(archive, 0, archive.Size()))
		for _, member := range members {
			if data, err := io.ReadAll(member); err != nil || int64(len(data)) != member.Size() {
				t.Fatalf("member %q gives %d of %d bytes: %v", member.Name, len(data), member.Size(), err)
			}
		}
	})
}

func FuzzFind(f *testing.F) {
	object := fixture(f, "samples/toobig.o")
	f.Add(slices.Concat([]byte("MZ"), object, object[:100]))
	f.Fuzz(func(t *testing.T, program []byte) {
		objects, _ := find(program)
		var free int64
		for _, object := range objects {
			_, start, size := object.Outer()
			if start < free || size < headerSize || start+size > int64(len(program)) || object.Name == "" {
				t.Fatalf("object %q has %d bytes at %d, after %d", object.Name, size, start, free)
			}
			free = start + size
		}
	})
}
