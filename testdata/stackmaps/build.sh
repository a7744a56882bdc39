#!/bin/sh
# Rebuilds the x86-64 programs in this folder. Needs Debian's llvm-19 and lld-19.
set -eu
cd "$(dirname "$0")"
objects=$(mktemp -d)
trap 'rm -r "$objects"' EXIT

compile() { llc-19 -mtriple=x86_64-linux-gnu -relocation-model=pic -filetype=obj -o "$objects/$1.o"; }

# link NAME UNIT... makes a position-independent program, in which the loader fills in the tables' addresses.
link() {
	output=$PWD/$1
	shift
	(cd "$objects" && ld.lld-19 -pie -z notext -o "$output" "$@")
	chmod -x "$output"
}

for unit in heap interp jit; do
	compile $unit <$unit.ll
done
link runtime heap.o interp.o jit.o

# The same program in another link order, with 64 more bytes in the frame of eval.
sed 's/\[5 x i64\]/[13 x i64]/' interp.ll | compile grown
link runtime-grown jit.o grown.o heap.o
