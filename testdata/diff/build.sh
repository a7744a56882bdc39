#!/bin/sh
# Rebuilds old.o and new.o, as if in different folders. Needs Debian's clang-19 and libbpf-dev.
set -eu
cd "$(dirname "$0")"

for side in old new; do
	[ $side = new ] && change=-DCHANGED || change=
	clang-19 -target bpf -O2 -g -mcpu=v3 -w $change \
		-idirafter /usr/include -idirafter "/usr/include/$(uname -m)-linux-gnu" \
		-ffile-prefix-map="$PWD"=$side -ffile-prefix-map=/usr/include=include \
		-c router.c -o $side.o
done
