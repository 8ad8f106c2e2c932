; The assembly takes every mask register, so the padded mask is spilled. LLVM spills the unpadded one.
define void @pad(ptr %first, <16 x i32> %left, <16 x i32> %right, ptr %out) {
  %compared = icmp eq <16 x i32> %left, %right
  call void @llvm.masked.store(<16 x i32> %right, ptr %first, <16 x i1> %compared)
  %padded = shufflevector <16 x i1> %compared, <16 x i1> zeroinitializer,
      <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7,
                  i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16, i32 16>
  call void asm sideeffect "", "~{k0},~{k1},~{k2},~{k3},~{k4},~{k5},~{k6},~{k7}"()
  call void @llvm.masked.store(<16 x i32> %left, ptr %out, <16 x i1> %padded)
  ret void
}
