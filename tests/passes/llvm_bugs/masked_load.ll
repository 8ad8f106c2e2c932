; A swap under a mask. InstCombine moves the load below the store.
define <4 x i32> @swap(ptr %cell, <4 x i32> %held, <4 x i1> %mask) {
  %old = call <4 x i32> @llvm.masked.load(ptr %cell, <4 x i1> %mask, <4 x i32> poison)
  call void @llvm.masked.store(<4 x i32> %held, ptr %cell, <4 x i1> %mask)
  %result = select <4 x i1> %mask, <4 x i32> %old, <4 x i32> %held
  ret <4 x i32> %result
}
