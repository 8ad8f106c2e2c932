weft_test_each(passes)

target_link_libraries(test_passes_cfg PRIVATE weft_compiler)
