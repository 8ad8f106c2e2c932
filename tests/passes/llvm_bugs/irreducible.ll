; `latch` branches to both entries of the loop. LLVM moves their phis into a new header, but sends
; only one of the two edges through it, so `first` never sees the 2.
define i32 @two_entries(i1 %starts_first, i1 %again, i1 %goes_first) {
entry:
  br i1 %starts_first, label %first, label %second
first:
  %visit = phi i32 [ 1, %entry ], [ 2, %latch ]
  call void @use(i32 %visit)
  br label %second
second:
  %source = phi i32 [ 3, %entry ], [ 4, %first ], [ 5, %latch ]
  br i1 %again, label %latch, label %done
latch:
  br i1 %goes_first, label %first, label %second
done:
  ret i32 %source
}

declare void @use(i32)
