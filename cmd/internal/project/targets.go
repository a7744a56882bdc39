package project

import (
	"errors"
	"path/filepath"
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/bpfstack/bpfstack/model"
	"github.com/bpfstack/bpfstack/model/narrow"
	"github.com/bpfstack/bpfstack/model/verifier"
)

// Target says where objects are loaded. Any part may be empty.
type Target struct {
	Kernels []verifier.Kernel
	Arches  []verifier.Arch
	// BTF is the path of a kernel's types from the current folder, with the line that names it, if one does.
	BTF word
}

// Or takes from the other target the parts that this one lacks.
func (t Target) Or(other Target) Target {
	if len(t.Kernels) == 0 {
		t.Kernels = other.Kernels
	}
	if len(t.Arches) == 0 {
		t.Arches = other.Arches
	}
	if t.BTF.Text == "" {
		t.BTF = other.BTF
	}
	return t
}

// objectTarget is for the objects that match a glob.
type objectTarget struct {
	glob word
	Target
}

// TargetOf returns, of each part, that of the last entry which matches the object and has it, or else the file's own.
// The object's path starts at the folder.
func (f *File) TargetOf(object *model.Object, folder string) Target {
	target := f.Target
	for _, entry := range f.targets {
		if narrow.MatchesObject(entry.glob.Text, folder, object) {
			target = entry.Or(target)
		}
	}
	return target
}

// Targets returns the file's own, and that of each entry.
func (f *File) Targets() []Target {
	all := []Target{f.Target}
	for _, entry := range f.targets {
		all = append(all, entry.Target)
	}
	return all
}

// target takes the keys that the file and an entry of its targets share.
func (r *reader) target(values map[string]*yaml.Node) Target {
	kernels := parsed(r, ParseKernel, r.words(values["kernels"], "a version such as 6.1")...)
	arches := parsed(r, ParseArch, r.words(values["arch"], "an architecture such as x86_64")...)
	btf := r.word(values["btf"], "a path such as btf/vmlinux-6.1")
	if btf.Text != "" {
		btf.Text = r.file.fromHere(filepath.FromSlash(btf.Text))
	}
	return Target{kernels, arches, btf}
}

func (r *reader) targets(list *yaml.Node) {
	const example = `{object: "*_arm64_*.o", arch: arm64}`
	for _, item := range r.content(list, yaml.SequenceNode, "a list of targets, each like - "+example) {
		failures := len(r.failures)
		values := r.fields(item, "a target such as "+example, "object", "kernels", "arch", "btf")
		if len(r.failures) == failures && (values["object"] == nil || len(values) == 1) {
			r.fail(item.Line, errors.New("a target needs object, and kernels, arch or btf"))
		}
		entry := objectTarget{r.glob(values["object"]), r.target(values)}
		r.file.targets, r.file.scopes = append(r.file.targets, entry), append(r.file.scopes, scope{object: entry.glob})
	}
}

// bpf2goArches holds the names that bpf2go gives the architectures that have rules.
var bpf2goArches = []struct{ name, order, arch string }{
	{"x86", "bpfel", "x86_64"}, {"arm64", "bpfel", "arm64"}, {"s390", "bpfeb", "s390x"},
	{"powerpc", "bpfel", "ppc64le"}, {"riscv", "bpfel", "riscv64"}, {"loongarch", "bpfel", "loongarch64"},
}

// DraftTargets returns a file with a target for each architecture that the objects' names tell, as bpf2go writes them:
// flows_arm64_bpfel.o, or in its older releases flows_bpfel_arm64.o.
func DraftTargets(objects []model.Object) *File {
	file := &File{}
	for _, known := range bpf2goArches {
		arch, _ := verifier.ParseArch(known.arch) // A test holds the names.
		for _, ending := range []string{known.name + "_" + known.order, known.order + "_" + known.name} {
			glob := "*_" + ending + ".o"
			entry := objectTarget{word{Text: glob}, Target{Arches: []verifier.Arch{arch}}}
			if slices.ContainsFunc(objects, func(o model.Object) bool { return narrow.MatchesObject(glob, "", &o) }) {
				file.targets = append(file.targets, entry)
			}
		}
	}
	return file
}
