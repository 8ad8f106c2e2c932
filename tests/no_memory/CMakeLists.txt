weft_test(api_no_memory refusals.c scenarios.c sweep.c)
set_target_properties(test_api_no_memory PROPERTIES ENABLE_EXPORTS ON)
add_dependencies(api_tests test_api_no_memory)
