#!/bin/sh
# Rebuilds the objects in this folder and in samples/. Beside each goes NAME.layout, the
# compiler's own list of its stack objects, from which tests take their expected values.
# Needs Debian's clang-19 and libbpf-dev.
set -eu
cd "$(dirname "$0")"

# compile NAME [FLAG...] builds NAME.c in the current folder.
compile() {
	name=$1
	shift
	clang-19 -target bpf -O2 -g -mcpu=v3 -w -fno-strict-aliasing \
		-idirafter /usr/include -idirafter "/usr/include/$(uname -m)-linux-gnu" \
		-ffile-prefix-map="$PWD"=. -ffile-prefix-map=/usr/include=include \
		-Rpass-analysis=stack-frame-layout -fno-caret-diagnostics \
		"$@" -c "$name.c" -o "$name.o" 2>"$name.layout" || {
		cat "$name.layout" >&2
		exit 1
	}
}

for name in waste combined tailcalls callbacks; do
	compile $name
done
compile oversize -mllvm -bpf-stack-size=4096

cd samples
for name in bias bias_hard calls forms insns noloc outline spill unit2; do
	compile $name
done
compile toobig -mllvm -bpf-stack-size=4096
