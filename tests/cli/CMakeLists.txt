weft_test(cli cli.c)
add_dependencies(test_cli weft)
target_compile_definitions(test_cli PRIVATE WEFT_VERSION="${PROJECT_VERSION}")
