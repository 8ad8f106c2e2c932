set(sources memory/ranges.c memory/range_tree.c memory/span.c memory/failure.c support/lock.c)
list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/")
weft_test(memory_ranges ranges.c ${sources})
target_compile_options(test_memory_ranges PRIVATE -UNDEBUG)
target_link_options(test_memory_ranges PRIVATE "LINKER:--wrap=malloc")

weft_test(memory_recycling recycling.c)
weft_test(memory_footprint footprint.c)
