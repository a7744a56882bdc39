package btfinfo

import (
	"strings"

	"github.com/cilium/ebpf/btf"
)

// Raw returns the .BTF section.
func (i *Info) Raw() []byte { return i.raw }

// KeyType returns the type of a map's keys, or 0 if the definition gives only a size, or nothing.
func (i *Info) KeyType(mapName string) btf.TypeID { return i.declared(mapName, "key") }

// ValueType is [Info.KeyType] for the values.
func (i *Info) ValueType(mapName string) btf.TypeID { return i.declared(mapName, "value") }

func (i *Info) declared(mapName, part string) btf.TypeID {
	if definition := i.maps[mapName]; definition != nil {
		for _, member := range definition.Members {
			if member.Name == part {
				return i.idOf(pointee(member.Type))
			}
		}
	}
	return 0
}

func (i *Info) idOf(t btf.Type) btf.TypeID {
	id, _ := i.spec.TypeID(t) // Every type here is the spec's own.
	return id
}

// StructParameter returns the name of a function's or a kfunc's parameter, counted from 1, and the struct or union
// that it points to. The type is 0 for any other parameter.
func (i *Info) StructParameter(function string, argument int) (string, btf.TypeID) {
	declared := named[*btf.Func](i, function)
	if declared == nil {
		return "", 0
	}
	prototype, ok := btf.As[*btf.FuncProto](declared.Type)
	if !ok || argument < 1 || argument > len(prototype.Params) {
		return "", 0
	}
	parameter := prototype.Params[argument-1]
	target := btf.QualifiedType(pointee(parameter.Type))
	if !is[*btf.Struct](target) && !is[*btf.Union](target) {
		return "", 0
	}
	return parameter.Name, i.idOf(target)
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
