; The addresses are a base and 32-bit indices, made outside the gather's block. LLVM gathers through
; 64-bit pointers instead, eight at a time.
define <16 x float> @sum_rows(ptr %base, <16 x i32> %indices, i64 %rows) {
entry:
  %wide = sext <16 x i32> %indices to <16 x i64>
  %pointers = getelementptr float, ptr %base, <16 x i64> %wide
  br label %loop
loop:
  %row = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <16 x float> [ zeroinitializer, %entry ], [ %added, %loop ]
  %moved = getelementptr float, <16 x ptr> %pointers, i64 %row
  %values = call <16 x float> @llvm.masked.gather(<16 x ptr> %moved, <16 x i1> splat (i1 true),
                                                  <16 x float> poison)
  %added = fadd <16 x float> %sum, %values
  %next = add i64 %row, 1
  %again = icmp ult i64 %next, %rows
  br i1 %again, label %loop, label %done
done:
  ret <16 x float> %added
}
