; LLVM makes a masked store of this blend.
define void @blend(ptr %address, <16 x i32> %new, <16 x i32> %keys) {
  %mask = icmp slt <16 x i32> %new, %keys
  %old = load <16 x i32>, ptr %address
  %blended = select <16 x i1> %mask, <16 x i32> %new, <16 x i32> %old
  store <16 x i32> %blended, ptr %address
  ret void
}
