; With AVX2, LLVM packs the mask into 16-bit elements between the blocks, and unpacks it again.
define void @carry(ptr %address, <8 x i32> %left, <8 x i32> %right, i1 %taken) {
entry:
  %mask = icmp slt <8 x i32> %left, %right
  br i1 %taken, label %store, label %done
store:
  %both = phi <8 x i1> [ %mask, %entry ], [ %next, %store ]
  call void @llvm.masked.store(<8 x i32> %left, ptr %address, <8 x i1> %both)
  %loaded = load volatile <8 x i32>, ptr %address
  %less = icmp slt <8 x i32> %loaded, %right
  %next = and <8 x i1> %both, %less
  %again = call i1 @llvm.vector.reduce.or(<8 x i1> %next)
  br i1 %again, label %store, label %done
done:
  ret void
}
