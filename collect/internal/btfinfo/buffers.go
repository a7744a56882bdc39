package btfinfo

import (
	"strings"

	"github.com/cilium/ebpf/btf"
)

// StructParameter returns the name of a function's or a kfunc's parameter, counted from 1, and the struct or union
// that it points to. The type is nil for any other parameter.
func (i *Info) StructParameter(function string, argument int) (string, btf.Type) {
	declared := named[*btf.Func](i, function)
	if declared == nil {
		return "", nil
	}
	prototype, ok := btf.As[*btf.FuncProto](declared.Type)
	if !ok || argument < 1 || argument > len(prototype.Params) {
		return "", nil
	}
	parameter := prototype.Params[argument-1]
	target := btf.QualifiedType(pointee(parameter.Type))
	if !is[*btf.Struct](target) && !is[*btf.Union](target) {
		return "", nil
	}
	return parameter.Name, target
}

// KernelTypes returns a test of whether the struct or union of some name seems to be the kernel's, which BTF does not
// say: it is named as the kernel's are, or CO-RE asks about it.
func (i *Info) KernelTypes() func(name string) bool {
	names := map[string]bool{}
	for _, r := range i.relocations {
		if t, err := i.spec.TypeByID(r.typ); err == nil {
			names[btf.UnderlyingType(t).TypeName()] = true
		}
	}
	return func(name string) bool {
		return name != "" && (names[name] || stableSizes[name] != 0 || strings.HasPrefix(name, "bpf_"))
	}
}
