weft_test(install install.c)
target_compile_definitions(test_install PRIVATE
  CMAKE_COMMAND="${CMAKE_COMMAND}" CPACK_COMMAND="${CMAKE_CPACK_COMMAND}")
