weft_test_each(builtins)

target_link_libraries(test_builtins_declared PRIVATE weft_compiler)
target_compile_definitions(test_builtins_declared PRIVATE WEFT_CLANG="${WEFT_LLVM_BINDIR}/clang")
