package collect

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bpfstack/bpfstack/collect/internal/embedded"
	"github.com/bpfstack/bpfstack/collect/internal/input"
)

// objectSuffixes end the names that libbpf's and bpf2go's builds give.
var objectSuffixes = []string{".bpf.o", "_bpfel.o", "_bpfeb.o"}

// admit returns nil for a file that was named, and for one in a folder that is, or was meant to be, a BPF object.
// To pass over the remains of a build that failed would let a check pass by accident.
func admit(file *input.File) error {
	if !file.InFolder {
		return nil
	}
	extension := path.Ext(file.RelativePath)
	if extension == ".dwo" || extension == ".dwp" || hasMagic(file.Head, appleDoubleMagic) {
		return input.ErrPassOver // Split debug info has the header of an object, but no code.
	}
	if isPackedOnly(file.Path) {
		return nil
	}
	contents, err := file.Contents()
	switch {
	case err != nil && extension != ".o" && !isBPF(file.Head):
		return input.ErrPassOver
	case err != nil || meantAsObject(file.RelativePath, file.Head, contents):
		return err
	case extension != ".o":
		return input.ErrPassOver
	case hasMagic(file.Head, embedded.ArchiveMagic):
		if objects, err := embedded.Find(contents); err != nil || len(objects) > 0 {
			return err
		}
		return cmp.Or(checkArchive(contents, 0), input.ErrNative)
	}
	return input.ErrNative
}

var packedObject = regexp.MustCompile(`^(.*\.o)\.(gz|zst|xz|bz2|lz4)$`)

// isPackedOnly reports whether a file is named as a compressed object, and has no unpacked one beside it.
func isPackedOnly(name string) bool {
	match := packedObject.FindStringSubmatch(name)
	if match == nil {
		return false
	}
	_, err := os.Stat(match[1])
	return err != nil
}

// appleDoubleMagic starts the "._NAME" in which macOS keeps a file's attributes on other systems.
const appleDoubleMagic = "\x00\x05\x16\x07"

// meantAsObject holds for what looks like a BPF object or is named as one, and for a .o file that is not native.
func meantAsObject(name string, head []byte, contents *io.SectionReader) bool {
	_, resembles := embedded.ObjectAt(head, contents)
	return resembles || isBPF(head) || path.Ext(name) == ".o" && !isNativeObject(head, contents) ||
		slices.ContainsFunc(objectSuffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// otherObjectMagic starts Mach-O, COFF for x86 and Arm, XCOFF, WebAssembly, Go's objects and archives.
var otherObjectMagic = []string{
	"\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "\xfe\xed\xfa", "\xca\xfe\xba\xbe",
	"\x64\x86", "\x4c\x01", "\x64\xaa", "\xc4\x01", "\x00\x00\xff\xff", "\x01\xdf", "\x01\xf7",
	"\x00asm", "go object ", embedded.ArchiveMagic, "!<thin>\n",
}

// isNativeObject is asked only of what does not look like a BPF object.
func isNativeObject(head []byte, contents *io.SectionReader) bool {
	switch {
	case hasMagic(head, elf.ELFMAG):
		_, err := elf.NewFile(contents)
		return err == nil
	case hasMagic(head, bitcodeMagic...):
		return !mayBeBPFBitcode(contents)
	}
	return hasMagic(head, otherObjectMagic...)
}

// maxArchiveDepth bounds how deep archives lie within archives.
const maxArchiveDepth = 8

// checkArchive fails if a member was meant to be a BPF object, and a search for objects would find none in it.
func checkArchive(contents *io.SectionReader, depth int) error {
	if depth == maxArchiveDepth {
		return fmt.Errorf("archives are nested deeper than the limit of %d", maxArchiveDepth)
	}
	members, err := embedded.Members(contents)
	for _, member := range members {
		err = errors.Join(err, checkMember(member, depth))
	}
	return err
}

func checkMember(member embedded.Member, depth int) error {
	head, err := io.ReadAll(io.NewSectionReader(member, 0, input.HeadSize))
	if err != nil {
		return err
	}
	if hasMagic(head, embedded.ArchiveMagic) {
		if err := checkArchive(member.SectionReader, depth+1); err != nil {
			return fmt.Errorf("its member %s: %w", member.Name, err)
		}
		return nil
	}
	isBitcode := hasMagic(head, bitcodeMagic...) && mayBeBPFBitcode(member.SectionReader)
	if !isBitcode && !meantAsObject(member.Name, head, member.SectionReader) {
		return nil
	}
	if objects, err := embedded.Find(member.SectionReader); err != nil || len(objects) > 0 {
		return err
	}
	if _, err := kindOf(member.Name, head); err != nil {
		return fmt.Errorf("its member %s: %w", member.Name, err)
	}
	return fmt.Errorf("its member %s is not a BPF object: BPF is compiled with `clang -target bpf`", member.Name)
}

// A bitcode file ends in a string table, which has LLVM's version and then the target.
var (
	nativeTriple = regexp.MustCompile(`-(unknown-|pc-|apple-|w64-|linux)`)
	bpfTriple    = regexp.MustCompile(`\d\.\d+\.\d+(git|-rc\d+|-rust-[\d.]+-(stable|nightly|beta[\d.]*))?bpf`)
)

// bitcodeTail is how much of a bitcode file is searched for its target.
const bitcodeTail = 1 << 20

// mayBeBPFBitcode tells a BPF build that stopped short from a native one with link-time optimisation.
func mayBeBPFBitcode(contents *io.SectionReader) bool {
	tail, err := io.ReadAll(io.NewSectionReader(contents, max(0, contents.Size()-bitcodeTail), bitcodeTail))
	return err != nil || bpfTriple.Match(tail) || !nativeTriple.Match(tail)
}
