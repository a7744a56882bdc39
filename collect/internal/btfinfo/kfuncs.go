package btfinfo

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cilium/ebpf/btf"

	"github.com/bpfstack/bpfstack/model/dialect"
	"github.com/bpfstack/bpfstack/model/helper"
	"github.com/bpfstack/bpfstack/model/insn"
)

// IsKfunc reports whether the kernel supplies an undefined function.
func (i *Info) IsKfunc(name string) bool {
	if i.Present() {
		return i.kfuncs[name] != nil
	}
	// A prefix proves nothing: users name their own functions bpf_* too.
	return helper.IsKfunc(name)
}

// Kfunc describes an undefined function: by the table's row, and by the object's prototype where there is no row.
// Callers must not change the result.
func (i *Info) Kfunc(name string) *helper.Helper {
	cached, found := i.described.Load(name)
	if !found {
		cached, _ = i.described.LoadOrStore(name, describeKfunc(name, i.kfuncPrototype(name)))
	}
	kfunc, _ := cached.(*helper.Helper)
	return kfunc
}

func (i *Info) kfuncPrototype(name string) *btf.FuncProto {
	function, ok := i.kfuncs[name].(*btf.Func)
	if !ok {
		function = named[*btf.Func](i, name)
	}
	if function == nil {
		return nil
	}
	prototype, _ := function.Type.(*btf.FuncProto)
	return prototype
}

func describeKfunc(name string, prototype *btf.FuncProto) *helper.Helper {
	family := helper.ByName(name)
	kfunc := *family
	switch {
	case helper.IsKfunc(name):
		// An earlier release's may have had fewer arguments.
		if prototype != nil {
			kfunc.NoStack &= insn.FirstArguments(len(prototype.Params))
		}
		return &kfunc
	case prototype == nil:
		kfunc.Buffers, kfunc.NoStack = unknownBuffers(), 0
	default:
		kfunc.Buffers, kfunc.NoStack = kfuncArguments(parameters(prototype))
		if kfunc.Result != helper.Next {
			kfunc.Result = helper.Opaque
		}
		if is[*btf.Int](prototype.Return) || is[*btf.Enum](prototype.Return) {
			kfunc.Result = helper.Number
		}
	}
	kfunc.Name = name
	for n, buffer := range kfunc.Buffers {
		if known, ok := family.Buffer(buffer.Argument); ok && known.Object {
			known.Size = cmp.Or(known.Size, helper.Size{Bytes: buffer.Size.Bytes})
			kfunc.Buffers[n] = known
		}
	}
	return &kfunc
}

// kfuncArguments goes by the suffixes that the kernel gives the names of parameters. clang leaves those out.
func kfuncArguments(all []btf.FuncParam) (buffers []helper.Buffer, noStack insn.Registers) {
	for n, parameter := range all {
		buffer := memoryAt(n, parameter)
		buffer.Object = buffer.Object || strings.HasPrefix(pointeeName(parameter), "bpf_iter_") ||
			hasSuffix(parameter, "__irq_flag")
		switch {
		case hasSuffix(parameter, "__ign"):
			buffer = unchecked(n)
		case !is[*btf.Pointer](parameter.Type) || is[*btf.FuncProto](pointee(parameter.Type)) ||
			hasSuffix(parameter, "__map", "__const_map", "__str", "__arena"):
			noStack |= 1 << buffer.Argument
			continue
		case buffer.Object && hasSuffix(parameter, "__uninit"):
			buffer.Use, buffer.Initialized = helper.Fills, 0
		case buffer.Object || n+1 == len(all):
		case hasSuffix(all[n+1], "__sz", "__szk"):
			buffer.Size, buffer.TakesEmpty = helper.Size{In: buffer.Argument + 1}, dialect.All
		case all[n+1].Name == "" && is[*btf.Int](all[n+1].Type):
			// That number may be the size, or may not.
			buffer.Size = helper.Size{}
		}
		buffers = append(buffers, buffer)
	}
	return buffers, noStack
}

func hasSuffix(parameter btf.FuncParam, suffixes ...string) bool {
	at := strings.LastIndex(parameter.Name, "__")
	return at >= 0 && slices.Contains(suffixes, parameter.Name[at:])
}
