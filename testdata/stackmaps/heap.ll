; Statepoints, whose collected pointers are spilled: indirect locations.
source_filename = "heap.ll"

declare token @llvm.experimental.gc.statepoint.p0(i64, i32, ptr, i32, i32, ...)
declare ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token, i32, i32)
declare void @llvm.experimental.stackmap(i64, i32, ...)

define ptr addrspace(1) @cons(ptr addrspace(1) %head, ptr addrspace(1) %tail, ptr %collect) gc "statepoint-example" {
  %point = call token (i64, i32, ptr, i32, i32, ...) @llvm.experimental.gc.statepoint.p0(i64 100, i32 0, ptr elementtype(void ()) %collect, i32 0, i32 0, i32 0, i32 0) ["gc-live"(ptr addrspace(1) %head, ptr addrspace(1) %tail)]
  %new.head = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 0, i32 0)
  %new.tail = call ptr addrspace(1) @llvm.experimental.gc.relocate.p1(token %point, i32 1, i32 1)
  store ptr addrspace(1) %new.tail, ptr addrspace(1) %new.head
  ret ptr addrspace(1) %new.head
}

; interp.ll has a local function of the same name.
define internal void @helper(i64 %value) {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 101, i32 0, i64 %value, i64 -5000000000)
  ret void
}
