find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME generated COMMAND "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_SOURCE_DIR}/fuzz.py"
  --build "${PROJECT_BINARY_DIR}" --count 300 --batch 14 --every-optimisation)
set_tests_properties(generated PROPERTIES TIMEOUT 600)

# These load the driver into Python, which has no sanitizer and is not emulated.
if(NOT WEFT_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  foreach(script planted colliding)
    add_test(NAME generated_${script} COMMAND "${Python3_EXECUTABLE}" -B
      "${CMAKE_CURRENT_SOURCE_DIR}/${script}.py" --build "${PROJECT_BINARY_DIR}" --count 150)
    set_tests_properties(generated_${script} PROPERTIES TIMEOUT 600)
  endforeach()
endif()
