weft_test(backend_trial_votes trial_votes.c "${PROJECT_SOURCE_DIR}/backend/code/trial_votes.c")
