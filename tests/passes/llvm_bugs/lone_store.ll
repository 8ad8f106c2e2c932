; One byte is to be stored, and LLVM stores the eight that it was truncated from.
define void @store_one(<8 x i64> %wide, ptr %address) {
  %bytes = trunc <8 x i64> %wide to <8 x i8>
  call void @llvm.masked.store(<8 x i8> %bytes, ptr %address,
                               <8 x i1> <i1 1, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0, i1 0>)
  ret void
}
