; LLVM converts the elements one at a time.
define <8 x i32> @convert(<8 x float> %reals) {
  %integers = call <8 x i32> @llvm.fptosi.sat(<8 x float> %reals)
  ret <8 x i32> %integers
}
