; The code generator never finishes this sum, whose mask it finds to be constant only late.
define <8 x i32> @step(<8 x i32> %count, <8 x i32> %keys, <8 x i1> %on) {
  %negative = icmp slt <8 x i32> %keys, zeroinitializer
  %first = insertelement <8 x i1> zeroinitializer, i1 true, i64 0
  %all = shufflevector <8 x i1> %first, <8 x i1> zeroinitializer, <8 x i32> zeroinitializer
  %either = or <8 x i1> %all, %negative
  %neither = xor <8 x i1> %either, splat (i1 true)
  %chosen = select <8 x i1> %on, <8 x i1> %neither, <8 x i1> zeroinitializer
  %mask = and <8 x i1> %chosen, <i1 1, i1 1, i1 0, i1 1, i1 1, i1 1, i1 1, i1 1>
  %step = sext <8 x i1> %mask to <8 x i32>
  %sum = add <8 x i32> %count, %step
  ret <8 x i32> %sum
}
