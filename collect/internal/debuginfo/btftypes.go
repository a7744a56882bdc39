package debuginfo

import (
	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/collect/internal/btfinfo"
	"github.com/bpfstack/bpfstack/collect/internal/typeinfo"
	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/ctype"
)

// BTFType sums up a type of the object's BTF as those of its DWARF are. It returns nil for nil, and for a type
// that cannot be read.
func (s *Source) BTFType(t btf.Type) *Type {
	if t == nil || s.btfTypes() == nil {
		return nil
	}
	result, _ := s.btfTypes().of(TypeID(s.btf.ID(t))) // It is nil with an error.
	return result
}

// newBTFTable returns nil if the BTF is damaged.
func newBTFTable(info *btfinfo.Info) *typeTable {
	graph, err := typeinfo.OfBTF(info.Raw())
	if err != nil {
		return nil
	}
	isKernel := info.KernelTypes()
	return newTypeTable(graph, func(t *ctype.Type) (model.Position, bool) { return model.Position{}, isKernel(t.Name) })
}
