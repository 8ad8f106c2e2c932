weft_test_each(passes)

target_link_libraries(test_passes_cfg PRIVATE weft_compiler)
target_link_libraries(test_passes_affine PRIVATE weft_compiler)
target_compile_definitions(test_passes_llvm_bugs PRIVATE WEFT_LLVM_BINDIR="${WEFT_LLVM_BINDIR}")
