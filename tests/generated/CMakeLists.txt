find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME generated COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py"
  --runner $<TARGET_FILE:test_kernels> --keep "${CMAKE_CURRENT_BINARY_DIR}" --count 20)
set_tests_properties(generated PROPERTIES TIMEOUT 600)
