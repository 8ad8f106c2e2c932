file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
weft_test(kernels ${sources})
