; The index is past the vector's end, which is valid and gives poison.
define i32 @extract(<4 x i32> %vector) {
  %doubled = add <4 x i32> %vector, %vector
  %element = extractelement <4 x i32> %doubled, i32 100000000
  ret i32 %element
}
