// What the checks have found: reports on standard error and in the JSON file, less suppressions.
#pragma once

#include "backend/check/finding.h"

// Reports it, unless one of its kind has been for the same pair of lines. Any thread may call it
// outside every lock; a hook does so between runner_enter_driver() and runner_leave_driver(). It
// takes a lock, so a hook first rules out the repeats that it can.
void findings_report(const struct finding *finding);

// Counts a kernel as checked, so that a run with no findings can be told from one with no checks.
void findings_note_launch(const struct code *code);
