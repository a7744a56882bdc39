#!/bin/sh
# Builds frames.c and chains.c before and after the advised changes, into this folder or the one given.
# Beside each object goes NAME.su, the compiler's own frame sizes.
# Needs Debian's libbpf-dev, and clang-19 or the compiler in CLANG.
set -eu
cd "$(dirname "$0")"
out=${1:-.}

for name in frames chains; do
	for side in before after; do
		[ $side = after ] && changed=1 || changed=0
		"${CLANG:-clang-19}" -target bpf -O2 -g -mcpu=v3 -w -fno-strict-aliasing -DAFTER=$changed \
			-idirafter /usr/include -idirafter "/usr/include/$(uname -m)-linux-gnu" \
			-ffile-prefix-map="$PWD"=. -ffile-prefix-map=/usr/include=include \
			-fstack-usage -c $name.c -o "$out/${name}_$side.o"
	done
done
