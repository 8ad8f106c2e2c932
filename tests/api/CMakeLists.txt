weft_compile_to_spirv(api_test_modules "${CMAKE_CURRENT_BINARY_DIR}"
                      "${CMAKE_CURRENT_SOURCE_DIR}/stored_pointers.cl"
                      "${CMAKE_CURRENT_SOURCE_DIR}/check_races.cl"
                      "${CMAKE_CURRENT_SOURCE_DIR}/check_unset.cl")
foreach(test stored_pointers check_races check_unset)
  add_dependencies(test_api_${test} api_test_modules)
endforeach()
