#!/bin/sh
# Rebuilds the objects in this folder. Needs Debian's clang-19, llvm-19 and gcc.
set -eu
cd "$(dirname "$0")"
common="-O2 -g -w -ffile-prefix-map=$PWD=."

clang-19 $common -target bpfel -c layouts.c -o layouts.o
clang-19 $common -target bpfeb -gdwarf-4 -c layouts.c -o layouts_big_endian.o
gcc $common -gdwarf-2 -gno-record-gcc-switches -c layouts.c -o layouts_gcc.o
llvm-objcopy-19 --dump-section .BTF=layouts.btf layouts.o /dev/null
clang-19 $common -target bpfel -c stack.c -o stack.o
clang-19 $common -target x86_64-linux-gnu -c classes.cc -o classes.o
