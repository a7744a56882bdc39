package model

import (
	"regexp"
	"slices"
	"strings"
)

// Language is what an object's author writes, as far as that bears on what they can change.
type Language string

// The languages. Whatever is not known to be another is taken for C.
const (
	LanguageC        Language = "c"
	LanguageBCC      Language = "bcc"
	LanguageRust     Language = "rust"
	LanguageBpftrace Language = "bpftrace"
)

// rustSymbol matches both of Rust's manglings.
var rustSymbol = regexp.MustCompile(`^_R[CNMXYI]|^_ZN.*17h[0-9a-f]{16}E`)

// Language goes by the compiler, or by the marks that it leaves on functions.
func (o *Object) Language() Language {
	switch {
	case strings.Contains(o.Compiler, "rustc"):
		return LanguageRust
	case o.Compiler == "bpftrace":
		return LanguageBpftrace
	}
	for i := range o.Functions {
		switch f := &o.Functions[i]; {
		case f.InRust(), f.Demangled != "" && rustSymbol.MatchString(f.Name):
			return LanguageRust
		case strings.HasPrefix(f.Section, ".bpf.fn."):
			return LanguageBCC
		case strings.HasPrefix(f.Section, "s_"+f.Name+"_"):
			return LanguageBpftrace
		}
	}
	return LanguageC
}

// RustBuiltins are the functions that rustc calls to fill, copy or compare memory.
var RustBuiltins = []string{"memcpy", "memmove", "memset", "memcmp", "bcmp"}

// libraryCrates matches the readable names of the functions of Rust's own crates and aya's.
var libraryCrates = regexp.MustCompile(`^<?(core|alloc|compiler_builtins|aya_\w*(ebpf|bpf|log_common)\w*)::`)

// IsOwn reports whether the object's author wrote the function, and not a library, the compiler or the loader.
func (f *Function) IsOwn() bool {
	isBuiltin := slices.Contains(RustBuiltins, f.Name) && (f.File == "" || f.InRust())
	return !f.Declared && f.FullFrame != UnknownFrame && !f.InLibrary() && !isBuiltin &&
		!libraryCrates.MatchString(f.Demangled)
}
