file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
weft_test(kernels ${sources})

# Every kernel in one mode, for a short run on each instruction set. Only `ctest -C quick` has it.
add_test(NAME kernels_quick CONFIGURATIONS quick COMMAND test_kernels tier_2)
