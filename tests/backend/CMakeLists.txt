weft_test(backend_tally tally.c "${PROJECT_SOURCE_DIR}/backend/code/tally.c")
