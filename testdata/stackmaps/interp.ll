; Objects in the frame, small and large constants, and a frame of dynamic size.
source_filename = "interp.ll"

declare void @llvm.experimental.stackmap(i64, i32, ...)

define void @eval(i64 %pc) {
  %operands = alloca [5 x i64]
  %depth = alloca i32
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 200, i32 0, ptr %operands, ptr %depth, i64 %pc, i64 -7)
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 18446744073709551613, i32 0, ptr %operands, i64 81985529216486895, i64 0)
  ret void
}

define internal void @helper(i64 %size) {
  %scratch = alloca i8, i64 %size
  call void (i64, i32, ...) @llvm.experimental.stackmap(i64 201, i32 0, ptr %scratch)
  ret void
}
