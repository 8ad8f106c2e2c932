file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
weft_test(kernels ${sources})
set_tests_properties(kernels PROPERTIES DISABLED ON)
