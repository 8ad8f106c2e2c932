; 16-bit values are permuted by 32-bit indices, and then interleaved. The code generator crashes.
define void @permute(<16 x i16> %values, <16 x i32> %any, ptr %out) {
  %lanes = and <16 x i32> %any, splat (i32 15)
  %lane0 = extractelement <16 x i32> %lanes, i32 0
  %value0 = extractelement <16 x i16> %values, i32 %lane0
  %upto0 = insertelement <16 x i16> poison, i16 %value0, i32 0
  %lane1 = extractelement <16 x i32> %lanes, i32 1
  %value1 = extractelement <16 x i16> %values, i32 %lane1
  %upto1 = insertelement <16 x i16> %upto0, i16 %value1, i32 1
  %lane2 = extractelement <16 x i32> %lanes, i32 2
  %value2 = extractelement <16 x i16> %values, i32 %lane2
  %upto2 = insertelement <16 x i16> %upto1, i16 %value2, i32 2
  %lane3 = extractelement <16 x i32> %lanes, i32 3
  %value3 = extractelement <16 x i16> %values, i32 %lane3
  %upto3 = insertelement <16 x i16> %upto2, i16 %value3, i32 3
  %lane4 = extractelement <16 x i32> %lanes, i32 4
  %value4 = extractelement <16 x i16> %values, i32 %lane4
  %upto4 = insertelement <16 x i16> %upto3, i16 %value4, i32 4
  %lane5 = extractelement <16 x i32> %lanes, i32 5
  %value5 = extractelement <16 x i16> %values, i32 %lane5
  %upto5 = insertelement <16 x i16> %upto4, i16 %value5, i32 5
  %lane6 = extractelement <16 x i32> %lanes, i32 6
  %value6 = extractelement <16 x i16> %values, i32 %lane6
  %upto6 = insertelement <16 x i16> %upto5, i16 %value6, i32 6
  %lane7 = extractelement <16 x i32> %lanes, i32 7
  %value7 = extractelement <16 x i16> %values, i32 %lane7
  %upto7 = insertelement <16 x i16> %upto6, i16 %value7, i32 7
  %spread = shufflevector <16 x i16> %upto7, <16 x i16> zeroinitializer,
      <32 x i32> <i32 0, i32 16, i32 16, i32 16, i32 1, i32 16, i32 16, i32 16, i32 2, i32 16, i32 16, i32 16, i32 3, i32 16, i32 16, i32 16, i32 4, i32 16, i32 16, i32 16, i32 5, i32 16, i32 16, i32 16, i32 6, i32 16, i32 16, i32 16, i32 7, i32 16, i32 16, i32 16>
  store <32 x i16> %spread, ptr %out
  ret void
}
