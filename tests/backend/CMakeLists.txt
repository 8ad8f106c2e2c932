weft_test(backend_trial_votes trial_votes.c "${PROJECT_SOURCE_DIR}/backend/code/trial_votes.c")

# The scheduler with the marks of support/tally.h compiled in.
file(GLOB scheduler CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/backend/queue/*.c")
list(FILTER scheduler EXCLUDE REGEX "/(runner|host_faults|print)\\.c$")
weft_test(backend_many_cores many_cores.c ${scheduler} $<TARGET_OBJECTS:weft_backend_system>
          $<TARGET_OBJECTS:weft_memory> $<TARGET_OBJECTS:weft_support>)
target_compile_definitions(test_backend_many_cores PRIVATE WEFT_TALLY)
target_link_libraries(test_backend_many_cores PRIVATE ${HWLOC_LIBRARY})
