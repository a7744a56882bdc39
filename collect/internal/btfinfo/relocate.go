package btfinfo

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/collect/internal/code"
	"github.com/bpfstack/bpfstack/model"
)

// The kinds of CO-RE relocation that are told apart.
const (
	kindOffset, kindSize, lastMemberKind = 0, 1, 5
	kindLocalID, kindTypeSize            = 6, 9
	kindHasEnumerator, kindEnumerator    = 10, 11
)

// relocation is a record of CO-RE.
type relocation struct {
	Site
	question
}

type question struct {
	typ btf.TypeID
	// access is where the strings have a list of indexes such as "0:2:1".
	access, kind uint32
}

// Patched returns the instructions that CO-RE has the loader rewrite. See [Info.Damage].
func (i *Info) Patched() map[Site]bool {
	sites := map[Site]bool{}
	for _, r := range i.relocations {
		sites[r.Site] = true
	}
	return sites
}

// Fixup is what a loader does to one instruction for one kernel.
type Fixup struct {
	// Relocation has the kernel's number as its Value, unless that is Absent or left Open.
	model.Relocation
	// Absent says that the kernel lacks what is asked for, so that the loader puts an invalid instruction there.
	Absent bool
	// Open says that only the loader knows the number, or with Err, that none can be worked out.
	Open bool
	Err  error
}

// Relocate returns a fixup for each instruction that CO-RE rewrites. The source is that of the whole object.
func (i *Info) Relocate(source io.ReaderAt, kernel *Kernel) (map[Site]*Fixup, error) {
	if len(i.relocations) == 0 || i.damage != nil {
		return nil, nil //nolint:nilerr // There are none, or else Damage tells.
	}
	if kernel.order != i.file.ByteOrder {
		return nil, errors.New("the two differ in byte order")
	}
	// The library makes relocations in no other way.
	_, ext, err := btf.LoadSpecAndExtInfosFromReader(source)
	if err != nil {
		return nil, err
	}
	parsed, sections := map[Site]*btf.CORERelocation{}, map[string]bool{}
	for _, r := range i.relocations {
		sections[r.Section] = true
	}
	for section := range sections {
		_, _, relocations := ext.Section(section)
		for _, r := range relocations {
			parsed[Site{section, uint64(r.Offset) * code.InstructionSize}] = r.Relo
		}
	}
	fixups, known := map[Site]*Fixup{}, map[question]*Fixup{}
	for _, r := range i.relocations {
		if parsed[r.Site] == nil {
			fixups[r.Site] = &Fixup{Open: true}
			continue
		}
		if known[r.question] == nil {
			known[r.question] = i.fixup(r.question, parsed[r.Site], kernel)
		}
		fixups[r.Site] = known[r.question]
	}
	return fixups, nil
}

// fixup settles one relocation by itself, as libbpf does, so that one which fails leaves the others their answers.
func (i *Info) fixup(asked question, relocation *btf.CORERelocation, kernel *Kernel) *Fixup {
	local, err := i.spec.TypeByID(asked.typ)
	if err != nil || asked.kind == kindLocalID {
		return &Fixup{Open: true, Err: err}
	}
	f := &Fixup{Relocation: describe(local, asked.kind, string(i.text(asked.access)))}
	answers, err := btf.CORERelocate([]*btf.CORERelocation{relocation}, []*btf.Spec{kernel.spec}, kernel.order, nil)
	if err == nil {
		f.Value, f.Absent, err = numberOf(&answers[0])
	}
	f.Open, f.Err = err != nil, err
	if f.Absent && !kernel.has(local) {
		f.Member = ""
	}
	return f
}

// numberOf reads "KIND=OLD->NEW" or "KIND=poison". A fixup tells its number in no other way but to apply it,
// which it does only on Linux.
func numberOf(fixup *btf.COREFixup) (number int64, absent bool, err error) {
	_, answer, _ := strings.Cut(fixup.String(), "=")
	if answer == "poison" {
		return 0, true, nil
	}
	var compiled, relocated uint64
	_, err = fmt.Sscanf(answer, "%d->%d", &compiled, &relocated)
	return int64(relocated), false, err
}

// essentialName leaves out the suffix that tells a program's variants of one type apart, as in task_struct___old.
func essentialName(name string) string {
	if at := strings.LastIndex(name, "___"); at > 0 {
		return name[:at]
	}
	return name
}

// describe names what a relocation asks about.
func describe(local btf.Type, kind uint32, access string) model.Relocation {
	r := model.Relocation{Type: essentialName(local.TypeName())}
	switch local.(type) {
	case *btf.Struct:
		r.Type = "struct " + r.Type
	case *btf.Union:
		r.Type = "union " + r.Type
	case *btf.Enum:
		r.Type = "enum " + r.Type
	}
	var indexes []int
	for text := range strings.SplitSeq(access, ":") {
		index, _ := strconv.Atoi(text) // The library has parsed it too.
		indexes = append(indexes, index)
	}
	enum, isEnum := btf.As[*btf.Enum](local)
	switch {
	case kind <= lastMemberKind:
		r.Member = memberPath(local, indexes[1:])
	case (kind == kindHasEnumerator || kind == kindEnumerator) && isEnum && indexes[0] < len(enum.Values):
		r.Member, r.Enumerator = essentialName(enum.Values[indexes[0]].Name), true
	}
	r.Gives = map[uint32]model.Measure{
		kindOffset: model.MeasureOffset, kindSize: model.MeasureSize, kindTypeSize: model.MeasureSize,
	}[kind]
	return r
}

// memberPath spells the way through a type, as in "peer.address[1]".
func memberPath(t btf.Type, indexes []int) string {
	var path strings.Builder
	for _, index := range indexes {
		var members []btf.Member
		switch holder := btf.UnderlyingType(t).(type) {
		case *btf.Array:
			fmt.Fprintf(&path, "[%d]", index)
			t = holder.Type
			continue
		case *btf.Struct:
			members = holder.Members
		case *btf.Union:
			members = holder.Members
		}
		if index >= len(members) {
			break
		}
		t = members[index].Type
		if members[index].Name != "" {
			path.WriteString("." + members[index].Name)
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

// Unsettled holds, by section and in order, the offsets of instructions whose numbers are not known.
type Unsettled struct {
	// Open ones may be given any number. Absent ones are open too, and invalid unless a module has their type.
	Open, Absent map[string][]uint64
}

// UnsettledBy returns what the fixups leave.
func UnsettledBy(fixups map[Site]*Fixup) Unsettled {
	u := Unsettled{Open: map[string][]uint64{}, Absent: map[string][]uint64{}}
	for _, site := range slices.SortedFunc(maps.Keys(fixups), Site.Compare) {
		if f := fixups[site]; f.Open || f.Absent {
			u.Open[site.Section] = append(u.Open[site.Section], site.Offset)
		}
		if fixups[site].Absent {
			u.Absent[site.Section] = append(u.Absent[site.Section], site.Offset)
		}
	}
	return u
}
