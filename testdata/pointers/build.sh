#!/bin/sh
# Rebuilds the objects in this folder. Needs Debian's clang-19 and clang-22.
#
# frames.jsonl holds the "stack depth" that Debian's Linux 6.1 and 6.12 (x86-64, JIT on) logged on
# loading each program of pointers.o. After a change to pointers.c, load it again and update that.
set -eu
cd "$(dirname "$0")"
clang-19 -target bpf -O2 -g -mcpu=v3 -ffile-prefix-map="$PWD"=. -c pointers.c
clang-22 -target bpf -O2 -g -mcpu=v4 -ffile-prefix-map="$PWD"=. -c unbounded.c
(cd ../samples && clang-19 -target bpf -O2 -gdwarf-4 -fstack-size-section -ffile-prefix-map="$PWD"=. -c spill.c -o ../pointers/dwarf4.o)
