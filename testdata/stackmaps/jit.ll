; A patch point, which has live-outs, and a record with no locations.
source_filename = "jit.ll"

declare void @llvm.experimental.stackmap(i64, i32, ...)
declare void @llvm.experimental.patchpoint.void(i64, i32, ptr, i32, ...)

define i64 @inline_cache(i64 %object, i64 %key) {
  call void (i64, i32, ptr, i32, ...) @llvm.experimental.patchpoint.void(i64 300, i32 16, ptr null, i32 0, i64 %key)
  %sum = add i64 %object, %key
  ret i64 %sum
}

define void @_start() {
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 301, i32 0)
  br label %idle
idle:
  br label %idle
}
