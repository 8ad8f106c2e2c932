; Cut down from a conversion of sixteen vectors of three from double to half, towards zero. The code
; generator never finishes it.
define void @narrow(<48 x double> %0, <48 x i1> %1, <48 x i1> %2, <48 x i16> %3, <48 x half> %4) {
  %6 = fptrunc <48 x double> %0 to <48 x float>
  %7 = bitcast <48 x float> %6 to <48 x i32>
  %8 = icmp slt <48 x i32> %7, zeroinitializer
  %9 = select <48 x i1> %8, <48 x i1> %1, <48 x i1> zeroinitializer
  %10 = sext <48 x i1> %9 to <48 x i32>
  %11 = add <48 x i32> %10, %7
  %12 = or <48 x i32> %11, zeroinitializer
  %13 = bitcast <48 x i32> %12 to <48 x float>
  %14 = fptrunc <48 x float> %13 to <48 x half>
  %15 = bitcast <48 x half> %14 to <48 x i16>
  %16 = icmp slt <48 x i16> %15, zeroinitializer
  %17 = select <48 x i1> %16, <48 x i1> zeroinitializer, <48 x i1> %2
  %18 = sext <48 x i1> %17 to <48 x i16>
  %19 = add <48 x i16> %18, %3
  %20 = bitcast <48 x i16> %19 to <48 x half>
  %21 = shufflevector <48 x half> %20, <48 x half> %4, <64 x i32> <i32 0, i32 1, i32 2, i32 48,
      i32 3, i32 4, i32 5, i32 51, i32 6, i32 7, i32 8, i32 54, i32 9, i32 10, i32 11, i32 57,
      i32 12, i32 13, i32 14, i32 60, i32 15, i32 16, i32 17, i32 63, i32 18, i32 19, i32 20,
      i32 66, i32 21, i32 22, i32 23, i32 69, i32 24, i32 25, i32 26, i32 72, i32 27, i32 28,
      i32 29, i32 75, i32 30, i32 31, i32 32, i32 78, i32 33, i32 34, i32 35, i32 81, i32 36,
      i32 37, i32 38, i32 84, i32 39, i32 40, i32 41, i32 87, i32 42, i32 43, i32 44, i32 90,
      i32 45, i32 46, i32 47, i32 93>
  %22 = shufflevector <64 x half> %21, <64 x half> poison, <16 x i32> <i32 32, i32 33, i32 34,
      i32 35, i32 36, i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45,
      i32 46, i32 47>
  %23 = shufflevector <16 x half> %22, <16 x half> zeroinitializer, <32 x i32> <i32 0, i32 1, i32 2,
      i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14,
      i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25,
      i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
  %24 = shufflevector <32 x half> zeroinitializer, <32 x half> %23, <64 x i32> <i32 0, i32 1, i32 2,
      i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14,
      i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25,
      i32 26, i32 27, i32 28, i32 29, i32 30, i32 31, i32 32, i32 33, i32 34, i32 35, i32 36,
      i32 37, i32 38, i32 39, i32 40, i32 41, i32 42, i32 43, i32 44, i32 45, i32 46, i32 47,
      i32 48, i32 49, i32 50, i32 51, i32 52, i32 53, i32 54, i32 55, i32 56, i32 57, i32 58,
      i32 59, i32 60, i32 61, i32 62, i32 63>
  store <64 x half> %24, ptr addrspace(1) null, align 2
  ret void
}
