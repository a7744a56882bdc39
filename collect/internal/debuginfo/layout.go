package debuginfo

import (
	"path"
	"regexp"
	"strings"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

var kernelFolder = regexp.MustCompile(`/include/(uapi/)?(linux|asm|asm-generic|net|netinet)/`)

// isKernelHeader reports whether a file declares the kernel's types: a generated vmlinux.h, or its own headers.
func isKernelHeader(file string) bool {
	_, name := path.Split(file)
	return strings.Contains(name, "vmlinux") && strings.HasSuffix(name, ".h") ||
		strings.HasPrefix(file, "/usr/include/") || kernelFolder.MatchString("/"+file)
}

// Layout is a struct or union whose members' layouts have no numbers yet.
type Layout struct {
	model.Layout
	// MemberTypes is by member.
	MemberTypes []*Type
	// Gaps are the whole bytes in the holes of a struct and in the padding at its end, lowest first.
	Gaps []model.Hole

	unnamed bool
}

// addLayout completes a struct or union.
func (t *typeTable) addLayout(source *ctype.Type, result *Type) error {
	layout := &Layout{Layout: source.Layout(), unnamed: source.Name == ""}
	layout.Name, layout.Size, layout.Align = result.Name, result.Size, result.Align
	layout.Position, layout.Kernel = t.home(source)
	layout.MemberTypes = make([]*Type, len(source.Members))
	for i := range source.Members {
		memberType, err := t.convert(source.Members[i].Type)
		if err != nil {
			return err
		}
		result.HoldsPointer = result.HoldsPointer || memberType.HoldsPointer
		m := &layout.Members[i]
		m.Type, m.Size, layout.MemberTypes[i] = memberType.Name, memberType.Size, memberType
		m.Offset, m.Align = min(m.Offset, MaxOffset), min(m.Align, MaxOffset)
		m.BitOffset, m.BitSize = min(max(m.BitOffset, 0), MaxOffset), min(max(m.BitSize, 0), MaxOffset)
	}
	for _, gap := range layout.Layout.Gaps() {
		if hole := gap.WholeBytes(); hole.Size > 0 {
			layout.Gaps = append(layout.Gaps, hole)
		}
	}
	result.Layout = layout
	return nil
}
