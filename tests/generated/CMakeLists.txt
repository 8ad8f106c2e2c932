find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME generated COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py"
  --build "${PROJECT_BINARY_DIR}" --count 300 --batch 14 --every-optimisation)
set_tests_properties(generated PROPERTIES TIMEOUT 600)
