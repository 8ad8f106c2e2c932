weft_compile_to_spirv(api_test_modules "${CMAKE_CURRENT_BINARY_DIR}"
                      "${CMAKE_CURRENT_SOURCE_DIR}/stored_pointers.cl"
                      "${CMAKE_CURRENT_SOURCE_DIR}/check_races.cl")
add_dependencies(test_api_stored_pointers api_test_modules)
add_dependencies(test_api_check_races api_test_modules)
